import { execSync } from 'node:child_process'
import { existsSync, linkSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { undoHandlers } from '../../../src/main/api/undo.ts'
import { changeIdsIn } from '../../../src/shared/change-ids.ts'
import { UNDO_LIMITS } from '../../../src/shared/changes.ts'
import { Session } from '../../support/engine.ts'
import { hasBubblewrap } from '../../support/sandbox.ts'
import { tempFolder } from '../../support/temp-folder.ts'

const inAuto = test.runIf(hasBubblewrap)

const undoAll = ({ conversation }) =>
  conversation.undo(changeIdsIn(conversation.branch()), { isWhole: true })

inAuto('what a background process deletes is listed with it, and my own edits stay', async () => {
  const session = await Session.start({ files: { notes: 'notes', mine: 'old' }, mode: 'auto' })
  const command = 'until [ -e go ]; do sleep 0.05; done; rm notes; sleep 300'
  session.model.willCall('bash', { command, background: true })
  await session.turn()
  session.write({ mine: 'new', go: '' })
  const latest = () => session.entries('swept').at(-1)?.changes
  await session.until(() => latest()?.total === 3)
  expect(latest().processes).toEqual([command])
  expect((await undoAll(session)).conflicts).toEqual(['go', 'mine'])
  expect(['notes', 'mine'].map(session.read)).toEqual(['notes', 'new'])
})

inAuto('a repository that a script has emptied comes back with its history and index', async () => {
  const files = { a: '1\n', 'clean.sh': 'find . -mindepth 1 -delete' }
  const session = await Session.start({ files, mode: 'auto' })
  const sh = (script) => execSync(script, { cwd: session.root, encoding: 'utf8' })
  sh(`git init -q; git config user.name T; git config user.email t@example.com; git add -A
    git commit -qm One; git branch other; git tag v1; echo 2 >a; git stash -q; echo 3 >a; git add a`)
  const state = () =>
    sh('git status -sb; git log --all --format=%H%d; git stash list; git diff HEAD')
  const before = state()
  session.model.willCall('bash', { command: 'sh clean.sh' })
  await session.turn()
  expect(sh('git for-each-ref')).toBe('')
  await undoAll(session)
  expect(state()).toBe(before)
})

inAuto.each([
  'echo x >huge',
  'truncate -s 0 huge',
  'dd if=/dev/zero of=huge count=1 conv=notrunc',
  'cp small huge',
  'echo x | tee huge',
  'echo x 1<>huge',
  'echo x >>huge',
  'ln huge other; echo x >other',
  'mv huge other; echo x >other',
  'sort -o huge small',
  'node -e 0',
])('after another command was approved, `%s` asks about a huge file', async (command) => {
  const session = await Session.start({ files: { huge: '', small: 'a' }, mode: 'auto' })
  truncateSync(join(session.root, 'huge'), UNDO_LIMITS.fileBytes + 1)
  for (const each of ['./absent', command]) session.model.willCall('bash', { command: each })
  await session.send('Go')
  await session.approve()
  await session.until(() => session.entries('result').length > 0)
  expect(JSON.stringify((await session.deny()).cautions)).toContain('huge')
})

inAuto(
  'a huge file makes each new script ask, and every command if it cannot be held',
  async () => {
    const session = await Session.start({
      files: { huge: '', 'clean.sh': 'rm huge' },
      mode: 'auto',
    })
    truncateSync(join(session.root, 'huge'), UNDO_LIMITS.fileBytes + 1)
    const commands = ['ls -l | wc -l >count', './absent', './absent', 'sh clean.sh']
    for (const command of commands) session.model.willCall('bash', { command })
    await session.send('Go')
    const onlyHeld = [{ key: 'undo:onlyHeld', params: { paths: 'huge' } }]
    expect((await session.approve()).cautions).toEqual(onlyHeld)
    expect((await session.approve()).cautions).toEqual(onlyHeld)
    await session.finished()
    expect(session.entries('decision').map(({ by }) => by)).toEqual([
      'mode',
      'user',
      'mode',
      'user',
    ])
    expect(existsSync(join(session.root, 'huge'))).toBe(false)
    await undoAll(session)
    expect(existsSync(join(session.root, 'huge'))).toBe(true)

    // No link can be made where a file stands in for their folder.
    const held = join(session.conversation.project.folder.dataDir, 'undo', 'held')
    rmSync(held, { recursive: true })
    writeFileSync(held, '')
    for (const command of ['true', 'echo 1', 'echo 2']) session.model.willCall('bash', { command })
    await session.send('Again')
    const caution = { key: 'undo:exposed', params: { paths: 'huge' } }
    expect((await session.deny()).cautions).toEqual([caution])
    await session.send('Go on')
    expect((await session.approve()).cautions).toEqual([caution])
    await session.finished()
    expect(session.entries('result').at(-1).text).toContain('2')
  },
)

inAuto('an edit of mine that raised no event is not undone with the next turn', async () => {
  const session = await Session.start({ files: { a: 'old' }, mode: 'auto' })
  const elsewhere = join(tempFolder(), 'link')
  linkSync(join(session.root, 'a'), elsewhere)
  session.model.willCall('bash', { command: 'true' })
  await session.turn()
  writeFileSync(elsewhere, 'mine')
  session.model.willCall('bash', { command: 'rm a' })
  await session.turn()
  await undoAll(session)
  expect(session.read('a')).toBe('mine')
})

test('after undo and rewind no change is listed, and a lock file asks for an install', async () => {
  const session = await Session.start()
  session.model.willCall('write_file', { path: 'package-lock.json', content: '{}' })
  await session.send('Go')
  await session.approve()
  await session.finished()
  expect((await undoAll(session)).changes.lockFiles).toEqual(['package-lock.json'])
  await session.conversation.rewind(session.entries('user')[0].seq)
  const view = { conversationId: session.conversation.id }
  expect((await undoHandlers(session.engine)['undo:files'](view)).files).toEqual([])
})
