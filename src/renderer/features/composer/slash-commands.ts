import type { Mode } from '../../../shared/effects.ts'
import { request } from '../../bridge.ts'
import { runCommand } from '../../state/commands.ts'
import { changeDraft, draftOf, sendDraft } from '../../state/composer.ts'
import { peekConversation } from '../../state/conversations.ts'
import { useDesktop } from '../../state/desktop.ts'
import { setMode } from './modes.ts'

/** Each takes what follows its name, and leaves the draft alone if it fails. */
type WithText = (conversationId: string, text: string) => Promise<void>

/** Takes the command out of the draft, and keeps whatever has been typed since. */
const replaceCommand = (conversationId: string, text: string): void =>
  changeDraft(conversationId, (draft) => (slashCommandIn(draft.text) ? { text } : {}))

const inMode =
  (mode: Mode): WithText =>
  async (conversationId, text) => {
    if (!(await setMode(conversationId, mode))) return
    const isUnchanged = slashCommandIn(draftOf(conversationId).text)?.text === text
    if (isUnchanged) replaceCommand(conversationId, text)
    if (isUnchanged && text) await sendDraft(conversationId)
  }

const WITH_TEXT = {
  async new(conversationId, text) {
    const from = peekConversation(conversationId)?.summary
    if (!text || !from) {
      replaceCommand(conversationId, text)
      return runCommand('new-conversation')
    }
    const made = await request('conversation:create', { folder: from.worktreeOf ?? from.folder })
    changeDraft(made.id, () => ({ ...draftOf(conversationId), text }))
    changeDraft(conversationId, () => ({ text: '', images: [], files: [] }))
    useDesktop.getState().show(made)
    await sendDraft(made.id)
  },
  async compact(conversationId, text) {
    await request('conversation:compact', { conversationId, focus: text || undefined })
    replaceCommand(conversationId, '')
  },
  ask: inMode('ask'),
  plan: inMode('plan'),
  auto: inMode('auto'),
} satisfies Record<string, WithText>

const opening =
  (id: Parameters<typeof runCommand>[0]): WithText =>
  async (conversationId) => {
    replaceCommand(conversationId, '')
    runCommand(id)
  }

/** The description of each is `chat:slash.NAME`. */
export const SLASH_COMMANDS = {
  ...WITH_TEXT,
  changes: opening('changes'),
  ledger: opening('ledger'),
  export: opening('export-markdown'),
  settings: opening('settings'),
  help: opening('shortcuts'),
}

export type SlashName = keyof typeof SLASH_COMMANDS

/** The command that a draft gives. Other text that begins with `/`, such as a path, is a message. */
export function slashCommandIn(draft: string): { name: SlashName; text: string } | undefined {
  // Chinese is written without a space after the name.
  const [, typed = '', rest = ''] = /^\/(\w+)(?![!-~])([^]*)$/.exec(draft.trim()) ?? []
  const [name, text] = [typed.toLowerCase(), rest.trim()]
  const isKnown = Object.hasOwn(text ? WITH_TEXT : SLASH_COMMANDS, name)
  return isKnown ? { name: name as SlashName, text } : undefined
}
