import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { auth } from '@modelcontextprotocol/client'
import { messageOf, phrase, UserError } from '../../../shared/phrase.ts'
import type { ServerEntry } from './config.ts'
import { GrantProvider } from './oauth.ts'
import type { Challenge, Surroundings } from './surroundings.ts'
import { addressOf } from './transport.ts'
import { variablesIn } from './variables.ts'

const PATIENCE_MS = 10 * 60_000

export interface SignIn {
  /** What the person's browser must open. */
  page: string
  /** Resolves once the tokens are kept. */
  done: Promise<void>
}

interface Options {
  challenge: Challenge
  allowsPlainText: boolean
  signal: AbortSignal
}

const failure = (detail: string) => new UserError('extensions:signInFailed', { detail })

/** Listens on loopback for the browser's return, until it comes, `signal` aborts or time is up. */
export async function beginSignIn(
  entry: ServerEntry,
  { root, tokens, fetch, translate }: Surroundings,
  { challenge, allowsPlainText, signal }: Options,
): Promise<SignIn> {
  const expand = await variablesIn(root)
  const serverUrl = addressOf(entry, expand).href
  const { clientId, clientSecret, scope = challenge.scope, callbackPort } = entry.oauth || {}
  const listener = createServer()
  const close = () => listener.close().closeAllConnections()
  try {
    await once(listener.listen(callbackPort ?? 0, '127.0.0.1'), 'listening')
    const { port } = listener.address() as AddressInfo
    // A client with a fixed port was registered for Claude Code, whose address this is.
    const redirectUrl = `http://${callbackPort ? 'localhost' : '127.0.0.1'}:${port}/callback`
    const client = clientId
      ? { client_id: expand(clientId), client_secret: clientSecret && expand(clientSecret) }
      : undefined
    const provider = new GrantProvider({ redirectUrl, client })
    const ended = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)])
    const fetchFn: typeof fetch = (input, init) => fetch(input, { ...init, signal: ended })
    const options = { serverUrl, ...challenge, scope, fetchFn }
    await auth(provider, options)
    if (!provider.page) throw new Error('The server named no page to sign in on.')

    const finish = async (answer: URLSearchParams): Promise<void> => {
      const authorizationCode = answer.get('code')
      if (!authorizationCode)
        throw new Error(answer.get('error_description') ?? answer.get('error') ?? '')
      await auth(provider, { ...options, authorizationCode, iss: answer.get('iss') ?? undefined })
      tokens.save(serverUrl, JSON.stringify(provider.grant), allowsPlainText)
    }
    const say = (response: ServerResponse, key: string) =>
      new Promise<void>((resolve) => {
        response.on('close', resolve).setHeader('content-type', 'text/plain; charset=utf-8')
        response.end(translate(phrase(key)))
        if (response.closed) resolve()
      })
    const done = new Promise<void>((resolve, reject) => {
      ended.addEventListener('abort', () => reject(new UserError('extensions:signInTimedOut')))
      let isAnswered = false
      listener.on('request', ({ url = '' }, response) => {
        const answer = URL.parse(url, redirectUrl)?.searchParams
        // Any page can send the browser here, but only ours knows the state.
        if (isAnswered || answer?.get('state') !== provider.expectedState)
          return void response.writeHead(404).end()
        isAnswered = true
        finish(answer).then(
          () => say(response, 'extensions:signedInPage').then(resolve),
          (error) =>
            say(response, 'extensions:refusedPage').then(() => reject(failure(messageOf(error)))),
        )
      })
    })
    return { page: provider.page.href, done: done.finally(close) }
  } catch (error) {
    close()
    throw error instanceof UserError ? error : failure(messageOf(error))
  }
}
