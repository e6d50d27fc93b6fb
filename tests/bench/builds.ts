import { TOOLS } from '../matrix/tools.ts'
import { missingFor, withTrial } from '../matrix/trial.ts'
import { median, Table, timed } from './measure.ts'

const PAIRS = 3

/** Each tool's build in the person's terminal and in the sandbox, in turns. */
export async function builds(only: RegExp, runs: number): Promise<Table> {
  const table = new Table()
  for (const tool of TOOLS.filter(({ name }) => only.test(name))) {
    if (missingFor(tool).length > 0) throw new Error(`Missing: ${missingFor(tool).join(', ')}`)
    for (let run = 0; run < runs; run++) {
      await withTrial(tool, async ({ steps, inside, outside }) => {
        await outside(`${steps.install} && ${steps.build}`)
        // The app starts the sandbox while the model writes its first reply.
        const start = await timed(() => inside('true'))
        const [within, without] = [[], []]
        for (let pair = 0; pair <= PAIRS; pair++) {
          within.push(await timed(() => inside(steps.build)))
          without.push(await timed(() => outside(steps.build)))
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
        for (const [column, value] of Object.entries(columns)) {
          table.add(column, { [tool.name]: value })
        }
      })
    }
  }
  return table
}
