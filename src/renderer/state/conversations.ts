import { useEffect } from 'react'
import { create } from 'zustand'
import type { ConversationSnapshot, ConversationUpdate } from '../../shared/conversation.ts'
import { type Phrase, phraseOf } from '../../shared/phrase.ts'
import { request, subscribe } from '../bridge.ts'
import { applyUpdate } from './conversation-updates.ts'

interface Watched {
  users: number

  snapshot?: ConversationSnapshot
  /** The updates that came while the snapshot was on its way. */
  early: ConversationUpdate[]
  problem?: Phrase
}

const watched = new Map<string, Watched>()
const useShown = create(() => new Map<string, Watched>())

function redraw() {
  useShown.setState(new Map([...watched].map(([id, state]) => [id, { ...state }])), true)
}

subscribe('conversation:updated', (update) => {
  const state = watched.get(update.conversationId)
  if (!state?.snapshot) return void state?.early.push(update)
  state.snapshot = applyUpdate(state.snapshot, update)
  redraw()
})

subscribe('conversation:listed', (summary) => {
  const state = watched.get(summary.id)
  if (!state?.snapshot) return
  state.snapshot = { ...state.snapshot, summary }
  redraw()
})

async function load(conversationId: string, state: Watched) {
  try {
    const snapshot = await request('conversation:open', { conversationId })
    state.snapshot = state.early.splice(0).reduce(applyUpdate, snapshot)
  } catch (error) {
    state.problem = phraseOf(error)
  }
  redraw()
}

/** Keeps a conversation loaded until the returned function is called. */
function watch(conversationId: string): () => void {
  const state = watched.get(conversationId) ?? { users: 0, early: [] }
  if (!watched.has(conversationId)) void load(conversationId, state)
  watched.set(conversationId, state)
  state.users++
  return () => {
    state.users--
    // One user often takes over from another within a render.
    queueMicrotask(() => {
      if (state.users === 0 && watched.delete(conversationId)) redraw()
    })
  }
}

/**
 * A part of a conversation, or undefined while that loads. As with any zustand selector, return
 * something that the snapshot holds or a primitive, never a new object.
 */
export function useConversation<Part>(
  conversationId: string,
  selector: (snapshot: ConversationSnapshot) => Part,
): Part | undefined {
  useEffect(() => watch(conversationId), [conversationId])
  return useShown((shown) => {
    const snapshot = shown.get(conversationId)?.snapshot
    return snapshot && selector(snapshot)
  })
}

/** Why a conversation could not be opened. */
export const useConversationProblem = (conversationId: string): Phrase | undefined =>
  useShown((shown) => shown.get(conversationId)?.problem)

/** For event handlers, which need the present state but no redraw when it changes. */
export const peekConversation = (conversationId: string): ConversationSnapshot | undefined =>
  watched.get(conversationId)?.snapshot
