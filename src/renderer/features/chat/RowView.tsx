import { BookOpen, Shrink } from 'lucide-react'
import { memo } from 'react'
import { useTranslation } from 'react-i18next'
import { isUndoable } from '../../../shared/change-ids.ts'
import type { EntryOf } from '../../../shared/log.ts'
import { say } from '../../i18n.ts'
import { useConversation } from '../../state/conversations.ts'
import { Button } from '../../ui/Button.tsx'
import { Markdown } from '../../ui/Markdown.tsx'
import { Edited } from '../review/Edited.tsx'
import { InstallAgain } from '../undo/parts.tsx'
import { SweptChanges } from '../undo/SweptChanges.tsx'
import { GitChanges } from '../undo/GitChanges.tsx'
import { ReverseButton } from '../undo/UndoButton.tsx'
import { CallCard } from './CallCard.tsx'
import { useChat, useIsRedo, useWasReversed } from './chat-context.ts'
import { EarlierReply } from './EarlierReply.tsx'
import type { Found } from './find.ts'
import { Fold } from './Fold.tsx'
import { PersonMessage } from './PersonMessage.tsx'
import { Reply } from './Reply.tsx'
import type { Row } from './rows.ts'
import { retry, TurnFooter } from './TurnFooter.tsx'

const NAMED_FILES = 5

function Notice({ entry: { seq, level, words, canRetry } }: { entry: EntryOf<'notice'> }) {
  const { t } = useTranslation('chat')
  const { conversationId, isOwn } = useChat()
  const isLatest = useConversation(
    conversationId,
    ({ entries, status }) =>
      status.activity === 'idle' &&
      entries.findLast(({ type }) => type !== 'settings')?.seq === seq,
  )
  return (
    <div className="chat-notice" data-level={level}>
      <p>{say(words)}</p>
      {canRetry && isLatest && isOwn && (
        <Button onPress={() => retry(conversationId)}>{t('retry')}</Button>
      )}
    </div>
  )
}

function Undone({ entry }: { entry: EntryOf<'undo'> }) {
  const { changes, conflicts } = entry
  const { t } = useTranslation('chat')
  const { ownerId } = useChat()
  const isRedo = useIsRedo(entry)
  const wasReversed = useWasReversed(entry)
  const names = changes.files.slice(0, NAMED_FILES).map(({ path }) => path)
  const files = [...names, ...(changes.total > names.length ? ['…'] : [])].join(', ')
  return (
    <div className="chat-notice" data-level={conflicts.length > 0 ? 'warning' : 'info'}>
      <div className="git-notice">
        <p>
          {changes.total > 0 && t(isRedo ? 'redone' : 'undone', { count: changes.total, files })}{' '}
          {conflicts.length > 0 && t('conflicts', { files: conflicts.join(', ') })}
        </p>
        <GitChanges changes={changes.git} />
        <InstallAgain lockFiles={changes.lockFiles} />
      </div>
      {isUndoable(changes) && !wasReversed && (
        <ReverseButton conversationId={ownerId} changeId={changes.id} isRedo={isRedo} />
      )}
    </div>
  )
}

/** `found` is given for the row that a search has led to. */
export const RowView = memo(({ row, found }: { row: Row; found: Found | undefined }) => {
  const { t } = useTranslation(['chat', 'thread'])
  const { ownerId } = useChat()
  switch (row.type) {
    case 'user':
      return <PersonMessage entry={row} found={found} />
    case 'assistant':
      return <Reply entry={row} />
    case 'call':
      return <CallCard row={row} found={found} />
    case 'turn-end':
      return <TurnFooter turn={row} />
    case 'notice':
      return <Notice entry={row} />
    case 'undo':
      return <Undone entry={row} />
    case 'edited':
      return <Edited conversationId={ownerId} entry={row} />
    case 'compaction':
      return (
        <div className="chat-summary">
          <p className="chat-aside">
            <Shrink size={14} aria-hidden /> {t('compacted')}
          </p>
          <Markdown text={row.summary} />
        </div>
      )
    case 'replaced':
      return <EarlierReply entry={row} />
    case 'pruned':
      return (
        <p className="chat-aside">
          <Shrink size={14} aria-hidden /> {t('thread:pruned', { count: row.callIds.length })}
        </p>
      )
    case 'instructions':
      return (
        <Fold icon={BookOpen} title={t('instructions', { path: row.path })}>
          {() => <Markdown text={row.text} />}
        </Fold>
      )
    case 'swept':
      return <SweptChanges conversationId={ownerId} changes={row.changes} />
  }
})
