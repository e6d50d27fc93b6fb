import { join } from 'node:path'
import { expect, test } from 'vitest'
import { LedgerView } from '../../../src/main/policy/ledger-view.ts'
import { tryRules } from '../../../src/main/policy/rule-trial.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { commandIn, prefix, rule } from './support.ts'

const ALL = { query: '', filter: 'all' }

const row = (effect, isAllowed = true, by = 'user') => ({
  conversationId: 'one',
  conversationTitle: '整理 Notes',
  at: 0,
  tool: 'bash',
  effects: [effect],
  decision: { isAllowed, by },
  outcome: isAllowed ? 'done' : 'denied',
})

test('the ledger is searched by every word, filtered and paged', () => {
  const root = tempFolder()
  const rows = [
    row(commandIn(root, 'git status')),
    row(commandIn(root, 'git push'), false),
    row({ kind: 'write', path: join(root, 'a.md') }, true, 'mode'),
  ]
  const view = new LedgerView(rows, root)
  const subjects = (search, offset = 0) =>
    view.page({ ...ALL, ...search }, offset, 2).lines.map(({ subject }) => subject)
  expect(subjects({ query: 'PUSH 整理' })).toEqual(['git push'])
  expect(subjects({ filter: 'blocked' })).toEqual(['git push'])
  expect(subjects({ filter: 'mode' })).toEqual(['a.md'])
  expect(subjects({}, 2)).toEqual(['a.md'])
  expect(JSON.parse(view.json({ ...ALL, query: 'status' })).calls).toEqual([
    { ...rows[0], at: '1970-01-01T00:00:00.000Z' },
  ])
})

test.each(['=1+1', '+1', '-1', '@A1', ' =1', '\tA'])(
  '%j stays text in a spreadsheet',
  (command) => {
    const csv = new LedgerView([row(commandIn('/a', `${command},"b"\nc`))], '/a').csv(ALL)
    expect(csv).toMatch(/^\ufefftime,/)
    expect(csv).toContain(`,"'${command},""b""\nc",`)
  },
)

test('a rule is tried on past calls as the policy would judge them, denied ones first', async () => {
  const root = tempFolder()
  const past = [
    'git log',
    'git log',
    'git log | wc',
    'git log; touch p',
    'git log > p',
    'wc a',
  ].map((line) => row(commandIn(root, line)))
  past.push(row(commandIn(root, 'git log -p'), false))
  const context = {
    root,
    dataDir: tempFolder(),
    readableRoots: [],
    rules: [rule('allow', prefix('wc'))],
  }
  expect(await tryRules([prefix('git log')], past, context)).toEqual({
    total: 4,
    denied: 1,
    calls: [
      { subject: 'git log -p', count: 1, wasDenied: true },
      { subject: 'git log', count: 2, wasDenied: false },
      { subject: 'git log | wc', count: 1, wasDenied: false },
    ],
  })
})
