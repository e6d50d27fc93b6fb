import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs'
import { connect, createServer, type Socket } from 'node:net'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import type { Readable } from 'node:stream'
import { json } from 'node:stream/consumers'
import { CLOSE_INHERITED, quoteForBash } from '../../bash-script.ts'
import { withPort } from './network.ts'

export type NetworkPrograms = Record<'bash' | 'bwrap' | 'socat' | 'nsenter', string>

/** A listener in the private network whose connections come to the app. */
export interface Relay {
  close(): Promise<void>
}

const START_TIMEOUT_MS = 20_000
/** How long socat keeps one direction open after the other has ended. Its default is half a second. */
const HALF_CLOSE = '-t600'
/** Eight times its default, and still less than a socket takes without blocking. */
const BLOCK_SIZE = '-b65536'
const NAMESPACES = ['--unshare-user', '--unshare-net', '--unshare-pid', '--die-with-parent']
const LOG_LINE = /\b(relay\d+)(?:\[(\d+)\] N listening on| ended$)/

/**
 * Holds a new network namespace open, and carries connections across its edge. A bash in there
 * takes orders on its input, and starts one socat for each address.
 */
export class Relays {
  readonly ended: Promise<void>
  /** The open connections from inside. */
  readonly outgoing = new Set<Socket>()
  /** How many there have been. */
  outgoingCount = 0
  readonly #process: ChildProcess
  readonly #socat: string
  /** A socket's path may be only 107 bytes long, so the folder is named by its descriptor. */
  readonly #shortPath: string
  readonly #waiting = new Map<string, (pid?: string) => void>()
  #count = 0
  #lastWords = ''

  constructor({ bwrap, bash, socat }: NetworkPrograms, folder: string) {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    const descriptor = openSync(folder, 'r')
    this.#shortPath = `/proc/self/fd/${descriptor}`
    this.#socat = `${quoteForBash(socat)} ${HALF_CLOSE} ${BLOCK_SIZE}`
    const dial = `read -r target; exec ${this.#socat} FD:0,shut-down "TCP:$target,nodelay"`
    writeFileSync(join(folder, 'dial'), dial)

    const view = ['--dev-bind', '/', '/', '--proc', '/proc', '--chdir', folder]
    const lowPorts = ['--cap-add', 'CAP_NET_BIND_SERVICE']
    this.#process = spawn(
      bwrap,
      [...NAMESPACES, ...lowPorts, ...view, '--info-fd', '3', '--', bash, '--norc'],
      { stdio: ['pipe', 'ignore', 'pipe', 'pipe'], env: {} },
    )
    this.#process.on('error', (error) => (this.#lastWords = error.message))
    this.#process.stdin?.on('error', () => {}).write(`${CLOSE_INHERITED}\n`)
    createInterface(this.#process.stderr as Readable).on('line', (line) => this.#readLog(line))
    this.ended = new Promise((resolve) => this.#process.on('close', resolve)).then(() => {
      for (const settle of this.#waiting.values()) settle()
      // Later, because closing a server removes its socket by this path.
      setImmediate(() => closeSync(descriptor))
    })
  }

  get isRunning(): boolean {
    return this.#process.exitCode === null && this.#process.signalCode === null
  }

  /** Opens the way in, and gives a process by which the namespace can be entered. */
  async start(bash: string): Promise<number> {
    const timer = setTimeout(() => void this.close(), START_TIMEOUT_MS).unref()
    const info = json(this.#process.stdio[3] as Readable).catch(() => undefined)
    const inbound = `UNIX-LISTEN:in.sock,fork,backlog=512 'EXEC:${bash} dial,nofork'`
    const isListening = await this.#run(this.#nextName(), inbound)
    clearTimeout(timer)
    if (isListening) return ((await info) as { 'child-pid': number })['child-pid']
    await this.close()
    throw new Error(`The sandbox could not start. ${this.#lastWords}`)
  }

  /** Connects to a server inside. */
  dial(address: string, port: number): Socket {
    const socket = connect({ path: `${this.#shortPath}/in.sock`, allowHalfOpen: true })
    socket.write(`${withPort(address, port)}\n`)
    return socket
  }

  /** Listens inside. Gives nothing if that address cannot be had, as when a command has it. */
  async listen(
    address: string,
    port: number,
    onConnection: (socket: Socket) => void,
  ): Promise<Relay | undefined> {
    if (!this.isRunning) return undefined
    const name = this.#nextName()
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      this.outgoingCount++
      this.outgoing.add(socket.on('close', () => this.outgoing.delete(socket)))
      onConnection(socket.on('error', () => socket.destroy()))
    })
    void this.ended.then(() => server.close())
    await once(server.listen(`${this.#shortPath}/${name}.sock`), 'listening')
    const tcp = address.includes(':')
      ? `TCP6-LISTEN:${port},bind=[${address}]`
      : `TCP4-LISTEN:${port},bind=${address}`
    const options = 'fork,reuseaddr,nodelay,backlog=512'
    const pid = await this.#run(name, `'${tcp},${options}' UNIX-CONNECT:${name}.sock`)
    if (!pid) return void server.close()
    return {
      close: async () => {
        server.close()
        await this.#order(name, `kill -9 ${pid}`)
      },
    }
  }

  async close(): Promise<void> {
    this.#process.kill('SIGKILL')
    await this.ended
  }

  #nextName = () => `relay${++this.#count}`

  #run(name: string, addresses: string): Promise<string | undefined> {
    const socat = `${this.#socat} -d -d -lp ${name} ${addresses} </dev/null`
    return this.#order(name, `{ ${socat}; echo ${name} ended >&2; } &`)
  }

  /** Settles when that relay next listens, with its process number, or has ended. */
  #order(name: string, line: string): Promise<string | undefined> {
    if (!this.isRunning) return Promise.resolve(undefined)
    this.#process.stdin?.write(`${line}\n`)
    return new Promise((resolve) => this.#waiting.set(name, resolve))
  }

  #readLog(line: string): void {
    const [, name, pid] = LOG_LINE.exec(line) ?? []
    if (!name) this.#lastWords = line
    else {
      this.#waiting.get(name)?.(pid)
      this.#waiting.delete(name)
    }
  }
}
