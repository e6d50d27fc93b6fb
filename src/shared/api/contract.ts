import type { Phrase } from '../phrase.ts'
import type { ArgsOf, ReplyOf } from './channel.ts'
import { type ConversationEvents, conversationRequests } from './conversation.ts'
import { type DesktopEvents, desktopRequests } from './desktop.ts'
import { type ExtensionsEvents, extensionsRequests } from './extensions.ts'
import { type FilesEvents, filesRequests } from './files.ts'
import { type PermissionsEvents, permissionsRequests } from './permissions.ts'
import { type ProvidersEvents, providersRequests } from './providers.ts'
import { type UndoEvents, undoRequests } from './undo.ts'

export const requests = {
  ...conversationRequests,
  ...desktopRequests,
  ...extensionsRequests,
  ...filesRequests,
  ...permissionsRequests,
  ...providersRequests,
  ...undoRequests,
}
export type RequestName = keyof typeof requests
export type Args<Name extends RequestName> = ArgsOf<(typeof requests)[Name]>
export type Reply<Name extends RequestName> = ReplyOf<(typeof requests)[Name]>

export type Events = ConversationEvents &
  DesktopEvents &
  ExtensionsEvents &
  FilesEvents &
  PermissionsEvents &
  ProvidersEvents &
  UndoEvents
export type Emit = <Name extends keyof Events>(name: Name, payload: Events[Name]) => void

/** Errors lose their fields when they cross processes, so a failure travels as a value. */
export type Settled = { value: unknown } | { problem: Phrase }

/** All that the preload script gives the page. */
export interface Bridge {
  request(name: RequestName, args: unknown): Promise<Settled>
  onEvent(listener: (name: keyof Events, payload: unknown) => void): void
}
