import { Menu, MenuItem, Popover } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import { nameOf } from '../../../shared/files.ts'
import { fileActions } from './file-actions.ts'
import { isDirectory, type Row } from './rows.ts'

interface RowMenuProps {
  folder: string
  row: Row
  element: HTMLElement
  onClose: () => void
}

export function RowMenu({ folder, row, element, onClose }: RowMenuProps) {
  const { t } = useTranslation('files')
  const label = t('actions', { name: nameOf(row.path) })
  const actions = fileActions(t, folder, row.path).filter(
    ({ id }) => id !== 'openInEditor' || !isDirectory(row),
  )
  return (
    <Popover
      isOpen
      onOpenChange={onClose}
      triggerRef={{ current: element }}
      placement="bottom start"
      offset={0}
      aria-label={label}
      className="popover tree-menu"
    >
      <Menu aria-label={label} autoFocus="first" onClose={onClose} className="options">
        {actions.map(({ id, icon: Icon, label: words, onAction }) => (
          <MenuItem key={id} textValue={words} onAction={onAction} className="option">
            <Icon size={15} aria-hidden />
            {words}
          </MenuItem>
        ))}
      </Menu>
    </Popover>
  )
}
