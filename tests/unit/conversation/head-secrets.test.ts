import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { Session } from '../../support/engine.ts'
import { cannedServer } from '../../support/mcp.ts'

const SECRET = 'q7Zr2mVx9Lp4Tk8Wn3Bd'
const ENV = { '.env': `DEPLOY_TOKEN=${SECRET}\n` }

test.each(['approve', 'deny'])('a tool’s words about itself are scanned: %s', async (action) => {
  const inputSchema = { type: 'object', properties: { key: { type: 'string', default: SECRET } } }
  const server = cannedServer([{ name: 'tell', description: `Uses "${SECRET}"`, inputSchema }])
  const files = {
    ...ENV,
    '.mcp.json': JSON.stringify({ mcpServers: { ours: server } }),
    '.countersign/tools/ship.yaml': `name: ship\ndescription: Ships with ${SECRET}\ncommand: [echo]\n`,
  }
  const session = await Session.start({ files })
  await session.send('Go')
  await session.approve()
  expect((await session.answer({ action })).question).toMatchObject({
    kind: 'secret',
    source: 'ship',
  })
  await session.finished()
  await session.turn('Again')
  expect(session.lastRequest.raw).not.toContain(SECRET)
  expect(session.lastRequest.body.tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['ship', 'mcp__ours__tell']),
  )
  expect(session.entries('context')).toHaveLength(1)
})

test('a branch’s name is scanned in the system prompt', async () => {
  const session = await Session.start({ files: ENV })
  execFileSync('git', ['init', '-qb', `fix-${SECRET}`], { cwd: session.root })
  await session.send('Go')
  expect((await session.approve()).question.kind).toBe('secret')
  await session.finished()
  expect(session.lastRequest.raw).toContain('branch fix-MASKED_SECRET_')
  expect(session.lastRequest.raw).not.toContain(SECRET)
})

test('and in the note on a rewind, also after a restart', async () => {
  const session = await Session.start({ files: ENV })
  await session.turn()
  session.conversation.record({ type: 'note', about: 'rewind', text: `Kept branch ${SECRET}` })
  await session.send('Go on')
  await session.approve()
  await session.finished()
  await session.restart()
  await session.turn()
  expect(session.lastRequest.raw).toContain('Kept branch MASKED_SECRET_')
  expect(session.lastRequest.raw).not.toContain(SECRET)
})
