import type { Channel, Handlers } from '../../shared/api/channel.ts'
import type { Settled } from '../../shared/api/contract.ts'
import { phraseOf, UserError } from '../../shared/phrase.ts'

/** Answers one request. Its name and arguments come from outside, so both are checked. */
export type Dispatch = (name: string, args: unknown) => Promise<Settled>

/** `onFault` hears of the errors that are the app's fault rather than the person's. */
export function dispatcher<Channels extends Record<string, Channel>>(
  channels: Channels,
  handlers: Handlers<Channels>,
  onFault: (error: unknown) => void,
): Dispatch {
  return async (name, args) => {
    try {
      const channel = Object.hasOwn(channels, name) ? channels[name] : undefined
      if (!channel) throw new Error(`There is no request named ${name}.`)
      const handler = handlers[name] as (args: unknown) => unknown
      return { value: await handler(channel.schema.parse(args)) }
    } catch (error) {
      if (!(error instanceof UserError)) onFault(error)
      return { problem: phraseOf(error) }
    }
  }
}
