// How long Stop takes, from the real click until its button has gone, under the worst of replies.
import { setTimeout as sleep } from 'node:timers/promises'
import { type BenchApp, withApp } from './bench-app.ts'
import { folderOf, SMALL, sourceOf } from './folders.ts'
import { times, type Workbook } from './measure.ts'

const REPLIES = {
  'a list of 300 KB': times(
    6000,
    (n) => `- Item ${n} has **bold** words and \`code\` in it too`,
  ).join('\n'),
  '30 KB of *a': '*a '.repeat(10_000),
  'a table of 300 KB': `|a|b|\n|-|-|\n${times(8000, (n) => `| row ${n} | **some** more words here |`).join('\n')}`,
  'a long code block': `\`\`\`ts\n${sourceOf(1, 6000)}`,
}
/** About two seconds for each reply. Stop comes near its end. */
const DELTAS = 400
const PACE_MS = 5

async function stopMs(bench: BenchApp, text: string): Promise<number> {
  const { app, model, conversationId } = bench
  model.will({ text, chunk: Math.ceil(text.length / DELTAS), paceMs: PACE_MS, hang: true })
  await bench.request('turn:send', { conversationId, text: 'Go' })
  const stop = app.page.getByRole('button', { name: /^Stop/ })
  const { x, y } = await stop.boundingBox()
  const watching = await stop.evaluateHandle((button) => ({
    gone: new Promise<number>((resolve) =>
      new MutationObserver((_, observer) => {
        if (button.isConnected) return
        observer.disconnect()
        resolve(Date.now())
      }).observe(button.parentElement, { childList: true }),
    ),
  }))
  await sleep(DELTAS * PACE_MS * 0.9)
  const clickedAt = Date.now()
  await app.page.mouse.click(x + 10, y + 10)
  return (await watching.evaluate(({ gone }) => gone)) - clickedAt
}

export const stopWorkbook: Workbook = {
  stop: () =>
    withApp(async (bench) => {
      await bench.launch(folderOf(SMALL))
      const figures = {}
      for (const [name, text] of Object.entries(REPLIES)) {
        figures[`Stop during ${name} (ms)`] = await stopMs(bench, text)
        await sleep(1000)
      }
      return figures
    }),
}
