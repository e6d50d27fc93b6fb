import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Search } from '../../../src/renderer/features/chat/find.ts'
import { RowBuilder } from '../../../src/renderer/features/chat/rows.ts'

const user = (id) => ({ type: 'user', id, text: id })
const says = (text, more?) => ({ type: 'assistant', blocks: [{ type: 'text', text }], ...more })
const calls = (id, name = 'bash', input = {}) => ({
  type: 'assistant',
  blocks: [{ type: 'call', id, name, arguments: JSON.stringify(input) }],
})
const result = (callId, more?) => ({ type: 'result', callId, outcome: 'done', text: '', ...more })
const changed = (id) => ({ changes: [{ id, total: 1, files: [{ path: id }], uncovered: [] }] })
const mode = (name) => ({ type: 'settings', mode: name })
const queued = (id) => ({ type: 'queued', id })

const logOf = (events) => events.map((event, seq) => ({ ...event, seq }))
const layOut = (...events) => new RowBuilder().layOut(logOf(events))

test('a log that grows and is rewound has the rows of the same log read at once', () => {
  const id = fc.constantFrom('a', 'b')
  const step = fc.oneof(
    ...[user, says, calls, result, queued].map((make) => id.map((one) => make(one))),
    id.map((one) => calls(one, 'checklist')),
    id.map((one) => result(one, changed(one))),
    fc.constantFrom(mode('plan'), mode('ask'), { type: 'undo', changes: changed('u').changes[0] }),
    fc.nat(12).map((keep) => ({ type: 'rewind', keep })),
  )
  const property = fc.property(fc.array(step, { size: 'medium' }), (steps) => {
    const builder = new RowBuilder()
    let entries = []
    for (const entry of logOf(steps)) {
      entries = [...entries.slice(0, entry.keep), entry]
      expect(builder.layOut(entries)).toEqual(new RowBuilder().layOut(entries))
    }
  })
  fc.assert(property, { seed: 1 })
})

test('a step replaces only the row that it changes', () => {
  const builder = new RowBuilder()
  const log = logOf([user('u'), calls('a'), result('a'), calls('b'), result('b')])
  const before = builder.layOut(log.slice(0, -1)).rows
  const after = builder.layOut(log).rows
  expect(after.map((row, index) => row === before[index])).toEqual([true, true, false])
})

test('messages that join between steps stay within the turn that undo takes back', () => {
  const first = [user('u'), calls('a'), queued('q'), queued('r'), result('a', changed('one'))]
  const { rows } = layOut(
    ...first,
    user('q'),
    user('r'),
    calls('b'),
    result('b', changed('two')),
    user('v'),
  )
  expect(rows.filter(({ type }) => type === 'turn-end')).toMatchObject([
    { changeIds: ['one', 'two'] },
  ])
})

test('only a whole reply that was written in plan mode is a plan', () => {
  expect(layOut(mode('plan'), says('Steps')).openTurn.isPlan).toBe(true)
  expect(layOut(says('Hello'), mode('plan')).openTurn.isPlan).toBe(false)
  expect(layOut(mode('plan'), says('Ste', { isPartial: true })).openTurn.isPlan).toBe(false)
})

test('a search counts each match, and reads arguments as the person sees them', () => {
  const { rows } = layOut(user('"a.b" "A.B" "axb"'), calls('c', 'grep', { pattern: '"a.b"' }))
  const search = new Search('"a.b"', new Map())
  expect(search.total(rows)).toBe(3)
  expect([1, 2, 3].map((position) => search.at(rows, position))).toMatchObject([
    { row: 0, occurrence: 1 },
    { row: 1, occurrence: 0 },
    undefined,
  ])
})
