import type { LucideIcon } from 'lucide-react'
import type { Ref } from 'react'
import { Button as AriaButton, type ButtonProps as AriaButtonProps } from 'react-aria-components'

interface ButtonProps extends Omit<AriaButtonProps, 'className'> {
  variant?: 'primary' | 'secondary' | 'ghost' | 'danger'
  className?: string
  /** The tooltip. */
  title?: string
  ref?: Ref<HTMLButtonElement>
}

export const Button = ({ variant = 'secondary', className = '', title, ...rest }: ButtonProps) => (
  <AriaButton
    {...rest}
    className={`button button-${variant} ${className}`}
    render={(props) => <button {...props} title={title} />}
  />
)

interface IconButtonProps extends Omit<ButtonProps, 'children'> {
  icon: LucideIcon
  label: string
}

export const IconButton = ({ icon: Icon, label, className = '', ...rest }: IconButtonProps) => (
  <Button
    variant="ghost"
    title={label}
    {...rest}
    aria-label={label}
    className={`button-icon ${className}`}
  >
    <Icon size={16} aria-hidden />
  </Button>
)
