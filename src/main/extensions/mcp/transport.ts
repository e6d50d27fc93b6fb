import { randomUUID } from 'node:crypto'
import { StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client'
import {
  StdioClientTransport,
  type StdioServerParameters,
} from '@modelcontextprotocol/client/stdio'
import { UserError } from '../../../shared/phrase.ts'
import { commandEnvironment } from '../../shell/environment.ts'
import { loginEnvironment } from '../../shell/login-environment.ts'
import { guardProcesses, OWNER_VARIABLE } from '../../shell/process-tree.ts'
import type { Sandbox } from '../../shell/sandbox.ts'
import { expand, expandAll, type ServerEntry } from './config.ts'

export interface Surroundings {
  root: string
  sandbox: Sandbox
  /** Honours the system's proxy. */
  fetch: typeof fetch
}

export interface Link {
  transport: Transport
  release?: () => Promise<void>
}

/** Ends the server and all that it started, as `npx` does, even if the app is killed. */
class GuardedTransport extends StdioClientTransport {
  readonly #owner: string
  #end: (() => Promise<void>) | undefined
  #ended: Promise<void> | undefined

  constructor(server: StdioServerParameters) {
    const owner = randomUUID()
    super({ ...server, env: { ...server.env, [OWNER_VARIABLE]: owner } })
    this.#owner = owner
  }

  override async start(): Promise<void> {
    const started = super.start()
    if (this.pid) this.#end = guardProcesses(this.pid, this.#owner)
    await started
  }

  override async close(): Promise<void> {
    this.#ended ??= this.#end?.()
    await Promise.all([super.close(), this.#ended])
  }
}

async function httpLink(
  url: string,
  { type, headers }: ServerEntry,
  { fetch }: Surroundings,
): Promise<Link> {
  const login = await loginEnvironment()
  if (type === 'sse') throw new UserError('extensions:sseUnsupported')
  const address = URL.parse(expand(url, login))
  if (!address || !/^https?:$/.test(address.protocol))
    throw new UserError('extensions:badAddress', { url })
  const requestInit = { headers: expandAll(headers, login) }
  return { transport: new StreamableHTTPClientTransport(address, { fetch, requestInit }) }
}

async function stdioLink(
  entry: ServerEntry,
  { root, sandbox }: Surroundings,
  log: (text: string) => void,
): Promise<Link> {
  const login = await loginEnvironment()
  const words = [entry.command ?? '', ...entry.args].map((word) => expand(word, login))
  const own = expandAll(entry.env, login)
  // The variables go in with the program, so that they cannot steer the sandbox itself.
  const withOwn = [
    'env',
    ...Object.entries(own).map(([name, value]) => `${name}=${value}`),
    ...words,
  ]
  const confined = entry.sandbox
    ? await sandbox.wrap({ argv: withOwn, root, cwd: root, access: 'write' })
    : undefined
  const [command = '', ...args] = confined?.argv ?? words
  const { PATH } = await commandEnvironment()
  const env = confined?.env ?? { ...(PATH && { PATH }), ...own }

  const transport = new GuardedTransport({ command, args, env, cwd: root, stderr: 'pipe' })
  const decoder = new TextDecoder()
  transport.stderr?.on('data', (bytes: Buffer) => log(decoder.decode(bytes, { stream: true })))
  return { transport, release: confined && (() => confined.dispose()) }
}

export async function linkTo(
  entry: ServerEntry,
  surroundings: Surroundings,
  log: (text: string) => void,
): Promise<Link> {
  return entry.url ? httpLink(entry.url, entry, surroundings) : stdioLink(entry, surroundings, log)
}
