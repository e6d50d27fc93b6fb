import { execFileSync } from 'node:child_process'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { History } from '../../../src/main/log/history.ts'
import { ConversationLog } from '../../../src/main/log/log.ts'
import { replaceFile } from '../../../src/main/files/replace-file.ts'
import { Session } from '../../support/engine.ts'
import { tempFolder } from '../../support/temp-folder.ts'

const origin = { providerId: 'p', dialect: 'messages', model: 'm' }
const text = fc.string({ unit: 'grapheme', minLength: 1 })
const step = fc.oneof(
  fc.record({ say: text }),
  fc.record({ calls: fc.integer({ min: 1, max: 3 }), answered: fc.nat(3) }),
  fc.record({ summary: text }),
  fc.record({ rewind: fc.nat() }),
)

function play(path, steps) {
  const log = new ConversationLog(path, () => {})
  log.append({ type: 'user', id: 'first', text: 'Start' })
  for (const [index, { say, calls, answered, summary, rewind }] of steps.entries()) {
    if (say) log.commit({ type: 'user', id: `${index}`, text: say })
    if (summary) log.append({ type: 'compaction', summary })
    if (rewind !== undefined) log.rewindBefore(log.branch[rewind % log.branch.length].seq)
    if (!calls) continue
    const blocks = Array.from({ length: calls }, (_, n) => ({
      type: 'call',
      id: `${index}_${n}`,
      name: 't',
      arguments: '{}',
    }))
    log.append({ type: 'assistant', blocks, origin })
    for (const { id } of blocks.slice(0, answered))
      log.append({ type: 'result', callId: id, outcome: 'done', text: 'ok' })
  }
  log.close()
  return log
}

test('a log reads back as the branch that was written', () => {
  const path = join(tempFolder(), 'log.jsonl')
  const replays = (steps) => {
    rmSync(path, { force: true })
    const written = play(path, steps)
    expect(new ConversationLog(path, () => {}).branch).toEqual(written.branch)
  }
  fc.assert(fc.property(fc.array(step), replays), { seed: 1, numRuns: 100 })
})

test('whatever bytes are lost, each call is followed by exactly its result, and new entries survive', () => {
  const path = join(tempFolder(), 'log.jsonl')
  const staysValid = (steps, holes, cut) => {
    rmSync(path, { force: true })
    play(path, steps)
    const bytes = readFileSync(path)
    for (const at of holes)
      bytes.fill(0, at % bytes.length, Math.min(bytes.length, (at % bytes.length) + 30))
    writeFileSync(path, bytes.subarray(0, Math.max(0, bytes.length - cut)))
    const reopened = new ConversationLog(path, () => {})
    reopened.commit({ type: 'user', id: 'last', text: 'go on' })
    reopened.close()

    const { messages } = new History(new ConversationLog(path, () => {}).branch, () => undefined)
    const expected = messages.flatMap((message) => {
      if (message.role === 'tool') return []
      return [message.role, ...(message.blocks ?? []).map(({ id }) => id)]
    })
    expect(messages.map((message) => message.callId ?? message.role)).toEqual(expected)
    expect(messages.at(-1).text).toBe('go on')
  }
  fc.assert(
    fc.property(fc.array(step), fc.array(fc.nat(), { maxLength: 4 }), fc.nat(200), staysValid),
    { seed: 2, numRuns: 200 },
  )
})

/** A folder on a small disk of its own, and a way to fill that disk. */
function smallDisk(skip) {
  const folder = tempFolder()
  try {
    execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'tmpfs', folder], { stdio: 'ignore' })
  } catch {
    skip('mounting a small disk needs root on Linux')
  }
  onTestFinished(() => void execFileSync('umount', ['-l', folder]))
  const filler = join(folder, 'filler')
  const fill = () => expect(() => writeFileSync(filler, Buffer.alloc(8 << 20))).toThrow('ENOSPC')
  return { folder, fill, free: () => rmSync(filler) }
}

test('a full disk leaves a stored file as it was', ({ skip }) => {
  const { folder } = smallDisk(skip)
  replaceFile(join(folder, 'file'), 'old')
  expect(() => replaceFile(join(folder, 'file'), Buffer.alloc(8 << 20))).toThrow('ENOSPC')
  expect(readFileSync(join(folder, 'file'), 'utf8')).toBe('old')
})

test('a full disk refuses a message, ends a turn with a clear error, and loses nothing', async ({
  skip,
}) => {
  const disk = smallDisk(skip)
  const session = await Session.start({ dataDir: disk.folder })
  const long = 'long '.repeat(4000)
  session.model.will(() => {
    disk.fill()
    return { text: long, calls: [{ name: 'write_file', input: { path: 'a', content: 'a' } }] }
  })
  await session.send('First')
  await session.approve()
  await session.finished()
  expect(session.notices()).toContain('common:diskFull')
  await expect(session.send('Refused')).rejects.toThrow('ENOSPC')

  disk.free()
  await session.turn('Second')
  await session.restart()
  expect(session.entries('user').map((entry) => entry.text)).toEqual(['First', 'Second'])
  expect(session.entries('assistant')[0].blocks[0].text).toBe(long)
  expect(session.notices()).not.toContain('conversation:damagedLines')
})
