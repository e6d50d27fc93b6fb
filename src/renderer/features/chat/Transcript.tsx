import { ArrowDown } from 'lucide-react'
import { useEffect, useEffectEvent, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useConversation } from '../../state/conversations.ts'
import { useDesktop } from '../../state/desktop.ts'
import { IconButton } from '../../ui/Button.tsx'
import { Seal } from '../frame/Seal.tsx'
import { useChat, useIsIdle } from './chat-context.ts'
import { FindBar, type Found } from './FindBar.tsx'
import { Plan } from './Plan.tsx'
import { LiveReply } from './Reply.tsx'
import type { Layout } from './rows.ts'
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
  const isIdle = useIsIdle()
  const isPlanning = useConversation(conversationId, ({ status }) => status.mode === 'plan')
  const revealed = useDesktop((state) => state.revealed)
  const last = rows.at(-1)
  const lastSent = rows.findLast(({ type }) => type === 'user')?.seq

  const follow = useEffectEvent(setFollowing)
  const reveal = useEffectEvent((seq: number) => {
    const row = rows.findIndex(
      (one) => one.seq === seq || (one.type === 'call' && one.result?.seq === seq),
    )
    if (row >= 0) setSearched({ row })
  })
  useEffect(() => follow(true), [lastSent])
  useEffect(() => void (searched && follow(false)), [searched])
  useEffect(
    () => void (revealed?.conversationId === conversationId && reveal(revealed.seq)),
    [revealed, conversationId],
  )

  return (
    <div className="chat-transcript">
      <FindBar rows={rows} onFound={setSearched} />
      <div ref={scroller} className="chat-scroller" role="log" aria-label={t('label')} tabIndex={0}>
        <div className="chat-column">
          {rows.length === 0 && <Invitation />}
          <Rows rows={rows} found={searched} />
          <LiveReply />
          {isIdle && openTurn && <TurnFooter turn={openTurn} canRetry={last?.type !== 'notice'} />}
          {isIdle && isPlanning && last?.type === 'assistant' && openTurn?.text && (
            <Plan key={last.seq} text={openTurn.text} />
          )}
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
