import { type ComponentProps, type KeyboardEvent, useId } from 'react'
import { isComposing } from './keys.ts'

interface TextFieldProps extends Omit<ComponentProps<'input'>, 'onChange' | 'onSubmit' | 'value'> {
  label: string
  value: string
  onChange: (value: string) => void
  /** Enter, unless an input method is using it. */
  onSubmit?: () => void
  isLabelHidden?: boolean
  isDisabled?: boolean
  description?: string
}

export function TextField(props: TextFieldProps) {
  const { label, onChange, onSubmit, isLabelHidden, isDisabled, description, ...rest } = props
  const { className = '', onKeyDown, ...input } = rest
  const id = useId()

  function handleKey(event: KeyboardEvent<HTMLInputElement>) {
    if (isComposing(event)) return event.stopPropagation()
    onKeyDown?.(event)
    if (event.key !== 'Enter' || !onSubmit) return
    event.preventDefault()
    onSubmit()
  }

  return (
    <div className={`field ${className}`}>
      <label htmlFor={id} className={isLabelHidden ? 'visually-hidden' : 'field-label'}>
        {label}
      </label>
      <input
        id={id}
        className="field-input"
        disabled={isDisabled}
        aria-describedby={description && `${id}-description`}
        {...input}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={handleKey}
      />
      {description && (
        <span id={`${id}-description`} className="field-description">
          {description}
        </span>
      )}
    </div>
  )
}
