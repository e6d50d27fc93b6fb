import { ChevronDown } from 'lucide-react'
import {
  Button,
  Label,
  ListBox,
  ListBoxItem,
  Popover,
  Select as AriaSelect,
  SelectValue,
} from 'react-aria-components'

interface SelectProps<Value extends string> {
  label: string
  value: Value | null
  options: readonly { value: Value; label: string; isDisabled?: boolean }[]
  onChange: (value: Value) => void
  isLabelHidden?: boolean
  isDisabled?: boolean
  placeholder?: string
  className?: string
}

export function Select<Value extends string>(props: SelectProps<Value>) {
  const { label, options, onChange, isLabelHidden, className = '', ...rest } = props
  return (
    <AriaSelect
      {...rest}
      className={`field ${className}`}
      onChange={(key) => onChange(key as Value)}
    >
      <Label className={isLabelHidden ? 'visually-hidden' : 'field-label'}>{label}</Label>
      <Button className="field-input select-button">
        <SelectValue className="truncate" />
        <ChevronDown size={14} aria-hidden />
      </Button>
      <Popover className="popover" offset={4}>
        <ListBox className="options">
          {options.map(({ value, label: text, isDisabled }) => (
            <ListBoxItem key={value} id={value} isDisabled={isDisabled} className="option">
              {text}
            </ListBoxItem>
          ))}
        </ListBox>
      </Popover>
    </AriaSelect>
  )
}
