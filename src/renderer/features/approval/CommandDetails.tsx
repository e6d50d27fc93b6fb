import {
  CircleHelp,
  Eye,
  FilePen,
  Globe,
  type LucideIcon,
  Minus,
  OctagonAlert,
  Trash2,
} from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { CommandPart, Consequence, Question } from '../../../shared/approvals.ts'
import { say } from '../../i18n.ts'
import { useSandbox } from '../../state/sandbox.ts'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { BeyondUndo, ConfinementNote, Editor, Fact, Verbatim } from './parts.tsx'

const ICONS: Record<Consequence['kind'], LucideIcon> = {
  reads: Eye,
  writes: FilePen,
  deletes: Trash2,
  network: Globe,
  irreversible: OctagonAlert,
  unknown: CircleHelp,
  harmless: Minus,
}

function Consequences({ parts }: { parts: CommandPart[] }) {
  const { t } = useTranslation('approval')
  return (
    <ul className="approval-parts" aria-label={t('consequences')}>
      {parts.map(({ source, consequences }, index) => (
        <li key={index}>
          {parts.length > 1 && (
            <code className="truncate">
              <VisibleText text={source} />
            </code>
          )}
          {consequences.map(({ kind, words }, place) => {
            const Icon = ICONS[kind]
            return (
              <p key={place} data-kind={kind}>
                <Icon size={15} aria-hidden />
                <span>
                  <VisibleText text={say(words)} />
                </span>
              </p>
            )
          })}
        </li>
      ))}
    </ul>
  )
}

interface Props {
  question: Extract<Question, { kind: 'command' }>
  /** The person's version, once they have begun to edit. */
  edited: string | undefined
  onEdit: (command: string) => void
}

export function CommandDetails({ question: { effect, parts, beyondUndo }, edited, onEdit }: Props) {
  const { t } = useTranslation('approval')
  const sandbox = useSandbox()
  const isChanged = edited !== undefined && edited !== effect.command
  return (
    <>
      {edited === undefined ? (
        <Verbatim text={effect.command} />
      ) : (
        <Editor label={t('command')} value={edited} onChange={onEdit} />
      )}
      <BeyondUndo paths={beyondUndo} />
      <ConfinementNote confinement={effect.confinement} />
      <Fact label={t('directory')} value={effect.cwd} />
      {effect.tool && <Fact label={t('tool')} value={effect.tool.name} />}
      {effect.isBackground && <p className="approval-note">{t('background')}</p>}
      {isChanged ? (
        <p className="approval-note">{t('ownCommand')}</p>
      ) : (
        <Consequences parts={parts} />
      )}
      {sandbox?.isAvailable === false && <p className="approval-note">{say(sandbox.advice)}</p>}
    </>
  )
}
