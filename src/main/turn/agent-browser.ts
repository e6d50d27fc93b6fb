import type { PageState } from '../../shared/browser.ts'
import type { OpenPageWindow } from '../tools/browser/page-window.ts'
import type { Tab } from '../tools/browser/tab.ts'
import type { Agent } from './agent.ts'
import { scan } from './scan.ts'

/** What the desktop lends to the engine. */
export interface Browser {
  openWindow: OpenPageWindow
  onChange(conversationId: string, state: PageState): void
}

/** A conversation's browser. Nothing of it is loaded before its first use. */
export class AgentBrowser {
  /** Set once it has been used. */
  current: Tab | undefined
  readonly #agent: Agent
  readonly #browser: Browser
  #opening: Promise<Tab> | undefined

  constructor(agent: Agent, browser: Browser) {
    this.#agent = agent
    this.#browser = browser
  }

  tab = (): Promise<Tab> => (this.#opening ??= this.#open())

  /** Whether the scan would keep any of this text from the provider. */
  holdsSecret = async (text: string, signal: AbortSignal): Promise<boolean> =>
    (await scan(this.#agent, text, 'browser', signal)) !== text

  /** When a call last changed the project's files, by the clock. */
  editedAt = (): number =>
    this.#agent.transcript.log.branch.findLast((entry) => entry.type === 'result' && entry.changes)
      ?.at ?? 0

  /** Throws the page away, with its cookies and all that was allowed for it. */
  async close(): Promise<void> {
    const opening = this.#opening
    this.#opening = undefined
    const tab = await opening?.catch(() => undefined)
    if (this.current === tab) this.current = undefined
    tab?.close()
  }

  async #open(): Promise<Tab> {
    const [{ Tab }, { GatedAccess }] = await Promise.all([
      import('../tools/browser/tab.ts'),
      import('./page-access.ts'),
    ])
    const { id } = this.#agent.transcript.files
    const access = await GatedAccess.open(this.#agent)
    return (this.current = new Tab(this.#browser.openWindow, access, (state) =>
      this.#browser.onChange(id, state),
    ))
  }
}
