import { createContext, use } from 'react'
import type { Entry, EntryOf } from '../../../shared/log.ts'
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

const undoneByEntries = new WeakMap<readonly Entry[], Set<string>>()

/** The changes that are undone now. An undo that was itself undone counts for nothing. */
function undoneIn(entries: readonly Entry[]): Set<string> {
  const undone = undoneByEntries.get(entries) ?? new Set<string>()
  if (undoneByEntries.has(entries)) return undone
  for (const entry of entries.filter((one) => one.type === 'undo').reverse()) {
    if (!undone.has(entry.changes.id)) for (const id of entry.undone) undone.add(id)
  }
  undoneByEntries.set(entries, undone)
  return undone
}

export const useIsUndone = (changeIds: string[]): boolean =>
  useConversation(
    useChat().ownerId,
    ({ entries }) => changeIds.length > 0 && changeIds.every((id) => undoneIn(entries).has(id)),
  ) ?? false

/** Whether an undo took back an undo, and so brought the agent's changes back. */
function isRedoIn(entries: readonly Entry[], { undone }: EntryOf<'undo'>): boolean {
  const target = entries.findLast((one) => one.type === 'undo' && undone.includes(one.changes.id))
  return target?.type === 'undo' && !isRedoIn(entries, target)
}

export const useIsRedo = (entry: EntryOf<'undo'>): boolean =>
  useConversation(useChat().ownerId, ({ entries }) => isRedoIn(entries, entry)) ?? false

/** Of a chain of undos and redos, only the last can be reversed. */
export const useWasReversed = ({ changes: { id } }: EntryOf<'undo'>): boolean =>
  useConversation(useChat().ownerId, ({ entries }) =>
    entries.some((one) => one.type === 'undo' && one.undone.includes(id)),
  ) ?? false
