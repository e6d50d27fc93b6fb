import { useTranslation } from 'react-i18next'
import { dollars } from '../../../shared/text.ts'
import type { Question, Revision, WriteChoice } from '../../../shared/approvals.ts'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { CommandDetails } from './CommandDetails.tsx'
import { PageDetails } from './PageDetails.tsx'
import { HookDetails } from './HookDetails.tsx'
import { BeyondUndo, ConfinementNote, Fact, Verbatim } from './parts.tsx'
import { WriteDetails } from './WriteDetails.tsx'

const SECRET_FOUND = {
  result: 'secretFound',
  file: 'secrets:inFile',
  message: 'secrets:inMessage',
} as const

interface Props {
  question: Question
  revision: Revision
  onRevise: (change: Revision) => void
  /** A file's text with only these hunks applied. */
  partialText: (callId: string, hunks: number[]) => Promise<string>
}

export function QuestionDetails({ question, revision, onRevise, partialText }: Props) {
  const { t } = useTranslation(['approval', 'asking', 'thread', 'secrets'])
  const choices = revision.writes ?? []
  const choose = (choice: WriteChoice) =>
    onRevise({ writes: [...choices.filter(({ callId }) => callId !== choice.callId), choice] })

  switch (question.kind) {
    case 'command':
      return (
        <CommandDetails
          question={question}
          edited={revision.command}
          onEdit={(command) => onRevise({ command })}
        />
      )
    case 'write':
      return (
        <>
          <BeyondUndo paths={question.beyondUndo} />
          {question.writes.map((write) => (
            <WriteDetails
              key={write.callId}
              write={write}
              choice={choices.find(({ callId }) => callId === write.callId)}
              isOptional={question.writes.length > 1}
              partialText={partialText}
              onChange={choose}
            />
          ))}
        </>
      )
    case 'read':
      return (
        <>
          <Verbatim text={question.paths.join('\n')} />
          <p className="approval-note">{t('readNote')}</p>
        </>
      )
    case 'host':
      if (question.url) {
        return (
          <>
            <Fact label={t('asking:host')} value={`${question.host}:${question.port}`} />
            <Verbatim text={question.url} />
            <p className="approval-note">{t('asking:fetchNote')}</p>
          </>
        )
      }
      return (
        <>
          <Verbatim text={`${question.host}:${question.port}`} />
          <p className="approval-note">{t('hostNote')}</p>
        </>
      )
    case 'page':
      return <PageDetails effect={question.effect} />
    case 'tool':
      return (
        <>
          <ConfinementNote confinement={question.effect.confinement} />
          <Fact label={t('server')} value={question.effect.server} />
          <Fact label={t('tool')} value={question.effect.name} />
          <Verbatim text={JSON.stringify(question.effect.input, null, 2)} />
          <p className="approval-note">{t('toolNote')}</p>
        </>
      )
    case 'secret':
      return (
        <>
          <p>
            <VisibleText
              text={t(SECRET_FOUND[question.origin ?? 'result'], {
                source: question.source,
                count: question.secrets.length,
              })}
            />
          </p>
          {question.secrets.map(({ id, label, glimpse }) => (
            <Fact key={id} label={label} value={glimpse} />
          ))}
          <p className="approval-note">
            {t(question.origin === 'message' ? 'secrets:messageNote' : 'secretNote')}
          </p>
        </>
      )
    case 'spending': {
      const [spent, limit] = [dollars(question.spent), dollars(question.limit)]
      return <p>{t('thread:spending.question', { spent, limit })}</p>
    }
    case 'hooks':
      return <HookDetails {...question} />
    case 'servers':
      return (
        <>
          <Fact label={t('file')} value={question.file} />
          {question.servers.map(({ name, target, variables, confinement }) => (
            <section key={name} className="approval-server">
              <Fact label={t('server')} value={name} />
              <Verbatim text={target} />
              {variables.length > 0 && <Fact label={t('variables')} value={variables.join(', ')} />}
              <ConfinementNote confinement={confinement} />
            </section>
          ))}
        </>
      )
  }
}
