// The gate's side of the browser: every connection that a page makes ends here.
import { once, setMaxListeners } from 'node:events'
import { type AddressInfo, createServer, type Socket } from 'node:net'
import { FILES_HOST } from '../../shared/browser.ts'
import { judge } from '../policy/policy.ts'
import { hostKeyOf, type Owner, plainHost } from '../shell/sandbox/network/network.ts'
import { NetworkProxy } from '../shell/sandbox/network/proxy.ts'
import { portOf } from '../tools/browser/address.ts'
import { LOGIN_HOST, type PageAccess, type PageProxy } from '../tools/browser/page-window.ts'
import type { Agent } from './agent.ts'
import { decideOnHost } from './decide.ts'
import { serveProjectFiles } from './page-files.ts'

/** A page that names hosts without end must not bury the person in questions. */
const MAX_OPEN_QUESTIONS = 12
const MAX_NOTES = 12

export class GatedAccess implements PageAccess {
  readonly proxy: PageProxy = { port: 0, username: '', password: '' }
  readonly #agent: Agent
  readonly #server = createServer({ allowHalfOpen: true, noDelay: true })
  readonly #sockets = new Set<Socket>()
  readonly #closed = new AbortController()
  readonly #answers = new Map<string, Promise<boolean>>()
  readonly #denied = new Set<string>()
  readonly #notes = new Set<string>()
  /** Where the conversation has had a server. A page keeps calling one that has ended. */
  readonly #ownPorts = new Set<number>()
  #questions = new AbortController()
  #openQuestions = 0
  #site = ''

  static async open(agent: Agent): Promise<GatedAccess> {
    const access = new GatedAccess(agent)
    await once(access.#server.listen(0, '127.0.0.1'), 'listening')
    access.proxy.port = (access.#server.address() as AddressInfo).port
    return access
  }

  private constructor(agent: Agent) {
    this.#agent = agent
    const dialFiles = serveProjectFiles(agent)
    const proxy = new NetworkProxy(() => ({
      ownerOf: async (port, host) => (host === FILES_HOST ? 'sandbox' : this.#ownerOf(port)),
      dial: async (port, host) =>
        host === FILES_HOST ? dialFiles() : agent.shell.network!.dial(port),
    }))
    const client = {
      mayReach: (host: string, port: number) => this.#mayReach(host, port).catch(() => false),
      noteUnreachable: (reason: string) => this.#note(reason),
      pids: () => [],
      signal: this.#closed.signal,
    }
    setMaxListeners(0, client.signal)
    const [username, password] = proxy.logIn(() => client).login.split(':')
    Object.assign(this.proxy, { username, password })
    this.#server.on('connection', (socket) => {
      this.#sockets.add(socket.on('close', () => this.#sockets.delete(socket)))
      proxy.accept(socket)
    })
  }

  get isAsking(): boolean {
    return this.#openQuestions > 0
  }

  beginVisit(url: string): void {
    const { protocol, host } = new URL(url)
    if (this.#site !== protocol + host) this.#answers.clear()
    this.#site = protocol + host
    for (const key of this.#denied) this.#answers.delete(key)
    this.#denied.clear()
    this.#ownPorts.clear()
  }

  takeNotes(): string[] {
    const notes = [...this.#notes]
    this.#notes.clear()
    return notes
  }

  withdrawQuestions(): void {
    this.#questions.abort()
    this.#questions = new AbortController()
  }

  close(): void {
    this.#closed.abort()
    this.#questions.abort()
    this.#server.close()
    for (const socket of this.#sockets) socket.destroy()
  }

  #note(text: string): void {
    if (this.#notes.size < MAX_NOTES) this.#notes.add(text)
  }

  /** Whether a running command of this conversation serves this port of the host. */
  #isPublished(port: number): boolean {
    const { shell } = this.#agent
    if (shell.network?.closedPorts.includes(port)) return false
    return shell.processes().some(({ urls }) => urls.some((url) => portOf(new URL(url)) === port))
  }

  async #ownerOf(port: number): Promise<Owner> {
    const { network } = this.#agent.shell
    // A private network's servers are also on the host, at the ports that it published.
    const isOnHost = !network || (network.publish && this.#isPublished(port))
    const owner = isOnHost ? 'host' : await network.ownerOf(port)
    if (this.#isPublished(port) || owner === 'sandbox') this.#ownPorts.add(port)
    else if (owner === 'nobody' || this.#ownPorts.has(port)) {
      this.#note(`No server listens on port ${port}. Start one with bash, in the background.`)
      return 'nobody'
    }
    return owner
  }

  async #mayReach(host: string, port: number): Promise<boolean> {
    if (host === LOGIN_HOST || this.#closed.signal.aborted) return false
    if (plainHost(host) === 'localhost' && this.#isPublished(port)) return true
    const name = hostKeyOf(plainHost(host), port)
    // An answer is kept under the rules' verdict, so a rule that changes counts at once.
    const { action } = await judge([{ kind: 'network', host, port }], this.#agent.policy())
    const key = `${action} ${name}`
    if (!this.#answers.has(key)) {
      if (action === 'ask' && this.#openQuestions >= MAX_OPEN_QUESTIONS) return false
      this.#answers.set(key, this.#decide(host, port, key))
    }
    const isAllowed = await this.#answers.get(key)!
    if (!isAllowed) this.#note(`The user did not allow the page to reach ${name}.`)
    return isAllowed
  }

  async #decide(host: string, port: number, key: string): Promise<boolean> {
    this.#openQuestions++
    const isAllowed = await decideOnHost(this.#agent, host, port, this.#questions.signal)
    this.#openQuestions--
    if (!isAllowed) this.#denied.add(key)
    return isAllowed
  }
}
