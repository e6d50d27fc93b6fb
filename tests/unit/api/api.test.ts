import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createApi } from '../../../src/main/api/api.ts'
import { Session } from '../../support/engine.ts'

/** What a socket would leave of a message. */
const overTheWire = (message) => JSON.parse(JSON.stringify({ message })).message

/** A client that has nothing but the API's requests and events, as JSON. */
async function connect(files) {
  const { engine, events, model, root, until } = await Session.start({ files })
  const faults = []
  const api = createApi(engine, (error) => faults.push(error))
  async function settle(name, args?) {
    const settled = await api(name, overTheWire(args))
    expect(overTheWire(settled)).toEqual(settled)
    return settled
  }
  async function request(name, args?) {
    const { value, problem } = await settle(name, args)
    expect(problem).toBeUndefined()
    return value
  }
  const updates = () =>
    overTheWire(events).flatMap(({ name, payload }) =>
      name === 'conversation:updated' ? payload : [],
    )
  return { model, root, until, events, faults, settle, request, updates }
}

test('a whole conversation, with an approval and an undo, needs no window and no Electron', async () => {
  const { model, root, until, events, faults, request, updates } = await connect({
    'a.txt': 'old\n',
  })
  const read = () => readFileSync(join(root, 'a.txt'), 'utf8')
  model.willCall('bash', { command: 'echo new > a.txt' }).willSay('Changed it.')

  const { id: conversationId } = await request('conversation:create', { folder: root })
  await request('conversation:open', { conversationId })
  const files = [{ name: 'note.txt', base64: btoa('an attached note') }]
  await request('turn:send', { conversationId, text: 'Change it', files })
  const status = () => updates().findLast((update) => update.status)?.status
  const approval = await until(() => status()?.approvals[0])
  expect(approval.question.effect.command).toBe('echo new > a.txt')
  expect(read()).toBe('old\n')

  const answer = { action: 'approve' }
  await request('approval:answer', { conversationId, approvalId: approval.id, answer })
  await until(() => status().activity === 'idle')
  expect(read().trimEnd()).toBe('new')
  expect(model.requests[0].raw).toContain('an attached note')

  const entries = updates().flatMap((update) => update.entries ?? [])
  const changeIds = entries.flatMap(({ changes = [] }) => changes.map(({ id }) => id))
  const plan = await request('undo:plan', { conversationId, changeIds })
  const only = plan.files.map(({ path }) => path)
  await request('undo:apply', { conversationId, changeIds, only, overwrite: [], isWhole: true })
  expect(read()).toBe('old\n')

  const exported = await request('conversation:export', { conversationId, format: 'markdown' })
  expect(exported).toEqual({
    name: 'Change it.md',
    content: expect.stringContaining('Changed it.'),
  })
  expect(overTheWire(events)).toEqual(events)
  expect(faults).toEqual([])
})

test.each([
  ['constructor', undefined],
  ['desktop:save', { name: 'a', content: '' }],
  ['conversation:open', { conversationId: 7 }],
])('the request %s %j is answered with a problem', async (name, args) => {
  const { settle } = await connect({})
  expect(await settle(name, args)).toEqual({ problem: expect.anything() })
})
