import {
  Coins,
  FilePen,
  FolderOutput,
  Globe,
  KeyRound,
  type LucideIcon,
  MousePointerClick,
  Plug,
  Server,
  ShieldOff,
  SquareTerminal,
  Webhook,
} from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { Approval, Question } from '../../../shared/approvals.ts'
import { VisibleText } from '../../ui/VisibleText.tsx'

const ICONS = {
  command: SquareTerminal,
  outside: ShieldOff,
  write: FilePen,
  create: FilePen,
  changeset: FilePen,
  read: FolderOutput,
  host: Globe,
  localHost: Server,
  page: MousePointerClick,
  tool: Plug,
  secret: KeyRound,
  servers: Plug,
  hooks: Webhook,
  spending: Coins,
} satisfies Record<string, LucideIcon>

export function topicOf(question: Question): keyof typeof ICONS {
  if (question.kind === 'command' && question.effect.confinement === 'outside') return 'outside'
  if (question.kind === 'host' && question.isLocal) return 'localHost'
  if (question.kind !== 'write') return question.kind
  if (question.writes.length > 1) return 'changeset'
  return question.writes[0]?.isNew ? 'create' : 'write'
}

export function Heading({ id, approval: { question, asker } }: { id: string; approval: Approval }) {
  const { t } = useTranslation('approval')
  const topic = topicOf(question)
  const Icon = ICONS[topic]
  return (
    <div className="approval-heading">
      <span className="approval-icon">
        <Icon size={17} aria-hidden />
      </span>
      <h2 id={id}>{t(`title.${topic}`)}</h2>
      {asker && (
        <span className="approval-tag truncate">
          <VisibleText text={t('askedBy', { asker })} />
        </span>
      )}
    </div>
  )
}
