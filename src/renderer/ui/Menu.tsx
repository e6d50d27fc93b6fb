import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { Menu as AriaMenu, MenuItem, MenuTrigger, Popover } from 'react-aria-components'

interface MenuProps {
  /** A `Button` or an `IconButton`. */
  trigger: ReactNode
  items: readonly {
    id: string
    label: string
    icon?: LucideIcon
    onAction: () => void
    isDisabled?: boolean
    isDanger?: boolean
  }[]
}

export const Menu = ({ trigger, items }: MenuProps) => (
  <MenuTrigger>
    {trigger}
    <Popover className="popover" offset={4}>
      <AriaMenu className="options">
        {items.map(({ label, icon: Icon, isDanger, onAction, ...item }) => (
          <MenuItem
            key={item.id}
            {...item}
            textValue={label}
            onAction={() => onAction()}
            className={isDanger ? 'option option-danger' : 'option'}
          >
            {Icon && <Icon size={15} aria-hidden />}
            <span className="truncate">{label}</span>
          </MenuItem>
        ))}
      </AriaMenu>
    </Popover>
  </MenuTrigger>
)
