import { create } from 'zustand'
import type { Mode } from '../../../shared/effects.ts'
import { phraseOf } from '../../../shared/phrase.ts'
import { request } from '../../bridge.ts'
import { peekConversation } from '../../state/conversations.ts'
import { showError } from '../../ui/Toasts.tsx'

interface Modes {
  /** Set while the person is asked whether to end what runs, for plan mode. */
  ending?: { commands: string; decide: (isEnded: boolean) => void }
  /** Counts the changes of a default mode, for those who show it. */
  defaultsChanged: number
}

export const useModes = create<Modes>(() => ({ defaultsChanged: 0 }))

async function askToEnd(commands: string): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>()
  useModes.setState({ ending: { commands, decide: resolve } })
  return promise.finally(() => useModes.setState({ ending: undefined }))
}

/** Resolves with whether the conversation is now in that mode. */
export async function setMode(
  conversationId: string,
  mode: Mode,
  endsCommands?: boolean,
): Promise<boolean> {
  try {
    await request('conversation:configure', { conversationId, mode, endsCommands })
    return true
  } catch (error) {
    const { key, params } = phraseOf(error)
    if (key === 'project:processesRun') {
      return (await askToEnd(`${params?.commands}`)) && setMode(conversationId, mode, true)
    }
    showError(error)
    return false
  }
}

export async function makeDefaultMode(conversationId: string, mode: Mode): Promise<void> {
  const folder = peekConversation(conversationId)?.summary.folder
  if (!folder || !(await setMode(conversationId, mode))) return
  await request('project:default-mode', { folder, mode }).catch(showError)
  useModes.setState(({ defaultsChanged }) => ({ defaultsChanged: defaultsChanged + 1 }))
}
