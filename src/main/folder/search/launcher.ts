import { type ChildProcess, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { closeSync, openSync, unlinkSync } from 'node:fs'
import type { Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { CLOSE_INHERITED, quoteForBash } from '../../files/bash-words.ts'
import { orUndefined } from '../../files/stat.ts'

/** Long enough for a search's result to leave, and shorter than any model's reply. */
const AGAIN_AFTER_MS = 100
const IDLE_MS = 120_000
/** What bash ends with when it cannot run a program. */
export const CANNOT_RUN = 126

export interface Started {
  child: ChildProcess
  /** The file that takes its error stream. The caller closes it. */
  log: number
}

/** A file without a name. ripgrep logs a word at a time, and through a pipe each would wake us. */
function openLog(): number {
  const path = join(tmpdir(), `countersign-${randomUUID()}`)
  const descriptor = openSync(path, 'wx+', 0o600)
  unlinkSync(path)
  return descriptor
}

function start(program: string, args: string[], cwd: string, input: 'ignore' | 'pipe'): Started {
  const log = openLog()
  try {
    const child = spawn(program, args, {
      cwd,
      env: {},
      stdio: [input, 'pipe', log],
      windowsHide: true,
    })
    return { child, log }
  } catch (error) {
    closeSync(log)
    throw error
  }
}

const handlesOf = ({ child }: Started) => [child, ...(child.stdio as (Socket | null)[])]

/**
 * Starts the searches. On Linux that means copying the map of all the app's memory, which takes
 * longer than most searches. So a shell is started while the model answers, and turns into the next one.
 */
class Launcher {
  #waiting: Started | undefined
  #timer: NodeJS.Timeout | undefined

  /** If this fails, the next search starts without it. */
  warm(): void {
    if (process.platform !== 'linux') return
    this.#after(IDLE_MS, () => this.#dismiss())
    if (this.#waiting) return
    const waiting = orUndefined(() => start('/bin/bash', ['--norc', '-s'], '/', 'pipe'))
    if (!waiting) return
    this.#waiting = waiting
    const dismiss = () => this.#waiting === waiting && this.#dismiss()
    waiting.child.on('error', dismiss).on('exit', dismiss)
    waiting.child.stdin?.on('error', dismiss).write(`${CLOSE_INHERITED}\n`)
    // It ends with its input, and so with the app.
    for (const handle of handlesOf(waiting)) handle?.unref()
  }

  start(program: string, args: string[], cwd: string): Started {
    const started = this.#start(program, args, cwd)
    // Any sooner, and the next shell's start would take a processor from this search.
    started.child.on('close', () => this.#after(AGAIN_AFTER_MS, () => this.warm()))
    return started
  }

  #start(program: string, args: string[], cwd: string): Started {
    const waiting = this.#waiting
    // bash would drop a NUL, where `spawn` refuses it.
    if (!waiting?.child.pid || args.some((arg) => arg.includes('\0'))) {
      return start(program, args, cwd, 'ignore')
    }
    this.#waiting = undefined
    for (const handle of handlesOf(waiting)) handle?.ref()
    const words = [program, ...args].map(quoteForBash).join(' ')
    waiting.child.stdin!.end(
      `cd -P ${quoteForBash(cwd)} && exec ${words} </dev/null; exit ${CANNOT_RUN}\n`,
    )
    return waiting
  }

  #after(ms: number, work: () => void): void {
    clearTimeout(this.#timer)
    this.#timer = setTimeout(work, ms).unref()
  }

  #dismiss(): void {
    if (!this.#waiting) return
    this.#waiting.child.stdin?.destroy()
    closeSync(this.#waiting.log)
    this.#waiting = undefined
  }
}

export const launcher = new Launcher()
