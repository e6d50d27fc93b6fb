import type { Mode } from '../../../shared/effects.ts'
import { request } from '../../bridge.ts'
import { runCommand } from '../../state/commands.ts'
import { showError } from '../../ui/Toasts.tsx'

export const setMode = (conversationId: string, mode: Mode): void =>
  void request('conversation:configure', { conversationId, mode }).catch(showError)

/** The description of each is `chat:slash.NAME`. */
export const SLASH_COMMANDS = {
  new: () => runCommand('new-conversation'),
  compact: () => runCommand('compact'),
  ask: (conversationId) => setMode(conversationId, 'ask'),
  plan: (conversationId) => setMode(conversationId, 'plan'),
  auto: (conversationId) => setMode(conversationId, 'auto'),
  changes: () => runCommand('changes'),
  ledger: () => runCommand('ledger'),
  export: () => runCommand('export-markdown'),
  settings: () => runCommand('settings'),
  help: () => runCommand('shortcuts'),
} satisfies Record<string, (conversationId: string) => void>

export type SlashName = keyof typeof SLASH_COMMANDS

/** The command that a draft consists of. Other text that begins with `/` is a message. */
export function slashCommandIn(text: string): SlashName | undefined {
  const name = /^\/(\w+)$/.exec(text.trim())?.[1]
  return name && Object.hasOwn(SLASH_COMMANDS, name) ? (name as SlashName) : undefined
}
