import { createContext, use } from 'react'
import { isRedoIn, undoneIn } from '../../../shared/change-ids.ts'
import type { EntryOf } from '../../../shared/log.ts'
import { useConversation } from '../../state/conversations.ts'

interface Chat {
  conversationId: string
  /** The conversation whose undo covers what is shown: itself, or a sub-agent's parent. */
  ownerId: string
  /** Shows a sub-agent's own conversation. */
  openChild?: (childId: string) => void
}

export const ChatContext = createContext<Chat>({ conversationId: '', ownerId: '' })

export function useChat(): Chat & { isOwn: boolean } {
  const chat = use(ChatContext)
  return { ...chat, isOwn: chat.conversationId === chat.ownerId }
}

export const useIsIdle = (): boolean =>
  useConversation(useChat().conversationId, ({ status }) => status.activity === 'idle') ?? false

export const useIsUndone = (changeIds: string[]): boolean =>
  useConversation(
    useChat().ownerId,
    ({ entries }) => changeIds.length > 0 && changeIds.every((id) => undoneIn(entries).has(id)),
  ) ?? false

export const useIsRedo = (entry: EntryOf<'undo'>): boolean =>
  useConversation(useChat().ownerId, ({ entries }) => isRedoIn(entries, entry)) ?? false

/** Of a chain of undos and redos, only the last can be reversed. */
export const useWasReversed = ({ changes: { id } }: EntryOf<'undo'>): boolean =>
  useConversation(useChat().ownerId, ({ entries }) =>
    entries.some((one) => one.type === 'undo' && one.undone.includes(id)),
  ) ?? false
