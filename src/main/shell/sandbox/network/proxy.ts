import { randomBytes } from 'node:crypto'
import { createServer, request, STATUS_CODES } from 'node:http'
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import type { Duplex } from 'node:stream'
import { messageOf } from '../../../../shared/phrase.ts'
import type { Environment } from '../../environment.ts'
import { isLoopback, splice, withPort, type Network, type Owner } from './network.ts'
import { connectToHost } from './upstream.ts'

/** The command on whose behalf a connection is made. */
export interface ProxyClient {
  mayReach(host: string, port: number): Promise<boolean>
  /** Hears why a host that was allowed could not be reached. */
  noteUnreachable(reason: string): void
  pids(): number[]
  /** Aborted when the command is over, which closes its connections. */
  readonly signal: AbortSignal
  /** It was not stopped, so what its clients sent before they ended is still passed on. */
  readonly hasEndedByItself?: boolean
  /** The proxy keeps here the connections that may be this command's, until they lead somewhere. */
  readonly opening?: Set<Socket>
}

/** What the proxy needs of a network. `host` is the name by which this machine was called. */
interface Loopback extends Pick<Network, 'callers'> {
  ownerOf(port: number, host: string): Promise<Owner>
  dial(port: number, host: string): Promise<Socket>
}

/** No status means that the connection is just closed, as when nothing listens. */
type Refusal = { status?: 400 | 403 | 407 | 502; reason: string }

const DENIED: Refusal = { status: 403, reason: 'The user did not allow this host.' }
const LOGIN_HEADER = { 'proxy-authenticate': 'Basic realm="sandbox"', connection: 'close' }

/** How long a slow server gets for what was sent before a command ended. */
const LINGER_MS = 300_000

const loginIn = (header = ''): string => header.split(' ')[1] ?? ''

const JAVA_TOOLS = ['MAVEN_OPTS', 'GRADLE_OPTS', 'SBT_OPTS', 'ANT_OPTS']

