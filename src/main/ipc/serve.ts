import { ipcMain } from 'electron'
import type { Handlers } from '../../shared/ipc/channel.ts'
import { type RequestName, requests, type Settled } from '../../shared/ipc/contract.ts'
import { phraseOf } from '../../shared/phrase.ts'

const isRequestName = (name: unknown): name is RequestName =>
  typeof name === 'string' && Object.hasOwn(requests, name)

/** Answers the page's requests, having checked who sends them and what they hold. */
export function serve(origin: string, handlers: Handlers<typeof requests>): void {
  ipcMain.handle('request', async ({ senderFrame }, name: unknown, raw: unknown) => {
    if (senderFrame?.origin !== origin || senderFrame.parent) throw new Error('Untrusted sender')
    if (!isRequestName(name)) throw new Error('Unknown request')
    const handler = handlers[name] as (args: unknown) => unknown
    try {
      return { value: await handler(requests[name].schema.parse(raw)) } satisfies Settled
    } catch (error) {
      return { problem: phraseOf(error) } satisfies Settled
    }
  })
}
