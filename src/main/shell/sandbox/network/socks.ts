import { once } from 'node:events'
import { connect, type Socket } from 'node:net'

const VERSION = 5
const BY_NAME = 3
const ADDRESS_LENGTHS: Record<number, number> = { 1: 4, 4: 16 }

async function take(socket: Socket, length: number): Promise<Buffer> {
  for (;;) {
    const bytes = socket.read(length) as Buffer | null
    if (bytes?.length === length) return bytes
    if (bytes || socket.readableEnded) throw new Error("the user's own proxy hung up")
    const done = new AbortController()
    await Promise.race(['readable', 'end'].map((event) => once(socket, event, done))).finally(() =>
      done.abort(),
    )
  }
}

/** SOCKS 5 without a login, as local proxy programs speak it. The proxy looks the name up. */
export async function tunnelBySocks(proxy: URL, host: string, port: number): Promise<Socket> {
  const socket = connect({
    host: proxy.hostname.replace(/^\[|\]$/g, ''),
    port: Number(proxy.port || 1080),
    allowHalfOpen: true,
  })
  try {
    socket.write(Buffer.of(VERSION, 1, 0))
    if ((await take(socket, 2))[1] !== 0) throw new Error("the user's own proxy wants a login")
    const name = Buffer.from(host)
    if (name.length > 255) throw new Error('the name is too long')
    socket.write(Buffer.of(VERSION, 1, 0, BY_NAME, name.length, ...name, port >> 8, port & 255))
    const [, status, , kind] = await take(socket, 4)
    if (status !== 0) throw new Error(`the user's own proxy answered ${status}`)
    await take(socket, (ADDRESS_LENGTHS[kind!] ?? (await take(socket, 1))[0]!) + 2)
    return socket
  } catch (error) {
    socket.destroy()
    throw error
  }
}
