import { ipcMain } from 'electron'
import type { Handlers } from '../../shared/api/channel.ts'
import { type RequestName, requests, type Settled } from '../../shared/api/contract.ts'
import { phraseOf, UserError } from '../../shared/phrase.ts'
import { logError } from './diagnostics.ts'
import { conversationHandlers } from '../api/conversation.ts'
import { desktopHandlers } from './handlers.ts'
import { extensionsHandlers } from '../api/extensions.ts'
import { filesHandlers } from '../api/files.ts'
import { permissionsHandlers } from '../api/permissions.ts'
import { providersHandlers } from '../api/providers.ts'
import { undoHandlers } from '../api/undo.ts'
import type { Services } from '../api/services.ts'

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
