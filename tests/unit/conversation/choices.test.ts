import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Session } from '../../support/engine.ts'
import { needs } from '../../support/limits.ts'

const write = (path, content = 'new') => ({ name: 'write_file', input: { path, content } })
const editAll = (path) => ({
  name: 'edit_file',
  input: { path, old_text: 'old', new_text: 'new', replace_all: true },
})
const bash = (command, more = {}) => ({ name: 'bash', input: { command, ...more } })
const MIDDLE = 'same\n'.repeat(20)
const TWO_HUNKS = `old\n${MIDDLE}old\n`
const pathsIn = ({ question }) => question.writes.map(({ diff }) => diff.path)
const has = (session, name) => existsSync(join(session.root, name))

async function revise(session, revisionOf) {
  const approval = await session.prompt()
  const callIds = approval.question.writes?.map(({ callId }) => callId)
  session.conversation.controls.approvals.revise(approval.id, revisionOf(callIds))
}

test('a reply’s writes are one question; a file left out is denied, with the reason', async () => {
  const session = await Session.start()
  session.model.will({
    calls: [write('1'), write('2'), write('3'), write('.mcp.json', '{}'), write('4')],
  })
  await session.send('Write')
  await revise(session, (ids) => ({
    writes: [{ callId: ids[1], isLeftOut: true }],
    reason: 'use b.txt',
  }))
  expect(pathsIn(await session.approve())).toEqual(['1', '2', '3'])
  expect(pathsIn(await session.deny())).toEqual(['.mcp.json'])
  expect(pathsIn(await session.deny())).toEqual(['4'])
  await session.finished()
  expect(['1', '2', '3', '4'].filter((name) => has(session, name))).toEqual(['1', '3'])
  expect(session.model.toolResults()[1].text).toMatch(/user denied.*use b\.txt/)
})

test('a later file of a changeset that the person saves meanwhile is asked about anew', async () => {
  const session = await Session.start({ files: { f: 'old\n', g: 'old\n' } })
  session.model.will({ calls: [editAll('f'), editAll('g')] })
  await session.send('Edit')
  await session.prompt()
  session.write({ g: 'old\nmine\n' })
  await session.approve()
  expect((await session.deny()).question.writes[0].content).toBe('new\nmine\n')
  await session.finished()
  expect([session.read('f'), session.read('g')]).toEqual(['new\n', 'old\nmine\n'])
})

test('choices outlast splitting a changeset, and a rule that is made on the way', async () => {
  const session = await Session.start({ files: { f: TWO_HUNKS, g: TWO_HUNKS } })
  session.model.will({ calls: [editAll('f'), editAll('g')] })
  await session.send('Edit')
  await revise(session, (ids) => ({
    writes: ids.map((callId, hunk) => ({ callId, hunks: [hunk] })),
  }))
  await session.answer({ action: 'one-by-one' })
  await session.answer(({ suggestions }) => ({
    action: 'approve',
    rules: suggestions.map((match) => ({ decision: 'allow', scope: 'folder', match })),
  }))
  await session.approve()
  await session.finished()
  expect([session.read('f'), session.read('g')]).toEqual([
    `new\n${MIDDLE}old\n`,
    `old\n${MIDDLE}new\n`,
  ])
})

test(
  'choosing auto settles a prompt, unless it still asks or the person has changed it',
  needs('sandbox'),
  async () => {
    const session = await Session.start()
    const { conversation, model } = session
    model.will({ calls: [write('a'), bash('touch theirs'), write('.husky/pre-commit')] })
    await session.send('Go')
    await session.prompt()
    await conversation.configure({ mode: 'auto' })
    await conversation.configure({ mode: 'ask' })
    await revise(session, () => ({ command: 'touch mine' }))
    await conversation.configure({ mode: 'auto' })
    await session.approve()
    await session.prompt()
    await conversation.configure({ mode: 'auto' })
    await session.deny()
    await session.finished()
    expect(session.entries('decision').map(({ by }) => by)).toEqual(['mode', 'user', 'user'])
    expect(['a', 'theirs', 'mine', '.husky'].filter((name) => has(session, name))).toEqual([
      'a',
      'mine',
    ])
  },
)

test(
  'in auto, a file tool asks before it writes a hook or a config that git includes',
  needs('sandbox'),
  async () => {
    const session = await Session.start({ mode: 'auto' })
    const git = (...args) => execFileSync('git', args, { cwd: session.root, stdio: 'pipe' })
    git('init')
    git('config', 'core.hooksPath', 'tools/hooks')
    git('config', 'include.path', '../team.gitconfig')
    git('init', 'lib')
    git('-C', 'lib', 'config', 'core.hooksPath', 'checks')
    const powerful = [
      'tools/hooks/pre-push',
      'team.gitconfig',
      'lib/checks/pre-commit',
      '.Husky/pre-commit',
    ]
    session.model.will({ calls: [...powerful, 'tools/build.sh'].map((path) => write(path)) })
    await session.send('Go')
    for (const path of powerful) expect(pathsIn(await session.deny())).toEqual([path])
    await session.finished()
    expect(has(session, 'tools/build.sh')).toBe(true)
  },
)

test('auto is offered once, after a run of plain approvals', needs('sandbox'), async () => {
  const session = await Session.start()
  const offers = []
  for (let step = 0; step < 7; step++) session.model.will({ calls: [write(`${step}`)] })
  await session.send('Go')
  for (let step = 0; step < 7; step++) offers.push((await session.approve()).offersAuto)
  await session.finished()
  expect(offers).toEqual([false, false, false, false, true, false, false])
})

test('auto survives a restart only as the project’s default', needs('sandbox'), async () => {
  const session = await Session.start({ mode: 'auto' })
  await session.restart()
  expect(session.status.mode).toBe('ask')
  session.conversation.project.settings.update({ defaultMode: 'auto' })
  await session.restart()
  expect(session.status.mode).toBe('auto')
  const { id } = await session.engine.start(session.root, { isNew: true })
  expect(session.engine.conversation(id).controls.mode).toBe('auto')
  await session.restart({ mode: 'ask' })
  await session.restart()
  expect(session.status.mode).toBe('ask')
})

test(
  'plan mode begins only once the commands that could write have ended',
  needs('sandbox'),
  async () => {
    const session = await Session.start({ mode: 'auto' })
    session.model.will({
      calls: [bash('sleep 500', { background: true }), bash('touch up; sleep 600')],
    })
    await session.send('Go')
    await session.until(() => has(session, 'up'))
    await expect(session.conversation.configure({ mode: 'plan' })).rejects.toMatchObject({
      phrase: { params: { commands: 'touch up; sleep 600\nsleep 500' } },
    })
    expect(session.status.mode).toBe('auto')
    await session.conversation.configure({ mode: 'plan', endsCommands: true })
    expect(session.status).toMatchObject({
      mode: 'plan',
      activity: 'idle',
      processes: [{ isRunning: false }],
    })
  },
)
