import { lookup } from 'node:dns/promises'
import { once } from 'node:events'
import { request, type IncomingMessage } from 'node:http'
import { connect, isIP, type Socket } from 'node:net'
import { loginEnvironment } from '../../login-environment.ts'
import { isLoopback } from './network.ts'
import { tunnelBySocks } from './socks.ts'
import { systemProxy } from './system-proxy.ts'

const LINK_LOCAL = /^((::ffff:)?169\.254\.|fe[89ab].:)/

const SCHEMES: Record<string, string> = { PROXY: 'http', SOCKS5: 'socks5' }

const authorityOf = (host: string, port: number) =>
  `${isIP(host) === 6 ? `[${host}]` : host}:${port}`

/** The proxy that the person's own tools would use for this host, or else their browser. */
async function personalProxy(host: string, port: number): Promise<URL | undefined> {
  const env = await loginEnvironment()
  const isExempt = (env.no_proxy ?? env.NO_PROXY ?? '')
    .split(/[\s,]+/)
    .some((name) => name === '*' || `.${host}`.endsWith(`.${name.replace(/^\*?\./, '')}`))
  if (isExempt || isLoopback(host)) return undefined
  const named = URL.parse(
    env.https_proxy ?? env.HTTPS_PROXY ?? env.http_proxy ?? env.HTTP_PROXY ?? '',
  )
  if (named && /^(http|socks5h?):$/.test(named.protocol)) return named

  const url = `${port === 80 ? 'http' : 'https'}://${authorityOf(host, port)}/`
  for (const choice of (await systemProxy.resolve(url)).split(';')) {
    const [kind = '', address] = choice.trim().split(/\s+/)
    if (kind === 'DIRECT') break
    if (SCHEMES[kind]) return new URL(`${SCHEMES[kind]}://${address}`)
  }
  return undefined
}

async function tunnel(proxy: URL, host: string, port: number): Promise<Socket> {
  const path = authorityOf(host, port)
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`))
  const headers = {
    host: path,
    ...(proxy.username && { 'proxy-authorization': `Basic ${login.toString('base64')}` }),
  }
  const asking = request(proxy.origin, { method: 'CONNECT', path, headers, agent: false }).end()
  const [response, socket, head] = (await once(asking, 'connect')) as [
    IncomingMessage,
    Socket,
    Buffer,
  ]
  if (response.statusCode !== 200) {
    socket.destroy()
    throw new Error(`the user's own proxy answered ${response.statusCode}`)
  }
  socket.unshift(head)
  return socket
}

/**
 * Connects to a host that has been allowed. Allowing a name does not allow this machine or a
 * cloud's metadata service, so an address of that kind behind the name is asked about as well.
 */
export async function connectToHost(
  host: string,
  port: number,
  mayReach: (address: string) => Promise<boolean>,
): Promise<Socket | null> {
  const proxy = await personalProxy(host, port)
  if (proxy) return (proxy.protocol === 'http:' ? tunnel : tunnelBySocks)(proxy, host, port)

  const addresses = await lookup(host, { all: true })
  const local = addresses.find(({ address }) => isLoopback(address) || LINK_LOCAL.test(address))
  if (local && !isLoopback(host) && !isIP(host) && !(await mayReach(local.address))) return null
  const socket = connect({
    host,
    port,
    allowHalfOpen: true,
    noDelay: true,
    autoSelectFamily: true,
    // The addresses that were checked, and not what a second look-up might say.
    lookup: (_name, _options, answer) => answer(null, addresses),
  })
  await once(socket, 'connect')
  return socket
}
