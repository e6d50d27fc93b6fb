// Another program has a file open. Only Windows minds, but the results must be the same everywhere.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { z } from 'zod'
import { JsonFile } from '../../../src/main/files/json-file.ts'
import { Session } from '../../support/engine.ts'
import { isWindows } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { Folder } from '../undo/harness.ts'

const SHARED = 0
/** libuv's flag for sharing a file with nobody. */
const ALONE = isWindows ? 0x10000000 : 0

/** Has another program open the file for a moment, and then do something. */
async function hold(path, flags, { ms = 300, finish = '' } = {}) {
  const script = `const path = process.argv[1], fd = fs.openSync(path, ${flags})
    console.log('open')
    setTimeout(() => { ${finish}; fs.closeSync(fd) }, ${ms})`
  const holder = spawn(process.execPath, ['-e', script, path])
  const ended = once(holder, 'exit')
  onTestFinished(() => (holder.kill(), ended))
  await once(holder.stdout, 'data')
}

async function editing(whileAsked) {
  const session = await Session.start({ files: { 'a.txt': 'old' }, mode: 'ask' })
  session.model.willCall('read_file', { path: 'a.txt' })
  session.model.willCall('edit_file', { path: 'a.txt', old_text: 'old', new_text: 'new' })
  session.model.willSay('Done')
  await session.send('Go')
  await session.prompt()
  await whileAsked(join(session.root, 'a.txt'))
  await session.approve()
  await session.finished()
  return session
}

describe.each([
  ['reads it', SHARED],
  ['has it to itself', ALONE],
])('while another program %s for a moment', (_, flags) => {
  test('a file of the app’s is read and replaced', async () => {
    const file = new JsonFile(join(tempFolder(), 'a.json'), 1, z.object({ n: z.number() }))
    file.write({ n: 1 })
    await hold(file.path, flags)
    file.write({ n: file.read().n + 1 })
    expect(file.read()).toEqual({ n: 2 })
  })

  test('a message is sent', async () => {
    const session = await Session.start()
    session.model.willSay('Hello')
    await hold(join(session.conversation.transcript.files.directory, 'about.json'), flags)
    await session.turn()
    expect(session.entries('assistant')).toHaveLength(1)
  })

  test('an approved edit is written, and can be undone', async () => {
    const session = await editing((path) => hold(path, flags))
    expect(session.read('a.txt')).toBe('new')
    expect(readdirSync(session.root)).toEqual(['a.txt'])
    expect(session.entries('result').at(-1).changes[0].files).toMatchObject([{ path: 'a.txt' }])
  })

  test.each(['changed', 'made'])('undo takes back a file that was %s', async (name) => {
    const folder = new Folder({ changed: 'old' })
    const before = folder.tree()
    const changes = await folder.write(name, 'new')
    await hold(folder.path(name), flags)
    await folder.undo(changes)
    expect(folder.tree()).toEqual(before)
  })
})

test('a file that a reader never lets go is written in place', async () => {
  const session = await editing((path) => hold(path, SHARED, { ms: 600_000 }))
  expect(session.read('a.txt')).toBe('new')
  expect(readdirSync(session.root)).toEqual(['a.txt'])
})

describe.runIf(isWindows)('on Windows', () => {
  test('what the holder saves during the wait is not overwritten', async () => {
    const finish = `fs.writeFileSync(path, 'the person’s')`
    const session = await editing((path) => hold(path, SHARED, { finish }))
    expect(session.read('a.txt')).toBe('the person’s')
    expect(session.model.lastToolResult()).toContain('changed on disk')
  })

  test('a file that stays locked is refused with the cause', async () => {
    const session = await editing((path) => hold(path, ALONE, { ms: 600_000 }))
    expect(session.model.lastToolResult()).toContain('another program has it open')
    expect(readdirSync(session.root)).toEqual(['a.txt'])
  })
})
