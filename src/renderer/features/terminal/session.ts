import { FitAddon } from '@xterm/addon-fit'
import { Terminal } from '@xterm/xterm'
import '@xterm/xterm/css/xterm.css'
import { request, subscribe } from '../../bridge.ts'
import { i18next } from '../../i18n.ts'
import { useDesktop } from '../../state/desktop.ts'
import { showError } from '../../ui/Toasts.tsx'
import { terminalColors } from './colors.ts'
import { removeTab } from './tabs.ts'

const SCROLLBACK_LINES = 10_000
const AA_CONTRAST = 4.5

const sessions = new Map<string, TerminalSession>()

subscribe('terminal:output', ({ terminalId, text }) => sessions.get(terminalId)?.draw(text))
subscribe('terminal:exited', ({ terminalId }) => sessions.get(terminalId)?.close())
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
  for (const { xterm } of sessions.values()) xterm.options.theme = terminalColors()
})

/** One terminal's screen. It outlives the pane, which only lends it a place. */
class TerminalSession {
  readonly xterm = new Terminal({
    fontFamily: getComputedStyle(document.documentElement).getPropertyValue('--font-mono'),
    fontSize: 13,
    lineHeight: 1.15,
    minimumContrastRatio: AA_CONTRAST,
    scrollback: SCROLLBACK_LINES,
    theme: terminalColors(),
    linkHandler: { activate: (_, url) => useDesktop.getState().openLink(url) },
  })
  readonly #id: string
  readonly #folder: string
  readonly #fit = new FitAddon()
  readonly #element = document.createElement('div')

  constructor(id: string, folder: string) {
    this.#id = id
    this.#folder = folder
    this.xterm.loadAddon(this.#fit)
    this.xterm.attachCustomKeyEventHandler((event) => this.#isForShell(event))
  }

  /** Returns the function that takes it out of `place` again. */
  attach(place: HTMLElement): () => void {
    place.append(this.#element)
    if (!this.xterm.element) this.#start()
    this.xterm.focus()
    const observer = new ResizeObserver(() => this.#fit.fit())
    observer.observe(place)
    return () => {
      observer.disconnect()
      this.#element.remove()
    }
  }

  draw(text: string): void {
    const drawn = { terminalId: this.#id, length: text.length }
    this.xterm.write(text, () => void request('terminal:drawn', drawn))
  }

  close(): void {
    sessions.delete(this.#id)
    removeTab(this.#folder, this.#id)
    this.xterm.dispose()
    void request('terminal:close', { terminalId: this.#id })
  }

  #start(): void {
    const { xterm } = this
    const terminalId = this.#id
    const size = () => ({ terminalId, columns: xterm.cols, rows: xterm.rows })
    Terminal.strings.promptLabel = i18next.t('desktop:terminal.input')
    xterm.open(this.#element)
    this.#fit.fit()

    const opened = request('terminal:open', { ...size(), folder: this.#folder }).catch((error) => {
      showError(error)
      this.close()
    })
    // What is typed while the shell starts waits for it.
    xterm.onData((text) => void opened.then(() => request('terminal:input', { terminalId, text })))
    xterm.onResize(() => void opened.then(() => request('terminal:resize', size())))
  }

  /** Ctrl+Shift+C copies, and Ctrl+Shift+V is left to the browser, which pastes. */
  #isForShell(event: KeyboardEvent): boolean {
    if (!event.ctrlKey || !event.shiftKey) return true
    if (event.code === 'KeyC' && event.type === 'keydown') {
      void navigator.clipboard.writeText(this.xterm.getSelection())
    }
    return event.code !== 'KeyC' && event.code !== 'KeyV'
  }
}

export function terminalSession(id: string, folder: string): TerminalSession {
  const session = sessions.get(id) ?? new TerminalSession(id, folder)
  sessions.set(id, session)
  return session
}
