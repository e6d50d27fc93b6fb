import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { createApi } from '../../../src/main/api/api.ts'
import { changeIdsIn } from '../../../src/shared/change-ids.ts'
import { Session } from '../../support/engine.ts'
import { isWindows } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'

const FILES = { 'private/pay.csv': 'Ada,9000', 'a.txt': 'old\n' }
const DENY = { decision: 'deny', scope: 'folder', match: { kind: 'read', pattern: 'private/**' } }
const ALLOW = { decision: 'allow', scope: 'folder', match: { kind: 'write', pattern: '**' } }

const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
    cwd,
    stdio: 'pipe',
  })

async function project() {
  const session = await Session.start({ files: FILES })
  git(session.root, 'init')
  git(session.root, 'add', '.')
  git(session.root, 'commit', '-m', 'First')
  session.engine.rules.add([DENY, ALLOW], session.root)
  session.conversation.project.settings.update({ defaultMode: 'plan' })
  session.conversation.project.secrets.answers.remember([{ value: 'x', label: 'X' }], 'reveal')
  return session
}

async function stateIn({ engine }, folder) {
  const { project: opened, id } = engine.conversation((await engine.start(folder, {})).id)
  return {
    rules: engine.rules.applicable(folder, id).map(({ decision }) => decision),
    mode: opened.settings.value.defaultMode,
    answer: opened.secrets.answers.answerFor('x'),
  }
}
const WHOLE = { rules: ['deny', 'allow'], mode: 'plan', answer: 'reveal' }

test('rules, settings and answers about secrets hold in worktrees, the app’s and the person’s', async () => {
  const session = await project()
  const { id, folder } = await session.engine.startInWorktree(session.root)
  const own = join(tempFolder(), 'own')
  git(session.root, 'worktree', 'add', own)
  expect(await stateIn(session, folder)).toEqual(WHOLE)
  expect(await stateIn(session, own)).toEqual(WHOLE)

  session.conversation = session.engine.conversation(id)
  session.model.willCall('read_file', { path: 'private/pay.csv' }).willSay('Done.')
  await session.turn()
  expect(session.model.lastToolResult()).toContain('rule that forbids')
})

test('a copy, a clone and a folder that only claims to be a worktree inherit nothing', async () => {
  const session = await project()
  const [copy, clone] = [join(tempFolder(), 'copy'), join(tempFolder(), 'clone')]
  cpSync(session.root, copy, { recursive: true, preserveTimestamps: !isWindows })
  git(session.root, 'clone', '.', clone)
  const claimant = tempFolder({ '.git': `gitdir: ${session.root}/.git` })
  for (const folder of [copy, clone, claimant]) {
    expect(await stateIn(session, folder)).toEqual({ rules: [] })
  }
})

test('another folder at the same path keeps what is denied and loses what is granted', async () => {
  const session = await project()
  const aside = join(tempFolder(), 'aside')
  renameSync(session.root, aside)
  await delay(20) // the clock of the disk is coarse
  mkdirSync(session.root)
  expect(await stateIn(session, session.root)).toEqual({ rules: ['deny'] })
  expect(await stateIn(session, aside)).toEqual({ rules: ['deny'] })
})

test('a moved project opens with its conversation, rules, worktrees and undo data', async () => {
  const session = await project()
  session.model.willCall('write_file', { path: 'b.txt', content: 'b' }).willSay('Done.')
  await session.turn()
  const { id } = session.conversation
  const worktree = await session.engine.startInWorktree(session.root)
  const moved = join(tempFolder(), 'moved')
  await session.restart({
    meanwhile() {
      renameSync(session.root, moved)
      session.root = moved
    },
  })
  expect(session.conversation.id).toBe(id)
  expect(await stateIn(session, moved)).toEqual(WHOLE)
  expect(await stateIn(session, worktree.folder)).toEqual(WHOLE)
  git(worktree.folder, 'status')
  await session.conversation.undo(changeIdsIn(session.conversation.branch()), { isWhole: true })
  expect(existsSync(join(moved, 'b.txt'))).toBe(false)
  await session.turn()
  expect(session.lastRequest.raw).toContain('moved\\nSystem')
})

test('a folder that goes while a write waits is not made anew, and can be located', async () => {
  const session = await Session.start({ files: FILES })
  const { root, engine } = session
  const api = createApi(engine, expect.unreachable)
  engine.rules.add([DENY], root)
  session.model.willCall('write_file', { path: 'new/b.txt', content: 'b' }).willSay('Done.')
  await session.send('Go')
  await session.prompt()
  renameSync(root, `${root}-renamed`)
  await session.approve()
  await session.finished()
  expect(existsSync(root)).toBe(false)
  const { value } = await api('project:status', { folder: root })
  expect(value.missing).toEqual({ folder: root, foundAt: `${root}-renamed` })

  // A move to another disk is a copy, so only the person can say that it is the same project.
  const target = tempFolder(FILES)
  rmSync(`${root}-renamed`, { recursive: true })
  expect(await api('project:locate', { folder: root, target })).toEqual({ value: target })
  expect(engine.list()).toMatchObject([{ id: session.conversation.id, folder: target }])
  expect((await stateIn(session, target)).rules).toEqual(['deny'])
  const refused = await api('project:locate', { folder: target, target: tempFolder() })
  expect(refused.problem.key).toBe('project:stillThere')
})
