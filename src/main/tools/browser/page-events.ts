import type { PageState } from '../../../shared/browser.ts'
import { DIALOG_MARK } from './page-scripts.ts'
import type { PageRequest } from './page-window.ts'

interface RemoteObject {
  value?: unknown
  description?: string
  preview?: { subtype?: string; properties: { name: string; value?: string }[] }
  subtype?: string
}

interface Place {
  url?: string
  lineNumber?: number
}

/** The parts of the DevTools protocol's events that are used here. */
interface Params {
  type?: string
  args?: RemoteObject[]
  stackTrace?: { callFrames: Place[] }
  exceptionDetails?: Place & { text: string; exception?: RemoteObject }
  entry?: Place & { source: string; level: string; text: string }
  frame?: { parentId?: string }
}

interface Request {
  name: string
  startedAt: number
  isNavigation: boolean
}

const MAX_PROBLEMS = 20
const MAX_PROBLEM_LENGTH = 1500
const STACK_LINES = 4

function shown({ value, description, preview, subtype }: RemoteObject): string {
  if (typeof value === 'string') return value
  if (!preview || subtype) return description ?? JSON.stringify(value) ?? 'undefined'
  // A preview shortens long strings, and the scan would not know a secret by its halves.
  const fields = preview.properties.map(
    ({ name, value = '' }) => `${name}: ${value.includes('…') ? '…' : value}`,
  )
  return `{${fields.join(', ')}}`
}

/** Puts the arguments in the place of `%s` and its like, as a console does. */
function formatted([first, ...rest]: string[]): string {
  const head = first?.replace(/%[sdifoOc]/g, (mark) => {
    const value = rest.shift() ?? mark
    return mark === '%c' ? '' : value
  })
  return [head, ...rest].join(' ')
}

const placeOf = ({ url, lineNumber = 0 }: Place = {}): string =>
  url ? ` (${url}:${lineNumber + 1})` : ''

/** Keeps the first frames of a stack. It cuts between words, so never through a secret. */
function brief(text: string): string {
  let frames = 0
  const lines = text.slice(0, 20 * MAX_PROBLEM_LENGTH).split('\n')
  const kept = lines.filter((line) => !/^\s+at /.test(line) || frames++ < STACK_LINES).join('\n')
  if (kept.length <= MAX_PROBLEM_LENGTH) return kept
  return `${kept.slice(0, MAX_PROBLEM_LENGTH).replace(/[!-~]*$/, '')}…`
}

/** Follows what a page does: its open requests, and what has gone wrong since the last result. */
export class PageEvents {
  /** Counts the documents that the page has shown. */
  documents = 0
  /** When the present one came, by the clock. */
  loadedAt = 0
  /** Whether its server, or the gate, answered with an error. */
  isErrorPage = false
  dialog: PageState['dialog']
  readonly #requests = new Map<number, Request>()
  readonly #problems = new Map<string, number>()
  readonly #onDialog: () => void
  #leftOut = 0

  constructor(onDialog: () => void) {
    this.#onDialog = onDialog
  }

  get isNavigating(): boolean {
    return this.#requests.values().some(({ isNavigation }) => isNavigation)
  }

  openSince(time: number): string[] {
    return [...this.#requests.values()].flatMap(({ name, startedAt }) =>
      startedAt >= time ? name : [],
    )
  }

  note(problem: string): void {
    const text = brief(problem)
    const count = this.#problems.get(text)
    if (count || this.#problems.size < MAX_PROBLEMS) this.#problems.set(text, (count ?? 0) + 1)
    else this.#leftOut++
  }

  takeProblems(): string[] {
    const lines = Array.from(this.#problems, ([text, count]) =>
      count > 1 ? `${text} (${count} times)` : text,
    )
    if (this.#leftOut > 0) lines.push(`${this.#leftOut} more problems are left out.`)
    this.#problems.clear()
    this.#leftOut = 0
    return lines
  }

  take(method: string, event: unknown): void {
    const params = event as Params
    const { exceptionDetails: thrown, entry, frame } = params
    if (method === 'Runtime.consoleAPICalled') this.#takeConsole(params)
    else if (method === 'Runtime.exceptionThrown' && thrown) {
      const what = thrown.exception ? ` ${shown(thrown.exception)}` : ''
      this.note(thrown.text + what + (/\n\s+at /.test(what) ? '' : placeOf(thrown)))
    } else if (method === 'Log.entryAdded' && entry?.level === 'error') {
      const isKnown = entry.text.startsWith('Failed to load resource')
      if (!isKnown) this.note(`Error: ${entry.text}${placeOf(entry)}`)
    } else if (method === 'Page.fileChooserOpened') {
      this.note('The page asked for a file. This browser gives it none.')
    } else if (method === 'Page.frameNavigated' && frame && !frame.parentId) {
      this.documents++
      this.loadedAt = Date.now()
      this.dialog = undefined
    }
  }

  #takeConsole({ type, args = [], stackTrace }: Params): void {
    const texts = args.map(shown)
    if (texts[0] === DIALOG_MARK) {
      const message = brief(texts[2] ?? '')
      const kind = texts[1] === 'confirm' ? 'confirm' : 'alert'
      this.dialog = texts[1] === 'confirmed' ? undefined : { kind, message }
      this.#onDialog()
      if (!this.dialog) return
      if (kind === 'alert') return this.note(`The page showed an alert: ${message}`)
      return this.note(
        `The page asked "${message}" and was answered Cancel. Do the same again to answer OK.`,
      )
    }
    if (type !== 'error' && type !== 'assert' && type !== 'warning') return
    if (texts[0]?.includes('Electron Security Warning')) return
    const name = type === 'warning' ? 'warn' : type
    this.note(
      `console.${name}: ${formatted(texts)}${placeOf(stackTrace?.callFrames.find(({ url }) => url))}`,
    )
  }

  takeRequest({ id, name, stage, failure }: PageRequest): void {
    if (failure) this.note(`Failed: ${name} (${failure})`)
    if (stage === 'navigating') this.isErrorPage = false
    if (failure && this.#requests.get(id)?.isNavigation) this.isErrorPage = true
    const startedAt = this.#requests.get(id)?.startedAt ?? performance.now()
    if (stage === 'over' || failure) this.#requests.delete(id)
    else this.#requests.set(id, { name, startedAt, isNavigation: stage === 'navigating' })
  }
}
