import { randomBytes } from 'node:crypto'
import { createServer, request, STATUS_CODES } from 'node:http'
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import type { Duplex } from 'node:stream'
import { messageOf } from '../../../../shared/phrase.ts'
import type { Environment } from '../../environment.ts'
import { isLoopback, splice, type Network } from './network.ts'
import { connectToHost } from './upstream.ts'

/** The command on whose behalf a connection is made. */
export interface ProxyClient {
  mayReach(host: string, port: number): Promise<boolean>
  /** Aborted when the command is over, which closes its connections. */
  readonly signal: AbortSignal
}

/** No status means that the connection is just closed, as when nothing listens. */
type Refusal = { status?: 400 | 403 | 407 | 502; reason: string }

const DENIED: Refusal = { status: 403, reason: 'The user did not allow this host.' }
const LOGIN_HEADER = { 'proxy-authenticate': 'Basic realm="sandbox"', connection: 'close' }

/** The only way out of the sandbox. Each shell has its own login, which tells who is asking. */
export class NetworkProxy {
  // The person may take any time to answer.
  readonly server = createServer({ requestTimeout: 0 })
  readonly #clients = new Map<string, () => ProxyClient | undefined>()
  readonly #network: () => Network | undefined

  constructor(network: () => Network | undefined) {
    this.#network = network
    this.server.on('connect', (message, socket, head) => void this.#tunnel(message, socket, head))
    this.server.on('request', (message, response) => {
      this.#forward(message, response).catch(() => response.destroy())
    })
  }

  /** Lets a shell in. `client` gives the command that it runs at the moment. */
  admit(port: number, client: () => ProxyClient | undefined) {
    // The user name is the random part: the secret scan would flag a random password in `env`.
    const login = `${randomBytes(8).toString('hex')}:token`
    const key = Buffer.from(login).toString('base64')
    this.#clients.set(key, client)
    const url = `http://${login}@127.0.0.1:${port}`
    const env: Environment = {
      NODE_USE_ENV_PROXY: '1',
      YARN_HTTP_PROXY: url,
      YARN_HTTPS_PROXY: url,
    }
    for (const name of ['http_proxy', 'https_proxy', 'all_proxy']) {
      env[name] = env[name.toUpperCase()] = url
    }
    return { env, dismiss: () => void this.#clients.delete(key) }
  }

  async #open(message: IncomingMessage, url: URL | null): Promise<Socket | Refusal> {
    const key = message.headers['proxy-authorization']?.split(' ')[1] ?? ''
    const client = this.#clients.get(key)?.()
    if (!client) return { status: 407, reason: 'Use the proxy as $https_proxy gives it.' }
    if (url?.protocol !== 'http:') return { status: 400, reason: 'Not a proxy request.' }
    try {
      const host = url.hostname.replace(/^\[|\]$/g, '')
      const socket = await this.#connect(client, host, Number(url.port || 80))
      if ('reason' in socket) return socket
      const close = () => socket.destroy()
      client.signal.addEventListener('abort', close)
      socket.on('close', () => client.signal.removeEventListener('abort', close))
      if (!client.signal.aborted && !message.socket.destroyed) return socket
      close()
      return { reason: 'The command is over.' }
    } catch (error) {
      return { status: 502, reason: `Cannot reach ${url.host}: ${messageOf(error)}` }
    }
  }

  async #connect(client: ProxyClient, host: string, port: number): Promise<Socket | Refusal> {
    const network = this.#network()
    const owner = isLoopback(host) ? network?.ownerOf(port) : 'host'
    if (owner !== 'host') {
      return (
        (owner === 'sandbox' ? network?.dial(port).on('error', () => {}) : undefined) ?? {
          reason: 'No server.',
        }
      )
    }
    const mayReach = (name: string) => client.mayReach(name, port)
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
