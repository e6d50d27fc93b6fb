import { ArrowDown } from 'lucide-react'
import { useEffect, useEffectEvent, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useCommand } from '../../state/commands.ts'
import { useConversation } from '../../state/conversations.ts'
import { useDesktop } from '../../state/desktop.ts'
import { IconButton } from '../../ui/Button.tsx'
import { Seal } from '../frame/Seal.tsx'
import { useChat, useIsIdle } from './chat-context.ts'
import type { Found } from './find.ts'
import { FindBar } from './FindBar.tsx'
import { Plan } from './Plan.tsx'
import { LiveReply } from './Reply.tsx'
import { type Layout, rowOfEntry } from './rows.ts'
import { Rows } from './Rows.tsx'
import { TurnFooter } from './TurnFooter.tsx'
import { useFollowing } from './use-following.ts'

function Invitation() {
  const { t } = useTranslation('chat')
  return (
    <div className="chat-invitation">
      <Seal size={40} />
      <h2>{t('empty.title')}</h2>
      <p>{t('empty.hint')}</p>
    </div>
  )
}

export function Transcript({ layout: { rows, openTurn } }: { layout: Layout }) {
  const { t } = useTranslation('chat')
  const { conversationId } = useChat()
  const { scroller, isFollowing, setFollowing } = useFollowing()
  const [searched, setSearched] = useState<Found>()
  const [isFinding, setIsFinding] = useState(false)
  const isIdle = useIsIdle()
  const isPlanning = useConversation(conversationId, ({ status }) => status.mode === 'plan')
  const revealed = useDesktop((state) => state.revealed)
  const last = rows.at(-1)
  const lastSent = rows.findLast(({ type }) => type === 'user')?.seq

  useCommand('find', () => setIsFinding(true))
  const [lastRevealed, setLastRevealed] = useState<typeof revealed>(null)
  if (revealed?.conversationId === conversationId && revealed !== lastRevealed) {
    setLastRevealed(revealed)
    const row = rowOfEntry(rows, revealed.seq)
    if (row >= 0) setSearched({ row })
  }

  const follow = useEffectEvent(setFollowing)
  useEffect(() => {
    if (lastSent !== undefined) follow(true)
  }, [lastSent])
  useEffect(() => {
    if (searched) follow(false)
  }, [searched])

  return (
    <div className="chat-transcript">
      {isFinding && (
        <FindBar rows={rows} onFound={setSearched} onClose={() => setIsFinding(false)} />
      )}
      <div ref={scroller} className="chat-scroller" role="log" aria-label={t('label')} tabIndex={0}>
        <div className="chat-column">
          {rows.length === 0 && <Invitation />}
          <Rows rows={rows} found={searched} />
          <LiveReply />
          {isIdle && openTurn && (
            <TurnFooter
              turn={openTurn}
              isLatest
              canRetry={last?.type !== 'notice' && last?.type !== 'compaction'}
            />
          )}
          {isIdle &&
            isPlanning &&
            last?.type === 'assistant' &&
            openTurn?.isPlan &&
            openTurn.text && <Plan key={last.seq} text={openTurn.text} />}
        </div>
      </div>
      {!isFollowing && (
        <IconButton
          className="chat-to-end"
          variant="secondary"
          icon={ArrowDown}
          label={t('toEnd')}
          onPress={() => setFollowing(true)}
        />
      )}
    </div>
  )
}
