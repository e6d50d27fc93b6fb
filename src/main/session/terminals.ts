import { userInfo } from 'node:os'
import { join } from 'node:path'
import type { IPty } from 'node-pty'
import type { Emit } from '../../shared/api/contract.ts'
import { commandEnvironment } from '../shell/environment.ts'
import { loadPty } from '../shell/pty.ts'

/** A terminal is paused while the page has this many characters yet to draw. */
const MAX_UNDRAWN = 256 * 1024

interface Size {
  columns: number
  rows: number
}

function ownShell(env: Record<string, string>): [string, string[]] {
  if (process.platform === 'win32') {
    // By its whole path, since a person's PATH may lack it.
    const folder = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32/WindowsPowerShell/v1.0')
    return [join(folder, 'powershell.exe'), ['-NoLogo']]
  }
  // Terminals on macOS start login shells; those on Linux do not.
  return [env.SHELL || userInfo().shell || '/bin/sh', process.platform === 'darwin' ? ['-l'] : []]
}

/** The person's own terminals. The agent can neither see nor reach them. */
export class Terminals {
  readonly #emit: Emit
  /** Without a pty while it starts. */
  readonly #open = new Map<string, { pty?: IPty; undrawn: number }>()

  constructor(emit: Emit) {
    this.#emit = emit
  }

  async open(terminalId: string, folder: string, { columns, rows }: Size): Promise<void> {
    this.close(terminalId)
    const terminal: { pty?: IPty; undrawn: number } = { undrawn: 0 }
    this.#open.set(terminalId, terminal)
    const env = await commandEnvironment()
    if (this.#open.get(terminalId) !== terminal) return

    const pty = loadPty().spawn(...ownShell(env), {
      name: 'xterm-256color',
      cols: columns,
      rows,
      cwd: folder,
      env: { ...env, COLORTERM: 'truecolor' },
      // On Windows, the other ConPTY is ended by running Electron as Node, which a fuse forbids.
      useConptyDll: true,
    })
    terminal.pty = pty
    pty.onData((text) => {
      terminal.undrawn += text.length
      if (terminal.undrawn > MAX_UNDRAWN) pty.pause()
      this.#emit('terminal:output', { terminalId, text })
    })
    pty.onExit(() => {
      if (this.#open.get(terminalId) !== terminal) return
      this.#open.delete(terminalId)
      this.#emit('terminal:exited', { terminalId })
    })
  }

  input(terminalId: string, text: string): void {
    this.#open.get(terminalId)?.pty?.write(text)
  }

  resize(terminalId: string, { columns, rows }: Size): void {
    this.#open.get(terminalId)?.pty?.resize(columns, rows)
  }

  drawn(terminalId: string, length: number): void {
    const terminal = this.#open.get(terminalId)
    if (!terminal) return
    terminal.undrawn -= length
    if (terminal.undrawn <= MAX_UNDRAWN / 2) terminal.pty?.resume()
  }

  /** Hangs up, as closing a terminal's window does; the shell passes that on to its jobs. */
  close(terminalId: string): void {
    this.#open.get(terminalId)?.pty?.kill()
    this.#open.delete(terminalId)
  }

  closeAll(): void {
    for (const terminalId of this.#open.keys()) this.close(terminalId)
  }
}
