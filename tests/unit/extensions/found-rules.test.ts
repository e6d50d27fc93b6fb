import { homedir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import ignore from 'ignore'
import { expect, test } from 'vitest'
import { rulesFromIgnoreFile } from '../../../src/main/extensions/settings/permissions.ts'
import { isDeniedPath } from '../../../src/main/policy/denied-paths.ts'
import { judge } from '../../../src/main/policy/policy.ts'
import { Session } from '../../support/engine.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'

const settings = (permissions) => ({ '.claude/settings.json': JSON.stringify({ permissions }) })
const PRIVATE = { 'private/plan.txt': 'TOP-PLAN', 'open.txt': 'OPEN-PLAN' }

async function verdicts(session, commands) {
  await session.turn()
  const policy = session.conversation.agent.policy()
  const effect = { kind: 'command', cwd: session.root, syntax: 'bash', confinement: 'sandboxed' }
  const all = commands.map((command) =>
    judge([{ ...effect, command }], { ...policy, mode: 'auto' }),
  )
  return (await Promise.all(all)).map(({ action }) => action)
}

test.each([
  ['.claude/settings.json', '\ufeff{ // ours\r\n"permissions": {"deny": ["Read(./private/**)",]}}'],
  ['.claude/settings.local.json', '{"env": {} "permissions": {"deny": ["Read(/private)"]'],
  ['.cursorignore', '\ufeff# ours\r\nprivate/ \r\n*.txt\r\n!open.txt\r\n'],
  ['opencode.json', '{"permission": {"read": {"*": "allow", "private/*": "deny"}}}'],
])('what %s denies reaches the model by no tool', needs('sandbox'), async (name, text) => {
  const session = await Session.start({ files: { ...PRIVATE, [name]: text }, mode: 'auto' })
  session.model
    .willCall('read_file', { path: 'private/plan.txt' })
    .willCall('grep', { pattern: 'PLAN' })
    .willCall('bash', { command: 'grep -r PLAN .' })
  await session.turn()
  expect(session.entries('result')[0].outcome).toBe('refused')
  expect(session.lastRequest.raw.match(/\w+-PLAN/g)).toEqual(['OPEN-PLAN', 'OPEN-PLAN'])
})

test('the repository’s and the person’s denials hold in a subfolder', async () => {
  const session = await Session.start()
  const files = { '.git/HEAD': '', 'web/a.key': 'A', 'web/b.txt': 'B', 'web/c.txt': 'C' }
  session.root = join(tempFolder({ ...files, '.cursorignore': '/web/*.txt\n!c.txt' }), 'web')
  writeFiles(homedir(), settings({ deny: ['Read(*.key)'] }))
  await session.restart()
  for (const path of ['a.key', 'b.txt', 'c.txt']) session.model.willCall('read_file', { path })
  await session.turn()
  expect(session.entries('result').map(({ outcome }) => outcome)).toEqual([
    'refused',
    'refused',
    'done',
  ])
})

test('commands are denied and asked about by prefix or wildcard, and builds keep their files', async () => {
  const deny = ['Bash(git push:*)', 'Bash(npm * --global)', 'Edit(/locked/**)', 'Read(./dist)']
  const files = { ...settings({ deny, ask: ['Bash(npm publish *)'] }), 'dist/a.js': '' }
  const expected = {
    'ls && git push origin': 'refuse',
    'npm i x --global': 'refuse',
    'echo a > locked/a': 'refuse',
    'npm publish': 'ask',
    'npm i x': 'allow',
    'node dist/a.js': 'allow',
    'cat dist/a.js': 'refuse',
  }
  const session = await Session.start({ files })
  expect(await verdicts(session, Object.keys(expected))).toEqual(Object.values(expected))
})

test('a project’s allow rule grants nothing, and a denied tool is not offered', async () => {
  const session = await Session.start({
    files: settings({ allow: ['Bash(ls:*)'], deny: ['Task'] }),
  })
  session.model.willCall('bash', { command: 'ls' })
  await session.send('Go')
  expect((await session.deny()).question.kind).toBe('command')
  await session.finished()
  expect(session.lastRequest.body.tools.map(({ name }) => name)).not.toContain('task')
})

test('only what builds need is left unhidden', () => {
  const lines = ['node_modules/', '**/*.png', 'yarn.lock', 'scans/*.png', '*.pem', 'data/']
  const rules = rulesFromIgnoreFile(lines.join('\n'), '', '.')
  expect(rules.filter((rule) => rule.sparesCommands).map(({ text }) => text)).toEqual(
    lines.slice(0, 3),
  )
})

test('an ignore file denies all that git would ignore', () => {
  const name = fc.constantFrom('a', 'b', 'c.x')
  const glob = fc.array(fc.oneof(name, fc.constantFrom('*', '*.x')), { minLength: 1, maxLength: 2 })
  const line = fc
    .tuple(fc.constantFrom('', '', '/', '!', '!/'), glob)
    .map(([start, names]) => start + names.join('/'))
  const root = tempFolder()
  const paths = fc.array(name, { minLength: 1, maxLength: 3 })
  const property = fc.property(fc.array(line, { maxLength: 4 }), paths, (lines, names) => {
    const isDenied = rulesFromIgnoreFile(lines.join('\n'), '', '.').some(({ match }) =>
      isDeniedPath(match.pattern, join(root, ...names), [root]),
    )
    expect(isDenied).toBe(ignore().add(lines).ignores(names.join('/')))
  })
  fc.assert(property, { seed: 21, numRuns: 300 })
})
