// Windows forgets whose child a process is once its parent has exited. A Job Object does not.
import { setTimeout as delay } from 'node:timers/promises'
import { kernel, programOf, windowsDescendantsOf, withProcess } from './windows-api.ts'

const PROCESS_LIST = 3
const EXTENDED_LIMITS = 9
/** Sizes and offsets in those two structures, on 64-bit Windows. */
const LIMITS_SIZE = 144
const LIMIT_FLAGS_AT = 16
const LIST_HEAD = 8
const KILL_ON_CLOSE = 0x2000
const MAY_ASSIGN = 0x0101

const MAX_LISTED = 1024
const LOOK_EVERY_MS = 20
const MAX_END_MS = 5000

/** A process and all that it starts. They end with the app too, since that closes the handle. */
export class JobObject {
  #handle: unknown = kernel().create(null, null)

  /** Make it before the process starts, so that nothing delays `add`. */
  constructor() {
    if (!this.#handle) throw new Error('Windows could not create a Job Object.')
    // Breaking away is not allowed: Git Bash does so wherever it may.
    this.#limit(KILL_ON_CLOSE)
  }

  add(pid: number | undefined): void {
    if (pid === undefined) return
    const assign = (each: number) =>
      withProcess(each, MAY_ASSIGN, (handle) => kernel().assign(this.#handle, handle))
    assign(pid)
    // Node cannot start a process suspended, so on a busy machine it may have children already.
    for (const child of windowsDescendantsOf(pid)) assign(child)
  }

  /** The host of a hidden console does not count: it leaves by itself after its last program. */
  get hasProcesses(): boolean {
    return this.#pids().some((pid) => !programOf(pid)?.toLowerCase().endsWith('\\conhost.exe'))
  }

  /** Waits until they are gone, because their files stay locked until then. */
  async end(): Promise<void> {
    if (this.#handle) kernel().terminate(this.#handle, 1)
    const deadline = performance.now() + MAX_END_MS
    while (this.#pids().length > 0 && performance.now() < deadline) await delay(LOOK_EVERY_MS)
    this.release()
  }

  /** Lets its processes live on. */
  release(): void {
    if (!this.#handle) return
    this.#limit(0)
    kernel().close(this.#handle)
    this.#handle = null
  }

  #limit(flags: number): void {
    const limits = Buffer.alloc(LIMITS_SIZE)
    limits.writeUInt32LE(flags, LIMIT_FLAGS_AT)
    kernel().set(this.#handle, EXTENDED_LIMITS, limits, limits.length)
  }

  #pids(): number[] {
    if (!this.#handle) return []
    const list = Buffer.alloc(LIST_HEAD + MAX_LISTED * 8)
    kernel().query(this.#handle, PROCESS_LIST, list, list.length, null)
    const length = list.readUInt32LE(4)
    return Array.from({ length }, (_, index) => list.readUInt32LE(LIST_HEAD + index * 8))
  }
}
