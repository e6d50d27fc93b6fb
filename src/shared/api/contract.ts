import type { Phrase } from '../phrase.ts'
import { type BrowserEvents, browserRequests } from './browser.ts'
import type { ArgsOf, ReplyOf } from './channel.ts'
import { type ConversationEvents, conversationRequests } from './conversation.ts'
import type { DesktopEvents, desktopRequests } from './desktop.ts'
import { type ExtensionsEvents, extensionsRequests } from './extensions.ts'
import { type FilesEvents, filesRequests } from './files.ts'
import { foundRequests } from './found.ts'
import { type MachineCheckEvents, machineCheckRequests } from './machine-check.ts'
import { permissionsRequests } from './permissions.ts'
import { projectRequests } from './project.ts'
import { type ProvidersEvents, providersRequests } from './providers.ts'
import { questionRequests } from './questions.ts'
import { reviewRequests } from './review.ts'
import { setupRequests } from './setup.ts'
import { type TerminalEvents, terminalRequests } from './terminals.ts'
import { type UndoEvents, undoRequests } from './undo.ts'

/** What the engine answers, wherever it runs. */
export const engineRequests = {
  ...browserRequests,
  ...conversationRequests,
  ...extensionsRequests,
  ...filesRequests,
  ...foundRequests,
  ...machineCheckRequests,
  ...permissionsRequests,
  ...projectRequests,
  ...providersRequests,
  ...questionRequests,
  ...reviewRequests,
  ...setupRequests,
  ...terminalRequests,
  ...undoRequests,
}
type Requests = typeof engineRequests & typeof desktopRequests
export type RequestName = keyof Requests
export type Args<Name extends RequestName> = ArgsOf<Requests[Name]>
export type Reply<Name extends RequestName> = ReplyOf<Requests[Name]>

export type Events = BrowserEvents &
  ConversationEvents &
  DesktopEvents &
  ExtensionsEvents &
  FilesEvents &
  MachineCheckEvents &
  ProvidersEvents &
  TerminalEvents &
  UndoEvents
export type Emit = <Name extends keyof Events>(name: Name, payload: Events[Name]) => void

/** Errors lose their fields when they cross processes, so a failure travels as a value. */
export type Settled = { value: unknown } | { problem: Phrase }

/** All that the preload script gives the page. */
export interface Bridge {
  request(name: RequestName, args: unknown): Promise<Settled>
  onEvent(listener: (name: keyof Events, payload: unknown) => void): void
}
