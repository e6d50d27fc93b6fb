// What the agent does to a page, with the same trusted events as a mouse and a keyboard make.
import type { Key } from './keys.ts'
import { labelOf, type Target } from './outline.ts'
import { FILL, FOCUS, OBSTACLE, SCROLL, SCROLLED_BY_DEFAULT } from './page-scripts.ts'
import type { Page } from './page.ts'

function check(target: Target, problem: string): void {
  if (problem) throw new Error(`${labelOf(target)} ${problem}, so nothing was done.`)
}

export async function click(page: Page, target: Target): Promise<void> {
  const problem = await page.call(target.node, OBSTACLE)
  const isListed = problem && target.role === 'option'
  check(target, isListed ? 'is chosen by typing its text into its list' : problem)
  const { quads } = await page.send<{ quads: number[][] }>('DOM.getContentQuads', {
    backendNodeId: target.node,
  })
  const [left = 0, top = 0, , , right = 0, bottom = 0] =
    quads.find((quad) => quad[0] !== quad[4] && quad[1] !== quad[5]) ?? []
  const at = { x: (left + right) / 2, y: (top + bottom) / 2 }
  const button = { button: 'left', clickCount: 1 }
  await Promise.all([
    page.send('Input.dispatchMouseEvent', { type: 'mouseMoved', ...at }),
    page.send('Input.dispatchMouseEvent', { type: 'mousePressed', ...at, ...button, buttons: 1 }),
    page.send('Input.dispatchMouseEvent', { type: 'mouseReleased', ...at, ...button }),
  ])
}

/** Replaces what the field holds. In a list it chooses the option. */
export async function fill(page: Page, target: Target, text: string): Promise<void> {
  const outcome = await page.call(target.node, FILL, text)
  if (outcome === 'typing') await page.send('Input.insertText', { text })
  else if (outcome !== 'done') check(target, outcome)
}

export async function press(page: Page, { event }: Key, target?: Target): Promise<void> {
  if (target) check(target, await page.call(target.node, FOCUS))
  await Promise.all([
    page.send('Input.dispatchKeyEvent', { ...event, type: event.text ? 'keyDown' : 'rawKeyDown' }),
    page.send('Input.dispatchKeyEvent', { ...event, type: 'keyUp', commands: [] }),
  ])
}

export const scroll = (page: Page, way?: string, target?: Target): Promise<string> =>
  page.call(target?.node ?? SCROLLED_BY_DEFAULT, SCROLL, way ?? (target ? '' : 'down'))
