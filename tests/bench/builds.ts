import { setTimeout as sleep } from 'node:timers/promises'
import { TOOLS } from '../matrix/tools.ts'
import { missingFor, openTerminal, withTrial } from '../matrix/trial.ts'
import { median, Table, timed } from './measure.ts'

const PAIRS = 5
/** As in the race, the model takes this long over a reply. The person waits just as long. */
const REPLY_MS = 500

/** Each tool's build in the person's terminal and in the sandbox, in turns. */
export async function builds(only: RegExp, runs: number): Promise<Table> {
  const table = new Table()
  for (const tool of TOOLS.filter(({ name }) => only.test(name))) {
    if (missingFor(tool).length > 0) throw new Error(`Missing: ${missingFor(tool).join(', ')}`)
    for (let run = 0; run < runs; run++) {
      await withTrial(tool, async ({ steps, inside, outside, shell, place }) => {
        await outside(`${steps.install} && ${steps.build}`)
        const terminal = await openTerminal(place)
        const start = await timed(() => inside('true'))
        const [within, without] = [[], []]
        for (let pair = 0; pair <= PAIRS; pair++) {
          // The app starts the sandbox, or renews one that is out of date, while the model replies.
          shell.warm('auto')
          await sleep(REPLY_MS)
          within.push(await timed(() => inside(steps.build)))
          await sleep(REPLY_MS)
          without.push(await timed(() => terminal(steps.build)))
        }
        const [usual, first, later] = [median(without), within[0], median(within.slice(1))]
        const columns = {
          'outside, ms': usual,
          'first inside, ms': first,
          'later inside, ms': later,
          'first, % of outside': (100 * first) / usual,
          'later, % of outside': (100 * later) / usual,
          'sandbox start, ms': start,
        }
        console.error(`run ${run + 1}, ${tool.name}:`, JSON.stringify({ within, without }))
        for (const [column, value] of Object.entries(columns)) {
          table.add(column, { [tool.name]: value })
        }
      })
    }
  }
  return table
}
