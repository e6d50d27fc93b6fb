import { Circle, CircleCheck, CircleDot, ListChecks } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { ToolCall } from '../../../shared/models.ts'
import { inputOf } from './calls.ts'
import { Fold } from './Fold.tsx'

const ICONS = { todo: Circle, doing: CircleDot, done: CircleCheck }

/** `call` has passed the tool's own check of its input. */
export function Checklist({ call }: { call: ToolCall }) {
  const { t } = useTranslation('chat')
  const items = inputOf(call).items as { text: string; status: keyof typeof ICONS }[]
  const done = items.filter(({ status }) => status === 'done').length
  const current =
    items.find(({ status }) => status === 'doing') ?? items.find(({ status }) => status === 'todo')
  if (items.length === 0) return null

  const progress = t('checklist.progress', { done, total: items.length })
  return (
    <Fold icon={ListChecks} title={current ? `${progress} · ${current.text}` : progress}>
      {() => (
        <ul className="checklist" tabIndex={0}>
          {items.map(({ text, status }, index) => {
            const Icon = ICONS[status]
            return (
              <li key={index} data-status={status}>
                <Icon size={14} role="img" aria-label={t(`checklist.${status}`)} />
                {text}
              </li>
            )
          })}
        </ul>
      )}
    </Fold>
  )
}
