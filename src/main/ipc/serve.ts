import { ipcMain } from 'electron'
import type { Handlers } from '../../shared/ipc/channel.ts'
import { type RequestName, requests, type Settled } from '../../shared/ipc/contract.ts'
import { phraseOf, UserError } from '../../shared/phrase.ts'
import { logError } from '../app/diagnostics.ts'
import { conversationHandlers } from './handlers/conversation.ts'
import { desktopHandlers } from './handlers/desktop.ts'
import { extensionsHandlers } from './handlers/extensions.ts'
import { filesHandlers } from './handlers/files.ts'
import { permissionsHandlers } from './handlers/permissions.ts'
import { providersHandlers } from './handlers/providers.ts'
import { undoHandlers } from './handlers/undo.ts'
import type { Services } from './services.ts'

const isRequestName = (name: unknown): name is RequestName =>
  typeof name === 'string' && Object.hasOwn(requests, name)

/** Answers the page's requests, having checked who sends them and what they hold. */
export function serve(origin: string, services: Services): void {
  const handlers: Handlers<typeof requests> = {
    ...conversationHandlers(services),
    ...desktopHandlers(services),
    ...extensionsHandlers(services),
    ...filesHandlers(services),
    ...permissionsHandlers(services),
    ...providersHandlers(services),
    ...undoHandlers(services),
  }
  ipcMain.handle('request', async ({ senderFrame }, name: unknown, raw: unknown) => {
    if (senderFrame?.origin !== origin || senderFrame.parent) throw new Error('Untrusted sender')
    if (!isRequestName(name)) throw new Error('Unknown request')
    const handler = handlers[name] as (args: unknown) => unknown
    try {
      return { value: await handler(requests[name].schema.parse(raw)) } satisfies Settled
    } catch (error) {
      if (!(error instanceof UserError)) void logError(error)
      return { problem: phraseOf(error) } satisfies Settled
    }
  })
}
