import type { ReactNode } from 'react'

interface CheckboxProps {
  isSelected: boolean
  onChange: (isSelected: boolean) => void
  isDisabled?: boolean
  children?: ReactNode
  'aria-label'?: string
}

export const Checkbox = ({
  isSelected,
  onChange,
  isDisabled,
  children,
  ...rest
}: CheckboxProps) => (
  <label className="checkbox">
    <input
      {...rest}
      type="checkbox"
      checked={isSelected}
      disabled={isDisabled}
      onChange={(event) => onChange(event.target.checked)}
    />
    {children && <span>{children}</span>}
  </label>
)
