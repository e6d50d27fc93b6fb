import { setTimeout as delay } from 'node:timers/promises'
import type { PageState, Size } from '../../../shared/browser.ts'
import { UserError } from '../../../shared/phrase.ts'
import { unlessAborted } from '../../files/abort.ts'
import { type AxNode, type AxTree, type Outline, outlineOf } from './outline.ts'
import { PageEvents } from './page-events.ts'
import { AT_START, textIfOver, untilQuiet } from './page-scripts.ts'
import type { OpenPageWindow, PageAccess, PageWindow } from './page-window.ts'

const HUNG_AFTER_MS = 8000
const NAVIGATION_MS = 30_000
/** How long a result waits for requests, and for a page that keeps changing. */
const REQUESTS_MS = 5000
const CHANGES_MS = 1500
const WATCH_EVERY_MS = 250
const LOOK_EVERY_MS = 8
const MAX_FRAMES = 8
/** The tree of a larger page would hold the main thread for seconds. */
const MAX_ELEMENTS = 25_000
const TOO_LARGE = `(The page has over ${MAX_ELEMENTS} elements, so this is its text, without references.)`
/** Each event costs the main thread, so a page that makes them in an endless loop counts as hung. */
const MAX_EVENTS_A_SECOND = 10_000

interface Evaluated<T> {
  result: { value: T; objectId?: string }
  exceptionDetails?: { text: string; exception?: { description?: string } }
}

interface Options {
  openWindow: OpenPageWindow
  access: PageAccess
  size: Size
  nextRef(): string
  onChange(): void
}

function valueOf<T>({ result, exceptionDetails: thrown }: Evaluated<T>): T {
  if (thrown) throw new Error(`The page threw: ${thrown.exception?.description ?? thrown.text}`)
  return result.value
}

/** One live page. No wait for it is endless: if it hangs or crashes it is closed, and all waits end. */
export class Page {
  window!: PageWindow
  ending: PageState['ending']
  readonly events: PageEvents
  readonly #options: Options
  readonly #closed = new AbortController()
  #refs = { document: 0, byNode: new Map<number, string>() }
  #rate = { second: 0, events: 0 }

  static async open(options: Options): Promise<Page> {
    const page = new Page(options)
    const { access, size } = options
    page.window = await options.openWindow({
      size,
      proxy: access.proxy,
      onEvent: (method, params) => page.#isWithinRate() && page.events.take(method, params),
      onRequest: (request) => page.#isWithinRate() && page.events.takeRequest(request),
      onChange: () => options.onChange(),
      onRefusal: (note) => page.events.note(note),
      onCrash: () => page.close('crashed'),
    })
    await Promise.all([
      page.send('Page.enable'),
      page.send('Runtime.enable'),
      page.send('Log.enable'),
      page.send('Network.enable', { maxTotalBufferSize: 1, maxResourceBufferSize: 1 }),
      page.send('Network.setCacheDisabled', { cacheDisabled: true }),
      page.send('Page.addScriptToEvaluateOnNewDocument', { source: AT_START }),
      page.send('Page.setInterceptFileChooserDialog', { enabled: true }),
      page.send('Emulation.setFocusEmulationEnabled', { enabled: true }),
    ]).catch((error) => {
      page.close()
      throw error
    })
    return page
  }

  private constructor(options: Options) {
    this.#options = options
    this.events = new PageEvents(() => options.onChange())
  }

  get isOpen(): boolean {
    return !this.#closed.signal.aborted
  }

