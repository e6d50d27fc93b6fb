import { randomUUID } from 'node:crypto'
import {
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client'
import {
  StdioClientTransport,
  type StdioServerParameters,
} from '@modelcontextprotocol/client/stdio'
import { UserError } from '../../../shared/phrase.ts'
import { commandEnvironment, pathFolders, PYTHON_ON_PIPES } from '../../shell/environment.ts'
import { newProcessTree, OWNER_VARIABLE, type ProcessTree } from '../../shell/process-tree.ts'
import { findNativeProgram } from '../../shell/windows-program.ts'
import { isFolder } from '../config-files.ts'
import type { ServerEntry } from './config.ts'
import { variablesFromFile } from './env-files.ts'
import { savedSignIn } from './oauth.ts'
import type { Surroundings } from './surroundings.ts'
import { type Expand, expandAll, pathFrom, variablesIn } from './variables.ts'

export interface Link {
  transport: Transport
  release?: () => Promise<void>
  /** Under which a sign-in would be kept. */
  address?: string
}

/** Ends the server and all that it started, as `npx` does, even if the app is killed. */
class GuardedTransport extends StdioClientTransport {
  readonly #owner: string
  #tree: ProcessTree | undefined
  #ended: Promise<void> | undefined

  constructor(server: StdioServerParameters) {
    const owner = randomUUID()
    super({ ...server, env: { ...server.env, [OWNER_VARIABLE]: owner } })
    this.#owner = owner
  }

  override async start(): Promise<void> {
    this.#tree = newProcessTree(this.#owner)
    const started = super.start()
    this.#tree.add(this.pid ?? undefined)
    await started
  }

  override async close(): Promise<void> {
    this.#ended ??= this.#tree?.end()
    await Promise.all([super.close(), this.#ended])
  }
}

export function addressOf({ url = '' }: ServerEntry, expand: Expand): URL {
  const address = URL.parse(expand(url))
  if (!address || !/^https?:$/.test(address.protocol))
    throw new UserError('extensions:badAddress', { url })
  return address
}

async function httpLink(entry: ServerEntry, { root, fetch, tokens }: Surroundings): Promise<Link> {
  const expand = await variablesIn(root)
  const url = addressOf(entry, expand)
  const headers = expandAll(entry.headers, expand)
  const canSignIn = entry.oauth !== false && !new Headers(headers).has('authorization')
  const address = canSignIn ? url.href : undefined
  const authProvider = address ? savedSignIn(address, tokens, fetch) : undefined
  const Remote = entry.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport
  return { transport: new Remote(url, { fetch, requestInit: { headers }, authProvider }), address }
}

async function stdioLink(
  entry: ServerEntry,
  { root, sandbox }: Surroundings,
  log: (text: string) => void,
): Promise<Link> {
  const expand = await variablesIn(root)
  const words = [entry.command ?? '', ...entry.args].map(expand)
  const cwd = pathFrom(root, expand(entry.cwd ?? '.'))
  // Node would report the program as missing.
  if (!isFolder(cwd)) throw new UserError('extensions:noWorkingFolder', { path: cwd })
  const own = {
    ...(await variablesFromFile(entry, root, expand)),
    ...expandAll(entry.env, expand),
  }
  // The variables go in with the program, so that they cannot steer the sandbox itself.
  const withOwn = [
    'env',
    ...Object.entries(own).map(([name, value]) => `${name}=${value}`),
    ...words,
  ]
  const confined = entry.sandbox
    ? await sandbox.wrap({ argv: withOwn, root, cwd, access: 'write' })
    : undefined
  const [name = '', ...args] = confined?.argv ?? words
  const { PATH } = await commandEnvironment()
  const env = confined?.env ?? { ...PYTHON_ON_PIPES, ...(PATH && { PATH }), ...own }
  // On Windows a project's own `npx.cmd` would be found before the real one.
  const native = process.platform === 'win32' && findNativeProgram(name, cwd, pathFolders(env))
  const command = native || name

  const transport = new GuardedTransport({ command, args, env, cwd, stderr: 'pipe' })
  const decoder = new TextDecoder()
  transport.stderr?.on('data', (bytes: Buffer) => log(decoder.decode(bytes, { stream: true })))
  return { transport, release: confined && (() => confined.dispose()) }
}

export async function linkTo(
  entry: ServerEntry,
  surroundings: Surroundings,
  log: (text: string) => void,
): Promise<Link> {
  return entry.url ? httpLink(entry, surroundings) : stdioLink(entry, surroundings, log)
}
