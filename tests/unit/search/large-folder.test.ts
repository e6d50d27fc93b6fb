import { execFileSync } from 'node:child_process'
import { linkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { Session } from '../../support/engine.ts'
import { FLIP_THROUGH_MMAP } from '../undo/harness.ts'
import { needs } from '../../support/limits.ts'
import { findings, openFolder } from './folder.ts'

const MANY = Object.fromEntries(Array.from({ length: 20_001 }, (_, n) => [`d${n % 50}/${n}`, '']))
const SLOW = { timeout: 120_000 }
const CHINESE = '我是小明，来自三年二班。今天的天气很好，我们一起去公园散步。'

function candidates({ index, root }, need) {
  const query = { base: root, include: ['**'], exclude: [], hidden: [], need }
  return index.narrow(query, new AbortController().signal)
}
const untilWarm = (folder, need, expected) =>
  expect.poll(() => candidates(folder, need), SLOW).toEqual(expected)

test(
  'a narrowed grep gives the answers of a full one',
  { ...SLOW, ...needs('manyFiles') },
  async () => {
    const folder = openFolder({
      a: 'first words',
      gbk: iconv.encode(CHINESE, 'gbk'),
      wide: iconv.encode(CHINESE, 'utf-16le', { addBOM: true }),
      ...MANY,
    })
    const patterns = ['小明', '(?i)FIRST|三年', String.raw`(?<=t )words\b`, 'absent']
    const cold = await Promise.all(patterns.map((pattern) => folder.grep(pattern)))
    await untilWarm(folder.workspace, '小明', ['gbk', 'wide'])
    expect(await Promise.all(patterns.map((pattern) => folder.grep(pattern)))).toEqual(cold)
    expect(cold[0]).toBe(`gbk:1:${CHINESE}\nwide:1:${CHINESE}`)

    folder.write({ 'd1/1': 'first again', 'new/file': 'first too' })
    expect(findings(await folder.grep('first', { files_only: true }))).toEqual([
      'a',
      'd1/1',
      'new/file',
    ])

    // This write raises no event, so only the full run that confirms "No matches" can find it.
    linkSync(folder.path('a'), join(folder.home, 'twin'))
    writeFileSync(join(folder.home, 'twin'), 'second thoughts')
    expect(await folder.grep('thoughts')).toBe('a:1:second thoughts')
  },
)

test.runIf(process.platform === 'linux')(
  'a narrowed grep misses no write through mmap',
  SLOW,
  async () => {
    // Flipping a bit makes "bright" "cright". Since `known` matches, no full run would follow by itself.
    const names = ['command', 'person', 'running', 'ended']
    const files = Object.fromEntries(names.map((name) => [name, 'bright\n']))
    const session = await Session.start({ files: { ...files, known: 'cright\n', ...MANY } })
    const { folder } = session.conversation.project
    const found = ['known']
    const warm = () => untilWarm(folder, 'cright', found.toSorted())
    const grep = { calls: [{ name: 'grep', input: { pattern: 'cright', files_only: true } }] }
    const bash = (command, background) => async () => {
      await warm()
      return { calls: [{ name: 'bash', input: { command, background } }] }
    }
    async function expectFound(name, ...replies) {
      session.model.will(...replies, grep, { text: 'Done.' })
      await session.send('Go')
      if (replies.length > 0) await session.approve()
      await session.finished()
      found.push(name)
      expect(findings(session.model.lastToolResult()), name).toEqual(found.toSorted())
    }

    await warm()
    await expectFound('command', bash(`${FLIP_THROUGH_MMAP} command`, false))

    await warm()
    execFileSync('bash', ['-c', `${FLIP_THROUGH_MMAP} person`], { cwd: session.root })
    await expectFound('person')

    for (const [at, [name, ending]] of [
      ['ended', 'true'],
      ['running', 'sleep 100'],
    ].entries()) {
      const command = `until [ -e ${name}.go ]; do sleep 0.05; done; ${FLIP_THROUGH_MMAP} ${name}; ${ending}`
      await expectFound(name, bash(command, true), async () => {
        session.write({ [`${name}.go`]: '' })
        await session.until(() => session.read(name) === 'cright\n')
        await session.until(() => session.status.processes[at].isRunning === (name === 'running'))
        return grep
      })
    }
  },
)