/** Not through JAVA_TOOL_OPTIONS, which makes every JVM print a line. */
function javaSettings({ javaProxyPort, hostPorts }: Network): string {
  const proxies = ['http', 'https'].map(
    (scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${javaProxyPort}`,
  )
  // Without stand-ins, the person's own servers too can be reached only through the proxy.
  const loopback = hostPorts ? [] : ['-Dhttp.nonProxyHosts=']
  return [...proxies, ...loopback, '-Daether.connector.http.useSystemProperties=true'].join(' ')
}

/** A connection lasts until the last of these commands is over, and what it has sent has left. */
function closeAfter(clients: ProxyClient[], from: Socket, to: Socket, draining: Set<Socket>): void {
  const close = (): void => {
    if (!clients.every(({ signal }) => signal.aborted)) return
    if (!clients.some(({ hasEndedByItself }) => hasEndedByItself)) return void to.destroy()
    const timer = setTimeout(() => to.destroy(), LINGER_MS).unref()
    draining.add(from)
    to.on('close', () => {
      clearTimeout(timer)
      draining.delete(from)
    })
    if (from.readableEnded) to.destroySoon()
    else from.once('end', () => to.destroySoon())
  }
  for (const { signal } of clients) {
    signal.addEventListener('abort', close)
    to.on('close', () => signal.removeEventListener('abort', close))
  }
  close()
}

/**
 * The only way out of the sandbox. Each shell has its own login, which tells who is asking. A
 * connection without one is taken to be from every command that is connected to that port.
 */
export class NetworkProxy {
  /** The connections whose commands have ended, and whose last bytes have yet to leave. */
  readonly draining = new Set<Socket>()
  // The person may take any time to answer.
  readonly #server = createServer({ requestTimeout: 0 })
  readonly #clients = new Map<string, () => ProxyClient | undefined>()
  readonly #withoutLogin = new WeakMap<Socket, Promise<ProxyClient[]>>()
  /** Whose `opening` holds each connection. */
  readonly #awaitedBy = new WeakMap<Socket, ProxyClient[]>()
  readonly #network: () => Loopback | undefined

  constructor(network: () => Loopback | undefined) {
    this.#network = network
    this.#server.on('connect', (message, socket, head) => void this.#tunnel(message, socket, head))
    this.#server.on('request', (message, response) => {
      this.#forward(message, response).catch(() => response.destroy())
    })
  }

  /** Makes a login. `client` gives whoever uses it at the moment. */
  logIn(client: () => ProxyClient | undefined) {
    // The user name is the random part: the secret scan would flag a random password in `env`.
    const login = `${randomBytes(8).toString('hex')}:token`
    const key = Buffer.from(login).toString('base64')
    this.#clients.set(key, client)
    return { login, dismiss: () => void this.#clients.delete(key) }
  }

  /** Lets a shell in. `client` gives the command that it runs at the moment. */
  admit(network: Network, client: () => ProxyClient | undefined) {
    const { login, dismiss } = this.logIn(client)
    const url = `http://${login}@127.0.0.1:${network.proxyPort}`
    const env: Environment = {
      NODE_USE_ENV_PROXY: '1',
      YARN_HTTP_PROXY: url,
      YARN_HTTPS_PROXY: url,
    }
    for (const name of ['http_proxy', 'https_proxy', 'all_proxy']) {
      env[name] = env[name.toUpperCase()] = url
    }
    const addTo = (others: Environment): Environment => {
      const java = JAVA_TOOLS.map((name) => [
        name,
        `${others[name] ?? ''} ${javaSettings(network)}`.trim(),
      ])
      return { ...others, ...env, ...(Object.fromEntries(java) as Environment) }
    }
    return { addTo, dismiss }
  }

  accept(socket: Socket): void {
    this.#arrive(socket)
    this.#server.emit('connection', socket)
  }

  acceptWithoutLogin(socket: Socket, port: number): void {
    this.#withoutLogin.set(socket, this.#callersOf(port))
    this.accept(socket)
  }

  /** Takes a connection that a command made to a stand-in on to the host that it stands for. */
  async carry(socket: Socket, host: string, port: number): Promise<void> {
    this.#arrive(socket)
    const clients = await this.#callersOf(port)
    const target = clients.length > 0 && (await this.#openFor(clients, socket, host, port))
    if (target && !('reason' in target)) splice(socket, target)
    else socket.destroy()
  }

  #running(): ProxyClient[] {
    return [...this.#clients.values()]
      .flatMap((client) => client() ?? [])
      .filter(({ signal }) => !signal.aborted)
  }

  #arrive(socket: Socket): void {
    this.#setAwaited(socket, this.#running())
    socket.on('close', () => this.#setAwaited(socket, []))
  }

  #setAwaited(socket: Socket, clients: ProxyClient[]): void {
    for (const client of this.#awaitedBy.get(socket) ?? []) client.opening?.delete(socket)
    for (const client of clients) client.opening?.add(socket)
    this.#awaitedBy.set(socket, clients)
  }

  /** If the caller has already hung up, it could have been any command. */
  async #callersOf(port: number): Promise<ProxyClient[]> {
    const running = this.#running()
    const isCaller = running.length > 1 ? await this.#network()?.callers?.(port) : undefined
    const callers = running.filter((client) => isCaller?.(client.pids()))
    return callers.length > 0 ? callers : running
  }

  async #open(message: IncomingMessage, url: URL | null): Promise<Socket | Refusal> {
    const { headers } = message
    // Some clients, such as Playwright's, send the proxy's login as if it were the site's.
    const isMisplaced = this.#clients.has(loginIn(headers.authorization))
    const key = loginIn(isMisplaced ? headers.authorization : headers['proxy-authorization'])
    if (isMisplaced) delete headers.authorization
    const client = this.#clients.get(key)?.()
    const clients = client ? [client] : await this.#withoutLogin.get(message.socket)
    if (!clients?.length) return { status: 407, reason: 'Use the proxy as $https_proxy gives it.' }
    if (url?.protocol !== 'http:') return { status: 400, reason: 'Not a proxy request.' }
    const host = url.hostname.replace(/^\[|\]$/g, '')
    return this.#openFor(clients, message.socket, host, Number(url.port || 80))
  }

  async #openFor(clients: ProxyClient[], from: Socket, host: string, port: number) {
    this.#setAwaited(from, clients)
    try {
      const socket = await this.#connect(clients, host, port)
      if ('reason' in socket) return socket
      if (from.destroyed) socket.destroy()
      else closeAfter(clients, from, socket, this.draining)
      return socket.destroyed ? { reason: 'The command is over.' } : socket
    } catch (error) {
      const reason = `Cannot reach ${withPort(host, port)}: ${messageOf(error)}`
      for (const client of clients) client.noteUnreachable(reason)
      return { status: 502, reason } satisfies Refusal
    } finally {
      this.#setAwaited(from, [])
    }
  }

  async #connect(clients: ProxyClient[], host: string, port: number): Promise<Socket | Refusal> {
    const network = this.#network()
    const owner = isLoopback(host) ? await network?.ownerOf(port, host) : 'host'
    if (network && owner === 'sandbox') return network.dial(port, host)
    if (owner !== 'host') return { reason: 'No server.' }
    const mayReach = async (name: string) => {
      for (const client of clients) if (!(await client.mayReach(name, port))) return false
      return true
    }
    return ((await mayReach(host)) ? await connectToHost(host, port, mayReach) : null) ?? DENIED
  }

  async #tunnel(message: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on('error', () => socket.destroy())
    const target = await this.#open(message, URL.parse(`http://${message.url}`))
    if ('reason' in target) {
      const { status = 502 } = target
      const headers = Object.entries(LOGIN_HEADER).map(([name, value]) => `${name}: ${value}\r\n`)
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers.join('')}\r\n`)
      return
    }
    socket.write('HTTP/1.1 200 Connection established\r\n\r\n')
    target.write(head)
    splice(socket, target)
  }

  async #forward(message: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = URL.parse(message.url ?? '')
    const target = await this.#open(message, url)
    if ('reason' in target) {
      if (target.status) response.writeHead(target.status, LOGIN_HEADER).end(`${target.reason}\n`)
      else response.destroy()
      return
    }
    const { 'proxy-authorization': _, 'proxy-connection': __, ...headers } = message.headers
    const onward = request({
      createConnection: () => target,
      method: message.method,
      path: message.url?.replace(/^http:\/\/[^/?]*\/?/i, '/'),
      // A shared server picks the site by this header, so it must name the host that was allowed.
      headers: { ...headers, host: url?.host, connection: 'close' },
    })
    onward.on('error', () => response.destroy())
    onward.on('response', (answer) => {
      const { statusCode = 502, rawHeaders } = answer
      if (statusCode < 100) return void response.destroy()
      response.writeHead(statusCode, rawHeaders).flushHeaders()
      answer.on('error', () => response.destroy()).pipe(response)
    })
    response.on('close', () => target.destroy())
    message.pipe(onward)
  }
}
