import { useTranslation } from 'react-i18next'
import { commandIds, commands } from '../../../shared/commands.ts'
import { Dialog } from '../../ui/Dialog.tsx'
import { formatShortcut, isMac } from './shortcuts.ts'
import './palette.css'

/** Keys that belong to one part of the window, and so are no commands. */
const LOCAL_KEYS = {
  send: 'Enter',
  newLine: 'Shift+Enter',
  earlier: '↑',
  approve: 'Y',
  deny: 'N',
  terminalCopy: isMac ? 'Cmd+C' : 'Ctrl+Shift+C',
  terminalPaste: isMac ? 'Cmd+V' : 'Ctrl+Shift+V',
}

export function ShortcutList({ onClose }: { onClose: () => void }) {
  const { t } = useTranslation('desktop')
  const rows = [
    ...Object.entries(LOCAL_KEYS).map(([name, shortcut]) => ({
      label: t(`keys.${name as keyof typeof LOCAL_KEYS}`),
      shortcut,
    })),
    ...commandIds.map((id) => ({ label: t(`commands.${id}`), shortcut: commands[id].shortcut })),
  ]
  return (
    <Dialog title={t('commands.shortcuts')} className="shortcut-dialog" onClose={onClose}>
      <dl className="shortcut-list" tabIndex={0}>
        {rows.map(
          ({ label, shortcut }) =>
            shortcut && (
              <div key={label}>
                <dt>{label}</dt>
                <dd>
                  <kbd>{formatShortcut(shortcut)}</kbd>
                </dd>
              </div>
            ),
        )}
      </dl>
    </Dialog>
  )
}
