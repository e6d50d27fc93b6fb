import { expect, test } from 'vitest'
import { greeting, NAMES } from '../../matrix/registries.ts'
import { TOOLS } from '../../matrix/tools.ts'
import { missingFor, withTrial } from '../../matrix/trial.ts'
import { hasBubblewrap } from './harness.ts'

/** Set by `npm run test:matrix`, which installs the tools. One that is missing then fails. */
const isWhole = process.env.COUNTERSIGN_MATRIX === 'whole'
const ARCHIVE_OF_ALPHA = /alpha.*\.(tgz|whl|crate|zip|jar)$/

for (const tool of TOOLS.filter(({ isQuick }) => isQuick || isWhole)) {
  test.skipIf(!isWhole && (!hasBubblewrap || missingFor(tool).length > 0))(
    `${tool.name} works for the person, then for the agent, then for the person again`,
    { timeout: 600_000 },
    async () => {
      expect(missingFor(tool)).toEqual([])
      await withTrial(tool, async ({ steps, inside, outside, asked, place }) => {
        const { downloads } = place.server
        await outside(steps.install)
        downloads.length = 0

        const results = [await inside(steps.build)]
        expect(downloads.filter((path) => ARCHIVE_OF_ALPHA.test(path))).toEqual([])
        results.push(await inside(steps.add('beta')), await inside(steps.test))
        expect(results.at(-1)).toContain(greeting('beta'))
        expect(asked).not.toEqual([])

        expect(await outside(steps.test)).toContain(greeting('beta'))
        await outside(steps.add('gamma'))
        results.push(await inside(steps.test))
        for (const name of NAMES) expect(results.at(-1)).toContain(greeting(name))
        expect(results.join('\n')).not.toMatch(/\[The (sandbox|user did not)|read-only file/i)
      })
    },
  )
}
