// What the person feels: how soon things show, and what an idle window costs.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Locator } from '@playwright/test'
import type { Turn } from '../support/scripted-model.ts'
import { type BenchApp, withApp } from './bench-app.ts'
import { folderOf, SMALL, sourceOf } from './folders.ts'
import { cpuMs, median, percentile, times, type Workbook } from './measure.ts'
import { saveConversation } from './saved-conversation.ts'

const IDLE_SECONDS = 10

/** Resolves, in epoch milliseconds, with the frame in which the selector first finds this text. */
function shownAt({ app }: BenchApp, selector: string, text = ''): Promise<number> {
  return app.page.evaluate(
    ([query, wanted]) =>
      new Promise((resolve) => {
        const observer = new MutationObserver(() => {
          if (!document.querySelector(query)?.textContent.includes(wanted)) return
          observer.disconnect()
          requestAnimationFrame(() => resolve(performance.timeOrigin + performance.now()))
        })
        observer.observe(document.body, { childList: true, subtree: true })
      }),
    [selector, text],
  )
}

/** From a click until the selector finds the text. */
export async function clickToShownMs(
  bench: BenchApp,
  target: Locator,
  selector: string,
  text: string,
): Promise<number> {
  const button = await target.first().elementHandle()
  const [shown, clicked] = await Promise.all([
    shownAt(bench, selector, text),
    button.evaluate((element) => (element.click(), performance.timeOrigin + performance.now())),
  ])
  return shown - clicked
}

/** From each key press until the frame that shows it begins, and until it has been drawn. */
async function keyFigures(bench: BenchApp, when: string, busyWith: Turn) {
  const { app, model, conversationId } = bench
  model.will(busyWith)
  await bench.request('turn:send', { conversationId, text: 'Go' })
  await sleep(1000)
  const latencies = await app.composer.evaluateHandle((field) => {
    const seen = { begun: [], drawn: [] }
    field.addEventListener('keydown', ({ timeStamp }) =>
      requestAnimationFrame(() => {
        seen.begun.push(performance.now() - timeStamp)
        setTimeout(() => seen.drawn.push(performance.now() - timeStamp))
      }),
    )
    return seen
  })
  await app.composer.pressSequentially('the quick brown fox '.repeat(5), { delay: 40 })
  await bench.request('turn:stop', { conversationId })
  await bench.untilActivity('idle')
  const { begun, drawn } = await latencies.jsonValue()
  return {
    [`key to its frame's start ${when}, p95 (ms)`]: percentile(begun, 0.95),
    [`key to its frame drawn ${when}, p95 (ms)`]: percentile(drawn, 0.95),
  }
}

async function promptFigures(bench: BenchApp) {
  const { model } = bench
  await bench.launch(folderOf(SMALL))
  const [toPrompt, toRunning] = [[], []]
  for (let round = 0; round < 10; round++) {
    model.will(
      () => sleep(300, { calls: [{ name: 'bash', input: { command: 'echo $EPOCHREALTIME' } }] }),
      { text: 'Done.' },
    )
    const shown = shownAt(bench, '[role=alertdialog]')
    await bench.request('turn:send', { conversationId: bench.conversationId, text: 'Go' })
    toPrompt.push((await shown) - performance.timeOrigin - model.requests.at(-1).answeredAt)
    const pressed = bench.app.page.evaluate(
      () =>
        new Promise((resolve) =>
          addEventListener('pointerup', (up) => resolve(performance.timeOrigin + up.timeStamp), {
            capture: true,
            once: true,
          }),
        ),
    )
    // Not by key, since Y waits to see whether it begins a word.
    await bench.app.approve()
    await bench.untilActivity('idle')
    toRunning.push(Number.parseFloat(model.lastToolResult()) * 1000 - (await pressed))
  }
  return {
    'last byte to the prompt on screen (ms)': median(toPrompt),
    'a click on Approve to the command running (ms)': median(toRunning),
  }
}

export const windowWorkbook: Workbook = {
  prompt: () => withApp(promptFigures),

  conversation: (scale) =>
    withApp(async (bench) => {
      const folder = folderOf(SMALL)
      const messages = 5000 * scale
      saveConversation(bench.dataDir, folder, 'Long', messages)
      saveConversation(bench.dataDir, folder, 'Short', 4)
      await bench.launch(folder, ['--mode', 'auto'])
      await sleep(2000)
      const openMs = await clickToShownMs(
        bench,
        bench.app.sidebar.getByRole('link', { name: 'Long' }),
        '[role=log]',
        `Part ${messages / 4 - 1} is done`,
      )
      return { 'open 5,000 messages (ms)': openMs }
    }),

  keys: (scale) =>
    withApp(async (bench) => {
      const folder = folderOf(SMALL)
      saveConversation(bench.dataDir, folder, 'Long', 500 * scale)
      await bench.launch(folder, ['--mode', 'auto'])
      const text = times(
        300,
        (n) => `Step ${n} has **a few** words.\n\n\`\`\`ts\n${sourceOf(n, 6)}\`\`\``,
      ).join('\n\n')
      return {
        ...(await keyFigures(bench, 'while a reply streams', {
          text,
          chunk: 12,
          paceMs: 10,
        })),
        ...(await keyFigures(bench, 'while a command floods', {
          calls: [{ name: 'bash', input: { command: 'yes' } }],
        })),
      }
    }),

  folder: (scale) =>
    withApp(async (bench) => {
      const folder = folderOf(200_000 * scale)
      await bench.launch(null)
      await bench.app.willPick(folder)
      await sleep(1000)
      const treeMs = await clickToShownMs(
        bench,
        bench.app.page.getByRole('button', { name: /^Open folder/i }),
        '[role=tree]',
        'src',
      )
      const mentionMs = await bench.requestMs('files:find', { folder, query: 'm123' })
      return {
        'open 200,000 files: tree and composer (ms)': treeMs,
        'then the first @ mention (ms)': mentionMs,
      }
    }),

  idle: () =>
    withApp(async (bench) => {
      await bench.launch(folderOf(SMALL), ['--mode', 'auto'])
      await bench.stepMs('bash', { command: 'true' })
      // A blinking caret is the system's doing.
      await bench.app.composer.blur()
      await sleep(15_000)
      const { pid } = bench.app.electron.process()
      const before = cpuMs(pid)
      await sleep(IDLE_SECONDS * 1000)
      return { 'idle: CPU per second (ms)': (cpuMs(pid) - before) / IDLE_SECONDS }
    }),
}
