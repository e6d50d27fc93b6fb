import type { Socket } from 'node:net'
import type { Answer, Packet } from 'dns-packet'

export const NAME_SERVER = '127.53.0.1'
/** Over TCP, which the relays carry. */
export const RESOLV_CONF = `nameserver ${NAME_SERVER}\noptions use-vc\n`

/** A look-up does not tell the port, and any higher one could be wanted by a command's own server. */
export const NAMED_PORTS = [22, 80, 443]
const MAX_NAMES = 64
const HOST_NAME = /^([\w-]+\.)+(?!invalid$)[\w-]+$/
const NO_SUCH_NAME = 3

/**
 * The private network's name server, for clients that ignore the proxy variables. It asks nobody:
 * each name gets a loopback address of its own, and so a connection there tells which host is meant.
 */
export class NameServer {
  readonly #addresses = new Map<string, Promise<string>>()
  readonly #open: (name: string, address: string) => Promise<unknown>
  readonly #lookedUpAt = new Map<string, number>()

  /** `open` starts listening at the address that a name is given. */
  constructor(open: (name: string, address: string) => Promise<unknown>) {
    this.#open = open
  }

  namesSince(time: number): string[] {
    return [...this.#lookedUpAt].flatMap(([name, at]) => (at >= time ? name : []))
  }

  async serve(socket: Socket): Promise<void> {
    const { default: dns } = await import('dns-packet')
    let unread = Buffer.alloc(0)
    for await (const bytes of socket as AsyncIterable<Buffer>) {
      unread = Buffer.concat([unread, bytes])
      while (unread.length >= 2 && unread.length >= 2 + unread.readUInt16BE()) {
        const end = 2 + unread.readUInt16BE()
        const { id, questions = [] } = dns.decode(unread.subarray(2, end))
        unread = unread.subarray(end)
        const answers = await this.#answer(questions)
        const flags = dns.RECURSION_DESIRED | dns.RECURSION_AVAILABLE | (answers ? 0 : NO_SUCH_NAME)
        socket.write(dns.streamEncode({ type: 'response', id, flags, questions, answers }))
      }
    }
  }

  async #answer([question]: NonNullable<Packet['questions']>): Promise<Answer[] | undefined> {
    const name = question?.name.toLowerCase() ?? ''
    if (!question || !HOST_NAME.test(name)) return undefined
    if (question.type !== 'A') return []
    const address = name.endsWith('.localhost') ? '127.0.0.1' : await this.#addressOf(name)
    return address ? [{ type: 'A', name: question.name, ttl: 0, data: address }] : undefined
  }

  #addressOf(name: string): Promise<string> | undefined {
    if (!this.#addresses.has(name)) {
      if (this.#addresses.size >= MAX_NAMES) return undefined
      const address = `127.53.1.${this.#addresses.size + 1}`
      this.#addresses.set(
        name,
        this.#open(name, address).then(() => address),
      )
    }
    this.#lookedUpAt.set(name, performance.now())
    return this.#addresses.get(name)
  }
}
