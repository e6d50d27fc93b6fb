import type { Socket } from 'node:net'
import { shorten } from '../../../shared/text.ts'
import type { Fetched } from './fetched.ts'

const MAX_ADDRESS_LENGTH = 8000

/** A conversation's way to the web. */
export interface WebAccess {
  /** What was fetched lately, by address. Going on with a page needs no second question. */
  recent: Map<string, Fetched>
  /** Puts a host to the gate. `url` is the address that leads there. */
  mayReach(host: string, port: number, url: string, signal: AbortSignal): Promise<boolean>
  /** Whether a command in the conversation's sandbox serves this, which needs no question. */
  isOwnServer(host: string, port: number): Promise<boolean>
  dialOwnServer(port: number): Promise<Socket>
}

/** The address as it is shown and sent. Throws for one that may not be fetched. */
export function webAddress(text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href)
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Error(`${shorten(text, 200)} is not a whole http:// or https:// address.`)
  }
  // They would also let one host pass for another: https://docs.example@other.example.
  if (url.username || url.password) throw new Error('An address may not hold a name or password.')
  url.hash = ''
  if (url.href.length > MAX_ADDRESS_LENGTH) {
    throw new Error(`The address is over ${MAX_ADDRESS_LENGTH} characters long.`)
  }
  return url
}
