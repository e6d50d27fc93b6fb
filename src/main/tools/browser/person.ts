// What the person does to the page from the pane.
import {
  type PageElement,
  pageElement,
  type PageInput,
  type PagePoint,
} from '../../../shared/browser.ts'
import type { Image } from '../../../shared/models.ts'
import { UserError } from '../../../shared/phrase.ts'
import { press } from './actions.ts'
import { addressOf } from './address.ts'
import { parseKey } from './keys.ts'
import { elementAt } from './page-scripts.ts'
import type { Page } from './page.ts'
import type { Tab } from './tab.ts'

/** Enough of an element's surroundings to see where it sits. */
const MARGIN = 24

export async function visit(tab: Tab, address: string, root: string): Promise<void> {
  const { url } = addressOf(address, root, tab.state.url)
  const failure = await tab.go(url)
  if (failure && failure !== 'net::ERR_ABORTED')
    throw new UserError('browser:error.notOpened', { url, failure })
}

/** If the page ends meanwhile, its state says so. */
export async function enter(page: Page | undefined, input: PageInput): Promise<void> {
  if (!page?.isOpen) return
  if ('type' in input) {
    page.window.point(input)
    // A click is not answered, so this is what notices one that hangs the page.
    if (input.type === 'mouseUp') await page.evaluate('0').catch(() => {})
  } else if ('text' in input) await page.send('Input.insertText', input).catch(() => {})
  else {
    const key = parseKey(input.key)
    if (key) await press(page, key).catch(() => {})
  }
}

export async function inspect(
  page: Page | undefined,
  { x, y }: PagePoint,
): Promise<PageElement | null> {
  const found = await page?.evaluate(elementAt(x, y)).catch(() => null)
  return pageElement.safeParse(found).data ?? null
}

export async function pick(
  page: Page | undefined,
  at: PagePoint,
): Promise<(PageElement & { image: Image }) | null> {
  const element = await inspect(page, at)
  if (!page || !element) return null
  type Viewport = Record<'pageX' | 'pageY' | 'clientWidth' | 'clientHeight', number>
  const { cssVisualViewport: view } = await page.send<{ cssVisualViewport: Viewport }>(
    'Page.getLayoutMetrics',
  )
  const { box } = element
  const [left, top] = [Math.max(0, box.x - MARGIN), Math.max(0, box.y - MARGIN)]
  const width = Math.min(view.clientWidth, box.x + box.width + MARGIN) - left
  const height = Math.min(view.clientHeight, box.y + box.height + MARGIN) - top
  if (width < 1 || height < 1) return null
  const clip = { x: view.pageX + left, y: view.pageY + top, width, height, scale: 1 }
  const { data } = await page.send<{ data: string }>('Page.captureScreenshot', {
    format: 'png',
    clip,
  })
  return { ...element, image: { mediaType: 'image/png', base64: data } }
}
