import { expect, test } from 'vitest'
import { countSince } from '../../../src/renderer/features/chat/facts.ts'
import { RowBuilder } from '../../../src/renderer/features/chat/rows.ts'
import { foldSteps } from '../../../src/renderer/features/chat/steps.ts'
import { Session } from '../../support/engine.ts'
import { needs } from '../../support/limits.ts'

const summary = (...paths) => ({
  id: paths.join(),
  total: paths.length,
  files: paths.map((path) => ({ path })),
  uncovered: [],
})
const call = (result = {}) => [
  {
    type: 'assistant',
    blocks: [
      { type: 'text', text: 'Next.' },
      { type: 'call', id: 'c', name: 'bash' },
    ],
    usage: { cost: 1 },
  },
  { type: 'result', callId: 'c', outcome: 'done', ...result },
]
const edit = (...paths) => call({ changes: [summary(...paths)] })
const tests = (command, exitCode, mayPrecedeChanges?, changes?) =>
  call({ changes, details: { checks: [{ kind: 'test', command, exitCode, mayPrecedeChanges }] } })
const layOut = (...events) =>
  new RowBuilder().layOut(events.flat().map((event, seq) => ({ ...event, seq })))
const evidenceOf = ({ facts }) =>
  facts.evidence.map((each) => [each.command, each.exitCode, countSince(each)])
const evidence = (...events) => evidenceOf(layOut(...events).openTurn)

test('evidence counts the files that changed after each check', () => {
  expect(evidence(tests('all', 1), edit('a'), tests('all', 0))).toEqual([['all', 0, 0]])
  expect(evidence(tests('all', 0), edit('a', 'b'), edit('a'))).toEqual([['all', 0, 2]])
  expect(evidence(tests('all', 0, true, [summary('a')]))).toEqual([['all', 0, 1]])
  expect(evidence(tests('all', 0, false, [summary('a')]))).toEqual([['all', 0, 0]])
})

test('build output outdates no check', () => {
  const files = [{ path: 'a' }, { path: 'dist/a', isBuilt: true }]
  const build = call({ changes: [{ ...summary(), files, total: 80 }] })
  expect(evidence(tests('all', 0), build)).toEqual([['all', 0, 1]])
})

test('one test that passes does not hide that all of them failed', () => {
  expect(evidence(tests('all', 1), edit('a'), tests('one', 0))).toEqual([
    ['all', 1, 1],
    ['one', 0, 0],
  ])
})

test('a pass in one folder does not hide a failure in another', () => {
  const within = (folder, exitCode) =>
    call({ details: { checks: [{ kind: 'test', command: 'all', folder, exitCode }] } })
  expect(evidence(within('api', 1), within('web', 1), within('web', 0))).toEqual([
    ['all', 1, 0],
    ['all', 0, 0],
  ])
})

test('a later turn and an undo outdate the evidence, and cost is each turn’s own', () => {
  const { openTurn } = layOut(tests('all', 0), { type: 'user' }, edit('a'), call())
  expect(evidenceOf(openTurn)).toEqual([['all', 0, 1]])
  expect(openTurn.facts.cost).toBe(2)
  const { rows } = layOut(edit('a'), tests('all', 0), { type: 'undo', changes: summary('a') })
  expect(evidenceOf(rows.at(-2))).toEqual([['all', 0, 1]])
})

test('failures, denials, the running step and short turns stay out of the folds', () => {
  const shape = (isRunning, ...events) =>
    foldSteps(layOut(...events).rows, isRunning)
      .map(({ rows, isFolded }) => (isFolded ? 'fold' : rows[0].type))
      .join(' ')
  expect(shape(false, call(), call())).toBe('assistant call assistant call')
  expect(shape(false, call(), call(), call())).toBe('fold')
  expect(shape(true, call(), call(), call())).toBe('fold assistant call')
  expect(shape(false, call(), tests('all', 1), call(), call({ outcome: 'denied' }))).toBe(
    'fold call fold call',
  )
})

test('a sub-agent’s tests are on its parent’s receipt', needs('bash'), async () => {
  const session = await Session.start({ files: { 'test.sh': 'exit 2' } })
  session.model.willCall('task', { title: 'Check', prompt: 'Run the tests' })
  session.model.willCall('bash', { command: 'sh test.sh | cat' })
  session.model.willSay('All is well.')
  session.model.willSay('Done.')
  await session.send('Go')
  await session.approve()
  await session.finished()
  const { openTurn } = new RowBuilder().layOut(session.conversation.branch())
  expect(evidenceOf(openTurn)).toEqual([['sh test.sh', 2, 0]])
})

test('a run on stashed files takes the place of no other', () => {
  const check = { kind: 'test', command: 'all', exitCode: 0, isOnOtherFiles: true }
  expect(evidence(tests('all', 1), call({ details: { checks: [check] } }))).toEqual([
    ['all', 1, 0],
    ['all', 0, 0],
  ])
})
