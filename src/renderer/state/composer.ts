import { create } from 'zustand'
import type { Outgoing } from '../../shared/api/conversation.ts'
import type { PersonMessage } from '../../shared/log.ts'
import type { Image } from '../../shared/models.ts'
import { request } from '../bridge.ts'
import { showError } from '../ui/Toasts.tsx'
import { runCommand } from './commands.ts'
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

export const draftOf = (conversationId: string): Draft =>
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
  useDrafts((drafts) => drafts[conversationId]) ?? draftOf(conversationId)

export const isBlank = ({ text, images, files }: Draft): boolean =>
  !text.trim() && images.length + files.length === 0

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
  runCommand('focus-composer')
}

/** Puts a message back in front of whatever has been typed since. */
function putBack(conversationId: string, earlier: Draft): void {
  changeDraft(conversationId, ({ text, images, files }) => ({
    text: [earlier.text, text].filter(Boolean).join('\n'),
    images: [...earlier.images, ...images],
    files: [...earlier.files, ...files],
  }))
  runCommand('focus-composer')
}

export async function sendDraft(conversationId: string): Promise<void> {
  const draft = draftOf(conversationId)
  changeDraft(conversationId, () => EMPTY)
  try {
    await request('turn:send', { conversationId, ...draft })
  } catch (error) {
    putBack(conversationId, draft)
    throw error
  }
}

/** Makes a message that was sent a draft again. */
export async function restoreMessage(
  conversationId: string,
  message: PersonMessage,
): Promise<void> {
  const files = (message.files ?? []).map(({ name, text }) => ({
    name,
    base64: new TextEncoder().encode(text).toBase64(),
  }))
  putBack(conversationId, { text: message.text, files, images: [] })
  for (const stored of message.images ?? []) {
    const image = await request('conversation:image', { conversationId, ...stored })
    changeDraft(conversationId, ({ images }) => ({ images: [...images, image] }))
  }
}
