import { addAbortListener } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { isFilesUrl } from '../../../shared/browser.ts'
import { actsOnPage, type Effect, type PageEffect } from '../../../shared/effects.ts'
import { unlessAborted } from '../../files/abort.ts'
import type { BrowserInput } from '../browser.ts'
import type { PreparedCall, ToolContext, ToolOutput } from '../tool.ts'
import { click, fill, press, scroll } from './actions.ts'
import { addressOf, hostOf, portOf } from './address.ts'
import { parseKey } from './keys.ts'
import { findTarget, labelOf, type Target } from './outline.ts'
import { BEGIN_ACTION, UNTIL_STILL, VISIBLE_TEXT } from './page-scripts.ts'
import { report, takeProblems } from './report.ts'
import type { LentBrowser, Tab } from './tab.ts'

const WAYS = ['up', 'down', 'top', 'bottom', 'left', 'right']
/** A request this recent, such as a hot update after an edit, is waited for as well. */
const RECENT_MS = 1000
/** A dev server needs about this long to notice an edit and tell its page. */
const HOT_UPDATE_MS = 400
const CATCH_UP_MS = 3000

interface Call {
  tab: Tab
  input: BrowserInput
  context: ToolContext
  lent: LentBrowser
}

interface Plan {
  effects: Effect[]
  work(signal: AbortSignal): Promise<ToolOutput>
}

function effectOf(
  action: PageEffect['action'],
  url: string,
  more?: Partial<PageEffect>,
): PageEffect {
  const parsed = new URL(url)
  return { kind: 'page', action, url, host: hostOf(parsed), port: portOf(parsed), ...more }
}

function planOpen({ tab, input, context }: Call): Plan {
  const typed = input.url || input.target || tab.state.url
  if (!typed) throw new Error('open needs a url, or the path of an HTML file in the project.')
  const { url, path } = addressOf(typed, context.folder.root, tab.state.url)
  return {
    effects: [effectOf('open', url), ...(path ? [{ kind: 'read' as const, path }] : [])],
    async work(signal) {
      const since = performance.now()
      const failure = await tab.go(url)
      if (failure) {
        return {
          isError: true,
          text: [`${url} did not open (${failure}).`, ...takeProblems(tab)].join('\n'),
        }
      }
      await tab.page.settle(since, signal)
      return { text: await report(tab, 1), isError: tab.page.events.isErrorPage }
    },
  }
}

async function screenshot({ tab, context, lent }: Call, signal: AbortSignal): Promise<ToolOutput> {
  const { page } = tab
  await page.evaluate(UNTIL_STILL)
  const before = await page.evaluate<string>(VISIBLE_TEXT)
  const { data } = await page.send<{ data: string }>('Page.captureScreenshot', { format: 'png' })
  const after = await page.evaluate<string>(VISIBLE_TEXT)
  const text = await report(tab)
  // A mask cannot be put into a picture.
  if (
    await lent.holdsSecret(
      [...new Set([before, after]), ...(tab.told?.lines ?? [])].join('\n'),
      signal,
    )
  ) {
    return {
      isError: true,
      text: `The page shows a secret, so no picture of it is sent. Use read.\n${text}`,
    }
  }
  const image = await context.fitImage!({ mediaType: 'image/png', base64: data })
  return {
    text: `A picture of ${tab.state.url} at ${tab.state.width} width.\n${text}`,
    images: [image],
  }
}

function planLook(call: Call): Plan {
  const { tab, input, context } = call
  const { action } = input
  if (action === 'screenshot' && !context.fitImage) {
    throw new Error(
      'This model takes no images. Use read, which also tells if the page is too wide.',
    )
  }
  const isWay = (text = '') => WAYS.includes(text.toLowerCase())
  const way =
    action === 'scroll' ? [input.text, input.target].find(isWay)?.toLowerCase() : undefined
  if (action === 'scroll' && input.text && !way)
    throw new Error(`To scroll, text is one of: ${WAYS.join(', ')}.`)
  const wanted = action === 'read' || (way && isWay(input.target)) ? undefined : input.target
  const opening = input.url ? planOpen(call) : undefined
  const isElsewhere =
    opening && (!tab.livePage || (opening.effects[0] as PageEffect).url !== tab.state.url)
  return {
    effects: isElsewhere ? opening.effects : [effectOf(action, tab.page && tab.state.url)],
    async work(signal) {
      const opened = isElsewhere ? await opening.work(signal) : undefined
      if (opened && (opened.isError || action === 'read')) return opened
      const { page } = tab
      const since = performance.now() - RECENT_MS
      const target = wanted ? findTarget(await page.outline(), wanted, false) : undefined
      const position = action === 'scroll' || target ? await scroll(page, way, target) : ''
      await page.settle(since, signal)
      if (action === 'read') return { text: await report(tab, input.offset || 1, 'read') }
      const output =
        action === 'scroll'
          ? { text: `${position}\n${await report(tab)}` }
          : await screenshot(call, signal)
      return opened ? { ...output, text: `${opened.text}\n\n${output.text}` } : output
    },
  }
}

