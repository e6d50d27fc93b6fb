// Kills the app at random moments. COUNTERSIGN_KILLS=200 runs the long version.
import { readdirSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test } from '../support/app.ts'

const KILLS = Number(process.env.COUNTERSIGN_KILLS ?? 5)
const KILLS_PER_CONVERSATION = 5
const FILLER = 'a line that makes the file long enough to be caught half-written\n'.repeat(20_000)

/** An endless task: a streamed reply with a command, then an edit of a large file. */
function scriptTask(model, project) {
  for (let step = 0; step < 500; step++) {
    const command = `echo run-${step}- >> ran.log; sleep 0.05`
    model.will({
      thinking: 'Next.',
      text: 'Running the next step.',
      chunk: 4,
      paceMs: 4,
      calls: [{ name: 'bash', input: { command } }],
    })
    model.will(() => {
      const [version] = project.read('large.txt').split('\n', 1)
      return {
        calls: [
          {
            name: 'edit_file',
            input: { path: 'large.txt', old_text: version, new_text: `version run-e${step}-` },
          },
        ],
      }
    })
  }
}

/** Approves most prompts until the app dies, noting each approval just before it is given. */
async function keepAnswering(app, approved) {
  for (let count = 1; ; count++) {
    const prompt = await app.approval.elementHandle()
    const name = (await prompt.textContent()).match(/run-e?\d+-/g).at(-1)
    if (count % 4 > 0) approved.add(name)
    await (count % 4 > 0 ? app.approve() : app.deny())
  }
}

for (let seed = 1; seed <= KILLS / KILLS_PER_CONVERSATION; seed++) {
  test(`a conversation survives ${KILLS_PER_CONVERSATION} kills (seed ${seed})`, async ({
    launch,
    model,
    project,
  }) => {
    test.slow()
    project.write('large.txt', `version first\n${FILLER}`)
    project.write('ran.log', '')
    scriptTask(model, project)
    const approved = new Set()
    const sent = []
    const delays = fc.sample(fc.noBias(fc.nat(1500)), { seed, numRuns: KILLS_PER_CONVERSATION })

    for (const delay of [...delays, undefined]) {
      const app = await launch()
      const asked = model.requests.length
      sent.push(`message-${sent.length}-`)
      await app.send(sent.at(-1))
      await expect.poll(() => model.requests.length, { intervals: [5] }).toBeGreaterThan(asked)
      expect(model.requests[asked].raw.match(/message-\d+-/g)).toEqual(sent)
      expect(readdirSync(project.root).sort()).toEqual(['large.txt', 'ran.log'])
      if (delay === undefined) break

      const answering = keepAnswering(app, approved).catch(() => {})
      await sleep(delay)
      await app.kill()
      await answering

      const [version] = project.read('large.txt').split('\n', 1)
      expect(project.read('large.txt') === `${version}\n${FILLER}`, 'the file is whole').toBe(true)
      const ran = `${project.read('ran.log')}${version}`.match(/run-e?\d+-/g) ?? []
      expect(ran).toEqual([...new Set(ran)])
      expect(ran.filter((name) => !approved.has(name))).toEqual([])
    }
  })
}
