import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test, vi } from 'vitest'
import { readLog } from '../../../src/main/log/log-file.ts'
import { changeIdsIn } from '../../../src/shared/change-ids.ts'
import { Session } from '../../support/engine.ts'

const FILESYSTEM_SERVER = join(
  import.meta.dirname,
  '../../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js',
)
/** Ample for a stage that does not wait for the one before it to get ahead. */
const HOLD_MS = 100

const KINDS = {
  'a file tool': {
    name: 'edit_file',
    input: () => ({ path: 'a', old_text: 'old', new_text: 'new' }),
  },
  'a command': {
    name: 'bash',
    input: () => ({ command: `node -e "fs.writeFileSync('a', 'new')"` }),
  },
  'a YAML tool': {
    name: 'renew',
    input: () => ({}),
    files: {
      '.countersign/tools/renew.yaml':
        'name: renew\ndescription: Renews\ncommand: [node, renew.cjs]\n',
      'renew.cjs': "require('fs').writeFileSync('a', 'new')",
    },
  },
  'an MCP tool': {
    name: 'mcp__files__write_file',
    input: (root) => ({ path: join(root, 'a'), content: 'new' }),
    files: {
      '.mcp.json': JSON.stringify({
        mcpServers: { files: { command: 'node', args: [FILESYSTEM_SERVER, '.'] } },
      }),
    },
  },
}

describe.each(Object.entries(KINDS))('%s', (_, { name, input, files }) => {
  /** Sends a message, and waits for the prompt about the call. */
  async function proposed(next = () => ({ text: 'Done.' })) {
    const session = await Session.start({ files: { a: 'old', ...files } })
    session.model.willCall(name, input(session.root)).will(next)
    await session.send('Go')
    if (files?.['.mcp.json']) await session.approve()
    await session.prompt()
    return session
  }

  test('is decided, logged, captured, run, scanned, logged and sent, in that order', async () => {
    const stages = []
    /** Holds a stage up, and notes the file and the log's last entry as they are on the disk. */
    async function note(stage) {
      await sleep(HOLD_MS)
      stages.push([stage, session.read('a'), readLog(session.logPath).entries.at(-1).type])
    }
    const session = await proposed(() => {
      stages.push(['send', readLog(session.logPath).entries.at(-1)])
      return { text: 'Done.' }
    })
    const { undo, secrets } = session.conversation.project
    const capture = undo.capture.bind(undo)
    undo.capture = async (call, run) => {
      await note('capture')
      const captured = await capture(call, run)
      await note('captured')
      return captured
    }
    const screen = secrets.screen.bind(secrets)
    secrets.screen = async (...args) => {
      await note('scan')
      return screen(...args)
    }

    await note('decide')
    await session.approve()
    await session.finished()
    expect(stages).toMatchObject([
      ['decide', 'old', 'assistant'],
      ['capture', 'old', 'decision'],
      ['captured', 'new', 'decision'],
      ['scan', 'new', 'decision'],
      ['send', { type: 'result', changes: [{ files: [{ path: 'a' }] }] }],
    ])
    const ids = changeIdsIn(session.conversation.branch())
    await session.conversation.undo(ids, { isWhole: true })
    expect(session.read('a')).toBe('old')
  })

  test('does not run if its decision cannot be saved', async () => {
    const session = await proposed()
    vi.spyOn(session.conversation.transcript.log, 'commit').mockImplementation(() => {
      throw new Error('The disk is full.')
    })
    await session.approve()
    await session.finished()
    expect(session.read('a')).toBe('old')
    expect(session.model.lastToolResult()).toBe('The disk is full.')
  })

  test('sends no result that could not be saved', async () => {
    const session = await proposed()
    vi.spyOn(session.conversation.transcript.log, 'flush').mockImplementation(() => {
      throw new Error('The disk is full.')
    })
    await session.approve()
    await session.finished()
    expect(session.model.requests).toHaveLength(1)
  })
})

test('the first command in a folder waits until undo has its copy', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 1500 }, (_, n) => [`d${n % 30}/${n}`, `${n}`]),
  )
  const session = await Session.start({ files })
  session.model.willCall('bash', { command: 'for f in d*/*; do : > $f; done' })
  await session.send('Go')
  await session.approve()
  await session.finished()
  await session.conversation.undo(changeIdsIn(session.conversation.branch()), { isWhole: true })
  const read = (path) => [path, readFileSync(join(session.root, path), 'utf8')]
  expect(Object.fromEntries(Object.keys(files).map(read))).toEqual(files)
})
