import {
  Client,
  InsufficientScopeError,
  SdkHttpError,
  SseError,
} from '@modelcontextprotocol/client'
import { unlessAborted } from '../../files/abort.ts'
import type { ServerEntry } from './config.ts'
import { type Listing, listingOf } from './listing.ts'
import { SignInNeeded, type Surroundings } from './surroundings.ts'
import { linkTo } from './transport.ts'

const START_TIMEOUT_MS = 60_000
/** How a server of the older SSE kind answers the newer kind's first request. */
const NOT_STREAMABLE = [400, 404, 405]

export interface Session {
  client: Client
  listing: Listing
  /** Under which its sign-in is kept. */
  address?: string
  /** Whether the server turned a request away, without running it, because it forgot the session. */
  isForgotten(error: unknown): boolean
}

interface Watcher {
  signal: AbortSignal
  log: (text: string) => void
  onClose: () => void
}

/** The sign-in that would mend this error, if one would. */
export function signInFor(error: unknown): SignInNeeded | undefined {
  if (error instanceof SignInNeeded) return error
  if (!(error instanceof InsufficientScopeError)) return undefined
  const { requiredScope: scope, resourceMetadataUrl } = error
  return new SignInNeeded({ scope, resourceMetadataUrl })
}

async function connectBy(
  entry: ServerEntry,
  surroundings: Surroundings,
  { signal, log, onClose }: Watcher,
): Promise<Session> {
  const { transport, release, address } = await linkTo(entry, surroundings, log)
  const client = new Client({ name: 'countersign', version: '1' })
  const end = (): Promise<void> => transport.close().finally(release)
  client.onerror = (error) => {
    log(`${error.message.slice(0, 500)}\n`)
    // The session ends with its stream.
    if (error instanceof SseError && client.onclose) void client.close()
  }
  try {
    signal.throwIfAborted()
    const limits = { signal, timeout: START_TIMEOUT_MS }
    // The client's own limits do not cover the wait for an SSE stream.
    const deadline = AbortSignal.any([signal, AbortSignal.timeout(START_TIMEOUT_MS)])
    await unlessAborted(client.connect(transport, limits), deadline)
    const listing = await listingOf(client, limits)
    client.onclose = () => {
      client.onclose = undefined // an HTTP transport reports each close
      onClose()
      void end()
    }
    // The protocol says 404, and the SDK's examples, which many servers copy, say 400.
    const isForgotten = (error: unknown): boolean =>
      error instanceof SdkHttpError &&
      transport.sessionId !== undefined &&
      (error.status === 404 ||
        (error.status === 400 && /session|not initiali/i.test(error.message)))
    return { client, listing, address, isForgotten }
  } catch (error) {
    await end()
    throw error
  }
}

/** Most files give an address without saying which of the two transports it speaks. */
export async function connect(
  entry: ServerEntry,
  surroundings: Surroundings,
  watcher: Watcher,
): Promise<Session> {
  try {
    return await connectBy(entry, surroundings, watcher)
  } catch (error) {
    const isOlder = error instanceof SdkHttpError && NOT_STREAMABLE.includes(error.status)
    if (!isOlder || entry.type === 'sse') throw error
    return connectBy({ ...entry, type: 'sse' }, surroundings, watcher).catch((second) => {
      throw signInFor(second) ?? error
    })
  }
}