  /** A page cannot answer while it waits for the person or for its next document. That is no hang. */
  async send<T = unknown>(method: string, params?: object, limitMs = HUNG_AFTER_MS): Promise<T> {
    this.#closed.signal.throwIfAborted()
    const waited = { page: 0, server: 0 }
    const watchdog = setInterval(() => {
      if (this.#options.access.isAsking) return
      const isForServer = this.events.isNavigating && waited.server <= NAVIGATION_MS
      waited[isForServer ? 'server' : 'page'] += WATCH_EVERY_MS
      if (isForServer && waited.server > NAVIGATION_MS) this.#giveUpLoading()
      if (waited.page > limitMs) this.close('hung')
    }, WATCH_EVERY_MS)
    try {
      return (await unlessAborted(this.window.send(method, params), this.#closed.signal)) as T
    } finally {
      clearInterval(watchdog)
    }
  }

  async evaluate<T>(expression: string, limitMs?: number): Promise<T> {
    const params = { expression, returnByValue: true, awaitPromise: true }
    return valueOf(await this.send<Evaluated<T>>('Runtime.evaluate', params, limitMs))
  }

  /** Calls a function on a node, which is given by its id or by an expression. */
  async call(
    node: number | string,
    functionDeclaration: string,
    ...values: unknown[]
  ): Promise<string> {
    const { objectId } =
      typeof node === 'number'
        ? (
            await this.send<{ object: { objectId: string } }>('DOM.resolveNode', {
              backendNodeId: node,
            })
          ).object
        : (await this.send<Evaluated<never>>('Runtime.evaluate', { expression: node })).result
    const params = { objectId, functionDeclaration, arguments: values.map((value) => ({ value })) }
    return valueOf(await this.send<Evaluated<string>>('Runtime.callFunctionOn', params))
  }

  /** Waits for the page's load, for the requests made since `since`, and for its changes to end. */
  async settle(since: number, signal: AbortSignal): Promise<void> {
    const { access } = this.#options
    let start = performance.now()
    const elapsed = () => performance.now() - start
    const isBusy = () =>
      access.isAsking ||
      (this.events.isNavigating && elapsed() < NAVIGATION_MS) ||
      (elapsed() < REQUESTS_MS &&
        (this.window.state.isLoading || this.events.openSince(since).length > 0))
    for (let isQuiet = false; this.isOpen && (!isQuiet || isBusy());) {
      if (access.isAsking) start = performance.now()
      isQuiet = !isBusy()
      if (!isQuiet) {
        await delay(LOOK_EVERY_MS, undefined, { signal })
        continue
      }
      if (this.events.isNavigating) this.#giveUpLoading()
      const { documents } = this.events
      // It fails if the page moves on meanwhile, and then the next document is waited for.
      await this.evaluate(untilQuiet(CHANGES_MS)).catch(() => {})
      isQuiet = documents === this.events.documents || elapsed() > REQUESTS_MS
    }
    this.#closed.signal.throwIfAborted()
    for (const name of this.events.openSince(since).slice(0, 3))
      this.events.note(`Still waiting: ${name}`)
  }

  /** A reference stays with its element, and is never given to another. */
  async outline(): Promise<Outline> {
    const text = await this.evaluate<string | false>(textIfOver(MAX_ELEMENTS)).catch(
      () => false as const,
    )
    if (text !== false) return { lines: [TOO_LARGE, ...text.split(/\n+/)], targets: [] }
    const tree = await this.#tree({ frames: MAX_FRAMES })
    const { documents } = this.events
    if (this.#refs.document !== documents) this.#refs = { document: documents, byNode: new Map() }
    const { byNode } = this.#refs
    return outlineOf(tree, (node) => {
      if (!byNode.has(node)) byNode.set(node, this.#options.nextRef())
      return byNode.get(node)!
    })
  }

  close(ending?: PageState['ending']): void {
    if (!this.isOpen) return
    this.ending = ending
    this.#closed.abort(new UserError(`browser:ending.${ending ?? 'closed'}`))
    this.#options.access.withdrawQuestions()
    this.window?.close()
    this.#options.onChange()
  }

  async #tree(budget: { frames: number }, frameId?: string): Promise<AxTree> {
    const { nodes } = await this.send<{ nodes: AxNode[] }>('Accessibility.getFullAXTree', {
      frameId,
    })
    const frames = new Map<number, AxTree>()
    for (const { role, backendDOMNodeId: backendNodeId } of nodes) {
      if (role?.value !== 'Iframe' || !backendNodeId || budget.frames-- <= 0) continue
      // A frame of another site lives in another process, and stays unread.
      const inner = await this.send<{ node: { frameId?: string } }>('DOM.describeNode', {
        backendNodeId,
      })
        .then(({ node }) => (node.frameId ? this.#tree(budget, node.frameId) : undefined))
        .catch(() => undefined)
      if (inner) frames.set(backendNodeId, inner)
    }
    return { nodes, frames }
  }

  #giveUpLoading(): void {
    this.events.note(
      `The server did not answer in ${NAVIGATION_MS / 1000} seconds, so loading was stopped.`,
    )
    this.window.stop()
  }

  #isWithinRate(): boolean {
    const second = Math.floor(performance.now() / 1000)
    if (this.#rate.second !== second) this.#rate = { second, events: 0 }
    if (++this.#rate.events === MAX_EVENTS_A_SECOND) setImmediate(() => this.close('hung'))
    return this.#rate.events < MAX_EVENTS_A_SECOND
  }
}
