import { create } from 'zustand'
import type { Outgoing } from '../../shared/ipc/conversation.ts'
import type { Image } from '../../shared/models.ts'
import { request } from '../bridge.ts'
import { showError } from '../ui/Toasts.tsx'
import { peekConversation } from './conversations.ts'

/** The most typing that a crash can lose. */
const SAVE_MS = 150

export interface Draft {
  text: string
  images: Image[]
  files: NonNullable<Outgoing['files']>
}

const EMPTY: Draft = { text: '', images: [], files: [] }

/** The drafts touched since the window loaded. For any other, the snapshot has the saved text. */
const useDrafts = create<Record<string, Draft>>(() => ({}))
const unsaved = new Set<string>()

const draftOf = (conversationId: string): Draft =>
  useDrafts.getState()[conversationId] ?? {
    ...EMPTY,
    text: peekConversation(conversationId)?.draft ?? '',
  }

function saveDrafts() {
  for (const conversationId of unsaved) {
    const { text } = draftOf(conversationId)
    request('conversation:draft', { conversationId, text }).catch(showError)
  }
  unsaved.clear()
}

window.addEventListener('beforeunload', saveDrafts)

export const useDraft = (conversationId: string): Draft =>
  useDrafts((drafts) => drafts[conversationId] ?? EMPTY)

export function changeDraft(
  conversationId: string,
  change: (draft: Draft) => Partial<Draft>,
): void {
  const draft = draftOf(conversationId)
  useDrafts.setState({ [conversationId]: { ...draft, ...change(draft) } })
  if (unsaved.size === 0) setTimeout(saveDrafts, SAVE_MS)
  unsaved.add(conversationId)
}

/** Adds to the end of the draft, as a word or a block of its own, and focuses the composer. */
export function insertIntoComposer(conversationId: string, text: string): void {
  const gap = text.includes('\n') ? '\n' : ' '
  changeDraft(conversationId, (draft) => ({
    text: /\S$/.test(draft.text) ? draft.text + gap + text : draft.text + text,
  }))
}
