import { z } from 'zod'
import type { CommandId } from '../commands.ts'
import type { ConversationSummary } from '../conversation.ts'
import type { Language } from '../locales/index.ts'
import type { Phrase } from '../phrase.ts'
import { type Preferences, preferences } from '../settings.ts'
import { takes } from './channel.ts'

/** As much of a conversation's summary as the window needs to show it. */
export const shownConversation = z.object({
  id: z.uuid(),
  folder: z.string(),
  worktreeOf: z.string().optional(),
})
export type ShownConversation = z.infer<typeof shownConversation>

export interface DesktopState {
  preferences: Preferences
  /** The chosen language, or else the system's. */
  language: Language
  /** Newest first. */
  recentFolders: string[]
}

export interface StorageUse {
  dataDir: string
  bytes: Record<'conversations' | 'undo' | 'worktrees' | 'other', number>
}

const terminalId = z.uuid()
const size = { columns: z.int().min(1).max(2000), rows: z.int().min(1).max(2000) }

export const desktopRequests = {
  /** What a page that has just loaded shows, and what went wrong while there was none. */
  'desktop:start': takes(z.void()).returns<{
    state: DesktopState
    shown: ShownConversation | null
    problems: Phrase[]
  }>(),
  /** Tells which conversation the window shows. */
  'desktop:show': takes(shownConversation.nullable()).returns(),
  'desktop:prefer': takes(preferences.partial()).returns(),
  'desktop:open-link': takes(z.strictObject({ url: z.string() })).returns(),
  'desktop:reveal': takes(z.strictObject({ place: z.enum(['data', 'logs']) })).returns(),
  'desktop:storage': takes(z.void()).returns<StorageUse>(),
  /** The native picker. Null if the person cancels. */
  'folder:pick': takes(z.void()).returns<string | null>(),
  /** The folder's last conversation, or a new one. */
  'folder:open': takes(z.strictObject({ folder: z.string() })).returns<ConversationSummary>(),
  /** Takes it off the recent folders. */
  'folder:forget': takes(z.strictObject({ folder: z.string() })).returns(),
  'terminal:open': takes(z.strictObject({ terminalId, folder: z.string(), ...size })).returns(),
  'terminal:input': takes(z.strictObject({ terminalId, text: z.string() })).returns(),
  'terminal:resize': takes(z.strictObject({ terminalId, ...size })).returns(),
  /** So much output has been drawn. A terminal that gets too far ahead of this is paused. */
  'terminal:drawn': takes(z.strictObject({ terminalId, length: z.int().positive() })).returns(),
  'terminal:close': takes(z.strictObject({ terminalId })).returns(),
}

export interface DesktopEvents {
  'desktop:changed': DesktopState
  'desktop:command': CommandId
  /** A second launch or a notification asks for this conversation. */
  'desktop:opened': ShownConversation
  'desktop:problem': Phrase
  'terminal:output': { terminalId: string; text: string }
  'terminal:exited': { terminalId: string }
}
