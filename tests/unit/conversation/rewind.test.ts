// What the model knows, and what its shell holds, after an undo, a redo or a rewind.
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { Previews } from '../../../src/main/session/previews.ts'
import { changeIdsIn } from '../../../src/shared/change-ids.ts'
import { Session } from '../../support/engine.ts'
import { needs } from '../../support/limits.ts'
import { COMMIT, bash as runInFolder } from '../undo/harness.ts'

const bash = (command, more = {}) => ({ name: 'bash', input: { command, ...more } })
const write = (path, content) => ({ name: 'write_file', input: { path, content } })
const read = (path) => ({ name: 'read_file', input: { path } })

/** Approves each call that asks, and gives the last result. */
async function turn(session, ...calls) {
  session.model.will(...calls.map((call) => ({ calls: [call] })), { text: 'Done.' })
  await session.send('Go')
  for (const _ of calls.filter(({ name }) => name !== 'read_file')) await session.approve()
  await session.finished()
  return session.entries('result').at(-1)
}

const seqOf = (session, index) => session.entries('user').at(index).seq
const rewind = (session, index = -1) => session.conversation.rewind(seqOf(session, index))
const undo = (session, ids, choice = {}) =>
  session.conversation.undo(ids, { isWhole: true, ...choice })

async function told(session) {
  await turn(session)
  return session.lastRequest.raw
}

describe('the model', () => {
  test('is told what an undo left in place, and that a redo is no second undo', async () => {
    const session = await Session.start({ files: { a: 'a' } })
    runInFolder(session.root, `git init -qb main; git add a; ${COMMIT} base`)
    const { changes } = await turn(session, bash(`echo 1 >a; echo 1 >b; git add .; ${COMMIT} work`))
    const [{ hash }] = changes[0].git[0].commits
    const undone = await undo(session, [changes[0].id], { only: ['a'] })
    await undo(session, [undone.changes.id])
    const [first, second] = session.entries('undo').map((entry) => entry.told)
    expect(first).toMatch(/undid.*- a \(modified.*left these in place:\n- b .*Added commit/s)
    expect(first).toContain(hash.slice(0, 7))
    expect(second).toMatch(/in place again:\n- a \(modified by the redo/)
    expect(second).not.toMatch(/undid|do not redo/)
    expect(await told(session)).toContain(JSON.stringify(second).slice(1, -1))
  })

  test('must read again what a rewind kept, and only that', async () => {
    const session = await Session.start({ files: { a: 'old', b: 'old' } })
    await turn(session, read('a'), read('b'))
    await turn(session, write('a', 'kept work'))
    await rewind(session)
    session.model.will({ calls: [write('a', 'from memory')] }, { text: 'Done.' })
    await session.turn()
    expect(session.lastRequest.raw).toMatch(/kept changes.*- a \(modified\)/)
    expect(session.entries('result').at(-1).text).toContain('changed on disk')
    expect(session.read('a')).toBe('kept work')
    expect(await turn(session, write('b', 'new'))).toMatchObject({ outcome: 'done' })
  })

  test('hears of what an earlier rewind kept, and of nothing that was undone', async () => {
    const session = await Session.start()
    await turn(session, write('undone.txt', 'x'))
    const ids = changeIdsIn(session.conversation.branch())
    await turn(session, write('kept.txt', 'x'))
    await rewind(session)
    await undo(session, ids)
    await rewind(session)
    const request = await told(session)
    expect(request).toContain('kept.txt (created)')
    expect(request).not.toContain('undone.txt')
  })
})

describe('the shell', needs('bash'), () => {
  const SHOW = bash('echo "[${PWD##*/} $X $Y]"')

  test.each([false, true])('is as it was at the message (restart: %s)', async (restarts) => {
    const session = await Session.start({ files: { 'pkg/in/a': '' } })
    await turn(session, bash('cd pkg; export X=1'))
    await turn(session, bash('cd in; export X=2; Y=3'))
    if (restarts) await session.restart()
    expect((await turn(session, SHOW)).text).toContain('[in 2 3]')
    await rewind(session, 1)
    expect((await turn(session, SHOW)).text).toContain('[pkg 1 ]')
    await rewind(session, 0)
    expect((await turn(session, bash('echo "[$PWD$X]"'))).text).toContain(`[${session.root}]`)
  })

  test('of a fork is the one at its message', async () => {
    const session = await Session.start({ files: { 'pkg/a': '' } })
    await turn(session, bash('cd pkg'))
    await turn(session, bash('cd ..'))
    const { id } = await session.engine.fork(session.conversation.id, seqOf(session, -1))
    expect(session.engine.conversation(id).agent.shell.place('sandboxed').cwd).toBe(
      join(session.root, 'pkg'),
    )
  })

  test('loses the processes that were started since, and keeps the earlier ones', async () => {
    const session = await Session.start()
    for (const seconds of [98, 99])
      await turn(session, bash(`sleep ${seconds}`, { background: true }))
    await rewind(session)
    expect(session.status.processes.map(({ isRunning }) => isRunning)).toEqual([true, false])
  })
})

test('Preview has the shell’s state and temporary files, and changes neither', async ({ skip }) => {
  const session = await Session.start({ files: { 'pkg/a': 'a', 'pkg/b': 'b', 'pkg/c': 'c' } })
  const { services } = session.engine
  skip(!(await services.sandbox.status()).canPreview, 'This machine has no overlay to preview on.')
  await turn(session, bash('cd pkg; echo a >/tmp/list; export ONE=b; drop() { rm "$@"; }; two=c'))
  const command = 'xargs rm </tmp/list; rm "$ONE" /tmp/list; drop "$two"'
  session.model.will({ calls: [bash(command)] }, { text: 'Left alone.' })
  await session.send('Go')
  const { id } = await session.prompt()
  const { files, exitCode } = await new Previews(services).run(session.conversation, id, command)
  expect([files.map(({ path }) => path), exitCode]).toEqual([['pkg/a', 'pkg/b', 'pkg/c'], 0])
  await session.deny()
  await session.finished()
  expect((await turn(session, bash('cat /tmp/list b c'))).text).toContain('a\nbc')
})