function stepOf({ tab, input }: Call, target: Target | undefined): () => Promise<void> {
  const { action, text } = input
  const { page } = tab
  if (action === 'press') {
    const key = parseKey(text ?? '')
    if (!key)
      throw new Error('press needs one key as text, such as Enter, Escape, ArrowDown or Shift+Tab.')
    if (key.usesClipboard) throw new Error("The clipboard is the user's. Use type to enter text.")
    return () => press(page, key, target)
  }
  if (!target)
    throw new Error(`${action} needs a target: a reference from read, or a visible name.`)
  if (action === 'click') return () => click(page, target)
  if (text === undefined) throw new Error('type needs text. It replaces what the field holds.')
  return () => fill(page, target, text)
}

async function planAct(call: Call): Promise<Plan> {
  const { tab, input, context } = call
  const { action, text } = input
  const { page } = tab
  const { url } = tab.state
  if (input.url && addressOf(input.url, context.folder.root, url).url !== url) {
    throw new Error(`The open page is ${url}, so nothing was done. Open the other one first.`)
  }
  const { documents } = page.events
  const target = input.target
    ? findTarget(await page.outline(), input.target, action === 'type')
    : undefined
  const step = stepOf(call, target)
  const isTargetSame = async () =>
    !target ||
    (await page.outline()).targets.some(
      (now) => now.node === target.node && labelOf(now) === labelOf(target),
    )
  return {
    effects: [
      effectOf(action, url, {
        target: target && labelOf(target),
        text: action === 'click' ? undefined : text,
      }),
    ],
    async work(signal) {
      const since = performance.now()
      const isSame = (await isTargetSame()) && page.events.documents === documents
      if (!isSame || tab.page !== page || tab.state.url !== url) {
        return {
          isError: true,
          text: `The page changed first, so nothing was done.\n${await report(tab)}`,
        }
      }
      await page.evaluate(BEGIN_ACTION)
      signal.throwIfAborted()
      await step()
      await page.settle(since, signal)
      return { text: await report(tab) }
    },
  }
}

/** Lets the page take in an edit that has just been made, or finish a load that is under way. */
async function catchUp({ tab, lent }: Call): Promise<void> {
  const page = tab.livePage
  if (!page) return
  const editedAt = lent.editedAt()
  if (isFilesUrl(tab.state.url) && editedAt > page.events.loadedAt) {
    return page.events.note(
      'Files have changed since this page was loaded. Open it again to see that.',
    )
  }
  const wait = editedAt + HOT_UPDATE_MS - Date.now()
  if (wait > 0) await delay(Math.min(wait, HOT_UPDATE_MS))
  else if (!tab.state.isLoading) return
  await page.settle(performance.now() - RECENT_MS, AbortSignal.timeout(CATCH_UP_MS)).catch(() => {})
}

export async function prepareBrowserCall(call: Call): Promise<PreparedCall> {
  const { tab, input } = call
  const { action } = input
  if (action !== 'open') await catchUp(call)
  const plan =
    action === 'open' ? planOpen(call) : actsOnPage(input) ? await planAct(call) : planLook(call)
  return {
    effects: plan.effects,
    async run({ signal }) {
      const listener = addAbortListener(signal, () => {
        tab.access.withdrawQuestions()
        tab.livePage?.window.stop()
      })
      if (input.width) tab.setWidth(input.width)
      return unlessAborted(plan.work(signal), signal).finally(() => listener[Symbol.dispose]())
    },
  }
}
