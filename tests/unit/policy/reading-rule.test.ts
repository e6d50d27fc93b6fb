import { execFileSync } from 'node:child_process'
import { readlinkSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { Session } from '../../support/engine.ts'
import { hasBubblewrap } from '../../support/sandbox.ts'
import { group } from './support.ts'

async function startWithRule(files) {
  const session = await Session.start({ files })
  const match = group('reading')
  session.engine.rules.add([{ decision: 'allow', scope: 'folder', match }], session.root)
  return session
}

async function resultOf(session, command) {
  session.model.willCall('bash', { command })
  session.model.willSay('Done.')
  await session.turn()
  return session.model.lastToolResult()
}

const inSandbox = test.skipIf(!hasBubblewrap)

inSandbox(
  'a command that only reads runs unasked and as usual, without waiting for undo',
  async () => {
    const session = await startWithRule({ 'src/a.txt': 'pear\napple\n' })
    const git = (...args) => execFileSync('git', args, { cwd: session.root })
    git('init', '-q')
    git('add', '.')
    session.write({ 'src/a.txt': 'pear\napple\nfig\n' })
    const capture = vi.spyOn(session.conversation.project.undo, 'capture')

    expect(await resultOf(session, 'git status -s && git diff | tail -1')).toMatch(
      /^AM src.*\n\+fig/,
    )
    await resultOf(session, 'cd src && sort a.txt > /tmp/sorted')
    expect(await resultOf(session, 'pwd; head -1 /tmp/sorted')).toMatch(/\/src\napple/)
    expect(capture).not.toHaveBeenCalled()
  },
)

inSandbox('it has a network of its own, apart from both the host and the sandbox', async () => {
  const session = await startWithRule({})
  const command = 'readlink /proc/self/ns/net'
  const held = await resultOf(session, command)
  session.model.willCall('bash', { command: `${command}; touch a` })
  session.model.willSay('Done.')
  await session.send('Again')
  await session.approve()
  await session.finished()
  const networks = [held, session.model.lastToolResult(), readlinkSync('/proc/self/ns/net')]
  expect(new Set(networks.map((text) => /net:\[\d+\]/.exec(text)[0])).size).toBe(3)
})

inSandbox('a wrong guess writes nothing; the person is asked, and then it works', async () => {
  const session = await startWithRule({ 'a.txt': 'old\n', flag: '-i' })
  session.model.willCall('bash', { command: 'sed s/old/new/ $(cat flag) a.txt' })
  session.model.willSay('Done.')
  await session.send('Go')
  const { cautions } = await session.prompt()
  expect(cautions).toEqual([{ key: 'permissions:caution.wasBlocked' }])
  expect(session.read('a.txt')).toBe('old\n')
  await session.approve()
  await session.finished()
  expect(session.read('a.txt')).toBe('new\n')
  expect(session.entries('result')[0].changes).toHaveLength(1)
})

inSandbox.for(['2>/dev/null', '2>&1 | wc -l'])(
  'a write that is needed is asked for, although %s hides the error',
  async (hiding) => {
    const session = await startWithRule({ 'a.txt': 'old\n', flag: '-i' })
    const git = (...args) => execFileSync('git', args, { cwd: session.root })
    git('init', '-q')
    git('add', '.')
    // As Git LFS does, the filter keeps a copy in the repository.
    git('config', 'filter.keep.clean', 'tee .git/kept')
    git('config', 'filter.keep.required', 'true')
    session.write({ '.git/info/attributes': 'a.txt filter=keep' })
    for (const command of ['sed s/old/newer/ $(cat flag) a.txt', 'git diff']) {
      session.model.willCall('bash', { command: `${command} ${hiding}` })
      session.model.willSay('Done.')
      await session.send('Go')
      await session.approve()
      await session.finished()
    }
    expect(session.read('.git/kept')).toBe('newer\n')
    expect(await resultOf(session, `git log nowhere ${hiding}`)).not.toContain('Git had to')
  },
)

inSandbox('printing the words of such a failure is no failure', async () => {
  const session = await startWithRule({ log: 'touch: a: Read-only file system\n' })
  expect(await resultOf(session, 'cat log')).toBe(
    'touch: a: Read-only file system\n[exit status 0]',
  )
})

/** In auto mode, with a first copy of many files that does not end. */
async function startWhileCopying(files) {
  const session = await Session.start({ files, mode: 'auto' })
  const { undo } = session.conversation.project
  vi.spyOn(undo, 'status', 'get').mockReturnValue({ isCopying: true, files: 50_000 })
  vi.spyOn(undo, 'isCopyingMany').mockResolvedValue(true)
  return { session, capture: vi.spyOn(undo, 'capture') }
}

inSandbox('in auto mode, only a command that writes waits for the first copy', async () => {
  const { session, capture } = await startWhileCopying({ 'a.txt': 'old\n' })
  expect(await resultOf(session, 'cat a.txt')).toMatch(/^old/)
  expect(capture).not.toHaveBeenCalled()
  await resultOf(session, 'echo new > a.txt')
  expect(capture).toHaveBeenCalledOnce()
})

inSandbox('in auto mode, a wrong guess runs again unasked, and is captured', async () => {
  const { session, capture } = await startWhileCopying({ 'a.txt': 'old\n', flag: '-i' })
  await resultOf(session, 'sed s/old/new/ $(cat flag) a.txt')
  expect(session.read('a.txt')).toBe('new\n')
  expect((await capture.mock.results[0].value).changes.total).toBe(1)
})
