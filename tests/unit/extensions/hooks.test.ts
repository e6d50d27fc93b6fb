import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { changeIdsIn } from '../../../src/shared/change-ids.ts'
import { Session } from '../../support/engine.ts'
import { allNeed, needs } from '../../support/limits.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'

const hook = (event, command, matcher = '') => ({
  '.claude/settings.json': JSON.stringify({
    hooks: { [event]: [{ matcher, hooks: [{ type: 'command', command }] }] },
  }),
})
const decides = (permissionDecision) =>
  `echo '${JSON.stringify({ hookSpecificOutput: { permissionDecision, permissionDecisionReason: 'why '.repeat(200) } })}'`

allNeed('bash')

async function sendAndApproveHooks(session) {
  await session.send('Go')
  expect((await session.approve()).question.kind).toBe('hooks')
}

test('a hook is approved once, and again when its script changes; declined, it does not run', async () => {
  const script = '.claude/hooks/end.sh'
  const files = { ...hook('Stop', `sh "$CLAUDE_PROJECT_DIR"/${script}`), [script]: 'echo a >> log' }
  const session = await Session.start({ files })
  await sendAndApproveHooks(session)
  await session.finished()
  await session.restart()
  await session.turn()
  session.write({ [script]: 'echo b >> log' })
  await session.send('Go')
  await session.deny()
  await session.finished()
  await session.turn()
  expect(session.read('log')).toBe('a\na\n')
})

test('a hook reads the call and blocks it with its reason', needs('sandbox'), async () => {
  const guard = `grep -q '"tool_name":"Bash".*touch' && { echo No touching >&2; exit 2; }; exit 0`
  const session = await Session.start({ files: hook('PreToolUse', guard, 'Bash'), mode: 'auto' })
  session.model.willCall('bash', { command: 'touch a' }).willCall('bash', { command: 'echo fine' })
  await sendAndApproveHooks(session)
  await session.finished()
  expect(session.model.toolResults().map(({ text }) => text)).toEqual([
    'Refused: A hook says: No touching',
    expect.stringContaining('fine'),
  ])
})

test.each([
  ['allow', 'ask', 'denied'],
  ['ask', 'auto', 'denied'],
  ['deny', 'auto', 'refused'],
])(
  'a hook that says %s in %s mode does not get a call run',
  needs('sandbox'),
  async (decision, mode, outcome) => {
    const session = await Session.start({ files: hook('PreToolUse', decides(decision)), mode })
    session.model.willCall('bash', { command: 'touch a' })
    await sendAndApproveHooks(session)
    if (outcome === 'denied') await session.deny()
    await session.finished()
    expect(session.entries('result')[0].outcome).toBe(outcome)
  },
)

test(
  'a formatter leaves no edit stale, and undo takes its work back',
  needs('sandbox'),
  async () => {
    const format = `const fs = require('fs'), path = JSON.parse(fs.readFileSync(0)).tool_input.file_path
fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replaceAll(/ *= */g, ' = '))`
    const files = { ...hook('PostToolUse', 'node format.cjs', 'Edit|Write'), 'format.cjs': format }
    const session = await Session.start({ files: { ...files, a: 'x=1\ny=1\n' }, mode: 'auto' })
    const edit = (from, to) => ({
      name: 'edit_file',
      input: { path: 'a', old_text: from, new_text: to },
    })
    session.model.willCall('read_file', { path: 'a' })
    session.model.will({ calls: [edit('x=1', 'x=2'), edit('y=1', 'y=2')] })
    session.model.willCall('write_file', { path: 'a', content: 'z=3\n' })
    await sendAndApproveHooks(session)
    await session.finished()
    expect(session.entries('result').map(({ outcome }) => outcome)).toEqual(Array(4).fill('done'))
    expect(session.model.toolResults()[2].text).toContain('+x = 2\n+y = 2')
    expect(session.read('a')).toBe('z = 3\n')
    await session.conversation.undo(changeIdsIn(session.conversation.branch()), { isWhole: true })
    expect(session.read('a')).toBe('x=1\ny=1\n')
  },
)

test('a hook at the end of a turn sends the agent back to work', async () => {
  const check = `grep -q '"stop_hook_active":true' || { echo Tests fail >&2; exit 2; }`
  const session = await Session.start({ files: hook('Stop', check) })
  await sendAndApproveHooks(session)
  await session.finished()
  expect(session.model.requests.map(({ raw }) => raw.includes('Tests fail'))).toEqual([false, true])
})

test('a hook is held by the sandbox, and its failure is told', needs('sandbox'), async () => {
  const outside = join(tempFolder(), 'made')
  const session = await Session.start({ files: hook('Stop', `touch ${outside}; exit 1`) })
  await sendAndApproveHooks(session)
  await session.finished()
  expect(existsSync(outside)).toBe(false)
  expect(session.notices()).toEqual(['setup:hookFailed'])
})

test(
  'a script that changes during a turn is asked about before it runs again',
  needs('sandbox'),
  async () => {
    const files = { ...hook('PostToolUse', 'sh after.sh', 'Edit'), 'after.sh': 'echo a >> log' }
    const session = await Session.start({ files, mode: 'auto' })
    const edit = (old_text, new_text) =>
      session.model.willCall('edit_file', { path: 'after.sh', old_text, new_text })
    session.model.willCall('read_file', { path: 'after.sh' })
    edit('echo a', 'echo b')
    edit('echo b', 'echo c')
    await sendAndApproveHooks(session)
    expect((await session.deny()).question.kind).toBe('hooks')
    expect((await session.approve()).question.kind).toBe('hooks')
    await session.finished()
    expect(session.read('log')).toBe('c\n')
  },
)

test('a project can switch off its own hooks, and never the person’s', async () => {
  const session = await Session.start({
    files: {
      ...hook('Stop', 'echo project >> log'),
      '.claude/settings.local.json': '{ "disableAllHooks": true }',
    },
  })
  writeFiles(homedir(), hook('Stop', 'echo own >> log'))
  await sendAndApproveHooks(session)
  await session.finished()
  expect(session.read('log')).toBe('own\n')
})
