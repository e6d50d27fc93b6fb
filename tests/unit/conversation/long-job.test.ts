import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Session } from '../../support/engine.ts'

const STEPS = 500
const CONTEXT = 32_000
const FIRST = 'Audit every module, and never touch the vault.'
const FILES = Object.fromEntries(
  Array.from({ length: STEPS }, (_, n) => [
    `m${n}.txt`,
    `module ${n} line\n`.repeat(n % 7 ? 12 : 300),
  ]),
)

/** Mostly does its next step. Now and then it is rate-limited, cut off, or refuses a summary. */
function unreliableModel(seed) {
  const dice = fc.sample(fc.noBias(fc.nat(999)), { seed, numRuns: 4 * STEPS })
  const met = { steps: 0, limits: 0, cuts: 0, refusals: 0 }
  function answer(body) {
    const roll = dice.pop()
    if (JSON.stringify(body).includes('Summarise this conversation')) {
      // The first is always refused, so that every run meets a refusal.
      if (met.refusals > 0 && roll > 400) return { text: `Read up to m${met.steps}.` }
      met.refusals++
      return { status: 400, message: 'The request was refused by the content filter' }
    }
    if (roll < 6) {
      met.limits++
      return { status: 429, headers: { 'retry-after': '0' } }
    }
    if (roll < 12) {
      met.cuts++
      return { text: 'This reply never ends. '.repeat(9), cutAfter: 3 }
    }
    if (met.steps === STEPS) return { text: 'Finished.' }
    const call =
      met.steps++ === 0
        ? { name: 'checklist', input: { items: [{ text: 'Weigh the anchor', status: 'doing' }] } }
        : { name: 'read_file', input: { path: `m${met.steps - 1}.txt` } }
    return { thinking: 'On to the next.', text: 'Next.', calls: [call] }
  }
  return { met, answer }
}

test.each(['messages', 'chat', 'responses'])(
  'a job of 500 steps in a small context keeps its instruction and checklist: %s',
  async (dialect) => {
    const session = await Session.start({ files: FILES, dialect: 'none', contextLimit: CONTEXT })
    session.engine.services.providers.save({
      name: 'Small',
      presetId: 'custom',
      dialect,
      baseUrl: dialect === 'messages' ? session.model.url : `${session.model.url}/v1`,
      key: 'test-key',
      model: { id: 'scripted', contextWindow: CONTEXT },
      allowsPlainText: true,
    })
    const { met, answer } = unreliableModel(dialect.length)
    session.model.will(...Array(4 * STEPS).fill(answer))
    await session.send(FIRST)
    await session.conversation.settled()

    expect(session.entries('assistant').at(-1).blocks[0].text).toBe('Finished.')
    expect(session.entries('result').filter(({ outcome }) => outcome === 'done')).toHaveLength(
      STEPS,
    )
    expect(
      Math.min(met.limits, met.cuts, met.refusals, session.entries('compaction').length),
    ).toBeGreaterThan(0)
    expect(session.lastRequest.raw).toContain(FIRST)
    expect(session.lastRequest.raw).toContain('Weigh the anchor')
  },
  180_000,
)
