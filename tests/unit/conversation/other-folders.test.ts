import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync, renameSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, relative } from 'node:path'
import { describe, expect, test } from 'vitest'
import { changeIdsIn } from '../../../src/shared/change-ids.ts'
import { Session } from '../../support/engine.ts'
import { hasBubblewrap } from '../../support/sandbox.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'
import { commitAll, git } from '../shell/harness.ts'

const read = (...path) => readFileSync(join(...path), 'utf8')
const rule = (match) => ({ decision: 'allow', scope: 'folder', match })
const add = (session, pattern) =>
  session.engine.rules.add([rule({ kind: 'folder', pattern })], session.root)

/** Runs one call, and returns its result. `answer` deals with its prompt. */
async function call(session, name, input, answer?) {
  session.model.willCall(name, input)
  session.model.willSay('Done.')
  await session.send('Go')
  await answer?.()
  await session.finished()
  return session.entries('result').at(-1)
}

async function undoAll({ conversation }) {
  await conversation.undo(changeIdsIn(conversation.branch()), {})
}

describe.skipIf(!hasBubblewrap)('beyond the project (needs bubblewrap)', () => {
  test('an added folder’s denied files are hidden, and its secrets are known', async () => {
    const session = await Session.start({ mode: 'auto' })
    const password = 'Zq8xLm2Vw9Rt5'
    const other = tempFolder({
      'a.secret': 'plum 1',
      open: 'plum 2',
      '.env': `PASS=${password}`,
      log: password,
    })
    writeFiles(homedir(), { '.gitconfig': '[user]\nname = T\nemail = t@example.com\n' })
    commitAll(other)
    add(session, other)
    const denial = { ...rule({ kind: 'read', pattern: '*.secret' }), decision: 'deny' }
    session.engine.rules.add([denial], session.root)
    const command = `cd ${other}; grep -r plum .; git grep plum HEAD`
    for (const [name, input] of Object.entries({
      grep: { pattern: 'plum', path: other },
      bash: { command },
    })) {
      expect((await call(session, name, input)).text.match(/plum \d/g)).not.toContain('plum 1')
    }
    const log = await call(session, 'read_file', { path: join(other, 'log') }, session.approve)
    expect(log.text).toContain('MASKED_SECRET_')
  })

  test('commands and file tools share one /tmp, which asks no more than the project', async () => {
    const session = await Session.start({ mode: 'auto' })
    const folder = `/tmp/${randomUUID()}`
    const text = async (name, input) => (await call(session, name, input)).text
    const written = await call(session, 'write_file', { path: `${folder}/b`, content: 'two\n' })
    expect(written.text).toBe(`Created ${folder}/b (4 bytes).`)
    expect(written.changes).toBeUndefined()
    expect(await text('bash', { command: `cd ${folder}; echo one >a; cat b` })).toMatch(/^two/)
    expect(await text('read_file', { path: `${folder}/a` })).toContain('one')
    await text('edit_file', { path: `${folder}/a`, old_text: 'one', new_text: 'three' })
    expect(await text('grep', { pattern: 'three', path: '/tmp' })).toContain(`${folder}/a`)
    expect(await text('glob', { pattern: `${folder}/*` })).toBe(`${folder}/a\n${folder}/b`)
    expect(await text('read_file', { path: `${folder}/c` })).toBe(`${folder}/c does not exist.`)
    expect(existsSync(folder)).toBe(false)

    await session.conversation.configure({ mode: 'ask' })
    await call(session, 'write_file', { path: `${folder}/e`, content: '' }, async () => {
      expect((await session.approve()).question.beyondUndo).toEqual([])
    })
    session.engine.rules.add([rule({ kind: 'group', name: 'edits' })], session.root)
    expect(await text('write_file', { path: `${folder}/d`, content: '' })).toMatch(/^Created/)
  })

  test('a link in /tmp opens nothing of the person’s, and their own file there asks', async () => {
    const session = await Session.start({ mode: 'auto' })
    writeFiles(homedir(), { '.ssh/id_test': 'HIDDEN', notes: 'mine' })
    await call(session, 'bash', { command: 'ln -s ~/.ssh /tmp/keys; ln -s ~/notes /tmp/notes' })
    const keys = await call(session, 'read_file', { path: '/tmp/keys/id_test' })
    const notes = await call(session, 'write_file', { path: '/tmp/notes', content: 'x' })
    expect([keys.outcome, notes.outcome]).toEqual(['refused', 'refused'])
    const path = join(tempFolder({ a: 'theirs' }), 'a')
    expect((await call(session, 'read_file', { path }, session.approve)).text).toContain('theirs')
  })

  test('an undo that restores a lock file in an added folder says to install again', async () => {
    const session = await Session.start({ mode: 'auto' })
    const other = join(homedir(), 'other')
    writeFiles(other, { 'package-lock.json': '{}' })
    add(session, other)
    await call(session, 'bash', { command: 'echo "[]" > ~/other/package-lock.json' })
    await undoAll(session)
    const path = relative(session.root, join(other, 'package-lock.json'))
    expect(session.entries('undo')[0].changes.lockFiles).toEqual([path])
  })

  test('a command gets one more folder when the person agrees, once or always', async () => {
    const session = await Session.start({ mode: 'auto' })
    const other = join(homedir(), 'other')
    writeFiles(other, { a: 'old' })
    const input = { command: 'echo new >>~/other/a', writable: '~/other' }
    expect((await call(session, 'bash', input, session.deny)).outcome).toBe('denied')
    const once = await call(session, 'bash', input, async () => {
      const { cautions, suggestions, question } = await session.approve()
      expect(question.canPreview).toBe(false)
      expect(cautions).toEqual([{ key: 'shell:folder.asked', params: { path: other } }])
      expect(suggestions).toEqual([{ kind: 'folder', pattern: other }])
    })
    expect(once.changes[0].files).toMatchObject([{ path: relative(session.root, `${other}/a`) }])
    const { command } = input
    expect((await call(session, 'bash', { command })).text).toContain(`writable: "${other}"`)

    const rules = [rule({ kind: 'folder', pattern: other })]
    await call(session, 'bash', input, () => session.approve({ rules }))
    await call(session, 'bash', { command })
    expect(read(other, 'a')).toBe('oldnew\nnew\nnew\n')
    await undoAll(session)
    expect(read(other, 'a')).toBe('old')
  })

  test('no grant opens the home folder, credentials or the app’s data', async () => {
    const session = await Session.start({ mode: 'auto' })
    writeFiles(homedir(), { '.ssh/a': '' })
    for (const writable of ['/', '~', '~/.ssh', session.dataDir, '~/missing']) {
      const { outcome } = await call(session, 'bash', { command: 'true', writable })
      expect(outcome, writable).toBe('refused')
      expect(() => add(session, writable), writable).toThrow()
    }
  })

  test('an added folder is the project’s to file tools, git’s guards and undo', async () => {
    const session = await Session.start({ mode: 'auto', files: { own: 'own' } })
    const api = tempFolder({ a: 'a\n', b: 'b' })
    writeFiles(homedir(), { '.gitconfig': '[user]\nname = T\nemail = t@example.com' })
    commitAll(api)
    add(session, relative(session.root, api))
    await call(session, 'edit_file', { path: `${api}/a`, old_text: 'a', new_text: 'A' })
    expect(JSON.stringify(session.lastRequest)).toContain(`also read and write: ${api}`)
    await call(session, 'bash', { command: `rm own ${api}/b; git -C ${api} commit -qam second` })
    const planted = await call(
      session,
      'bash',
      { command: `touch ${api}/.git/hooks/x` },
      session.approve,
    )
    expect(planted.outcome).toBe('failed')
    await call(session, 'bash', { command: `rm -r ${api}/.git` }, session.deny)

    await session.restart()
    await undoAll(session)
    expect([read(api, 'a'), read(api, 'b'), session.read('own')]).toEqual(['a\n', 'b', 'own'])
    expect(git(api, 'log', '--format=%s') + git(api, 'status', '--porcelain')).toBe('first\n')
    const { changes } = session.entries('undo').at(-1)
    await session.conversation.undo([changes.id], {})
    expect([read(api, 'a'), existsSync(join(session.root, 'own'))]).toEqual(['A\n', false])

    const elsewhere = tempFolder()
    renameSync(api, join(elsewhere, 'moved'))
    symlinkSync(elsewhere, api)
    const write = await call(session, 'write_file', { path: `${elsewhere}/x`, content: '' })
    expect(write.outcome).toBe('refused')
  })

  test('a workspace around the project counts each file once', async () => {
    const session = await Session.start({ mode: 'auto' })
    const space = tempFolder({ lock: 'old', 'app/a': 'old' })
    session.root = join(space, 'app')
    await session.restart({ mode: 'auto' })
    add(session, '..')
    const { changes } = await call(session, 'bash', { command: 'echo new | tee a ../lock' })
    expect(changes).toMatchObject([{ total: 2, files: [{ path: 'a' }, { path: '../lock' }] }])
    await session.conversation.undo([changes[0].id], { only: ['../lock'] })
    expect([read(space, 'lock'), session.read('a')]).toEqual(['old', 'new\n'])
  })
})
