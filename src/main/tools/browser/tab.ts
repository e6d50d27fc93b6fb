import { PAGE_SIZES, type PageState, type PageWidth } from '../../../shared/browser.ts'
import { UserError } from '../../../shared/phrase.ts'
import type { OpenPageWindow, PageAccess } from './page-window.ts'
import { Page } from './page.ts'

const ALIVE_WITHIN_MS = 2000

/** What a conversation lends to the tool. */
export interface LentBrowser {
  tab(): Promise<Tab>
  holdsSecret(text: string, signal: AbortSignal): Promise<boolean>
  editedAt(): number
}

/** A conversation's place in the browser. It outlasts a page that crashes. The agent and the person share it. */
export class Tab {
  readonly access: PageAccess
  /** The outline that the model has last been given, against which a result shows changes. */
  told: { page: Page; document: number; lines: string[] } | undefined
  readonly #openWindow: OpenPageWindow
  readonly #onChange: (state: PageState) => void
  #page: Page | undefined
  #opening: Promise<Page> | undefined
  #width: PageWidth = 'desktop'
  #url = ''
  #refCount = 0
  #isClosed = false

  constructor(
    openWindow: OpenPageWindow,
    access: PageAccess,
    onChange: (state: PageState) => void,
  ) {
    this.#openWindow = openWindow
    this.access = access
    this.#onChange = onChange
  }

  get state(): PageState {
    const page = this.#page
    const live = page?.isOpen ? page.window.state : undefined
    if (live && /^https?:/.test(live.url)) this.#url = live.url
    const shown = live ?? { title: '', isLoading: false, canGoBack: false }
    return {
      ...shown,
      url: this.#url,
      width: this.#width,
      ending: page?.ending,
      dialog: page?.events.dialog,
    }
  }

  get livePage(): Page | undefined {
    return this.#page?.isOpen ? this.#page : undefined
  }

  /** Throws if there is none, and says why. */
  get page(): Page {
    if (this.livePage) return this.livePage
    throw new UserError(`browser:ending.${this.#page?.ending ?? 'closed'}`)
  }

  /** Resolves once the document has begun to arrive, with Chromium's error if it has not. */
  async go(url: string): Promise<string | undefined> {
    const isSame = url === this.state.url
    const page = await (this.#opening ??= this.#answeringPage().finally(
      () => (this.#opening = undefined),
    ))
    this.access.beginVisit(url)
    this.#url = url
    // Going to the same address with a fragment would only scroll.
    if (isSame && url.includes('#') && page.window.state.url === url) {
      await page.send('Page.reload')
      return undefined
    }
    return (await page.send<{ errorText?: string }>('Page.navigate', { url })).errorText
  }

  setWidth(width: PageWidth): void {
    if (width === this.#width) return
    this.#width = width
    this.livePage?.window.resize(PAGE_SIZES[width])
    this.#onChange(this.state)
  }

  close(): void {
    this.#isClosed = true
    this.#page?.close()
    this.access.close()
    this.#url = ''
    this.#width = 'desktop'
    this.#onChange(this.state)
  }

  /** The present page, or a new one in the place of one that has hung or crashed. */
  async #answeringPage(): Promise<Page> {
    this.access.withdrawQuestions()
    this.livePage?.window.stop()
    await this.livePage?.evaluate('0', ALIVE_WITHIN_MS).catch(() => {})
    this.#page =
      this.livePage ??
      (await Page.open({
        openWindow: this.#openWindow,
        access: this.access,
        size: PAGE_SIZES[this.#width],
        nextRef: () => `e${++this.#refCount}`,
        onChange: () => this.#onChange(this.state),
      }))
    if (this.#isClosed) this.#page.close()
    return this.page
  }
}
