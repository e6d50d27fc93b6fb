import { z } from 'zod'
import type { CommandId } from '../commands.ts'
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
  /** Left off the sidebar until they are opened again. */
  removedFolders: string[]
}

const fileInFolder = { folder: z.string(), path: z.string() }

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
  /** `extensions` is the folder of the person's own tools, skills and instructions. */
  'desktop:reveal': takes(
    z.strictObject({ place: z.enum(['data', 'logs', 'extensions']) }),
  ).returns(),
  'desktop:reveal-file': takes(z.strictObject(fileInFolder)).returns(),
  'desktop:edit-file': takes(
    z.strictObject({ ...fileInFolder, line: z.int().positive().optional() }),
  ).returns(),
  /** Asks where to save. False if the person cancels. */
  'desktop:save': takes(
    z.strictObject({ name: z.string(), content: z.string() }),
  ).returns<boolean>(),
  /** The native picker. Null if the person cancels. */
  'folder:pick': takes(z.void()).returns<string | null>(),
  /** Takes it off the recent folders and the sidebar. */
  'folder:forget': takes(z.strictObject({ folder: z.string() })).returns(),
}

export interface DesktopEvents {
  'desktop:changed': DesktopState
  'desktop:command': CommandId
  /** A second launch or a notification asks for this conversation. */
  'desktop:opened': ShownConversation
  'desktop:problem': Phrase
}
