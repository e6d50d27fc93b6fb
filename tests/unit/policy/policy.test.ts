import { symlinkSync, truncateSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { UNDO_LIMITS } from '../../../src/shared/changes.ts'
import { withPattern } from '../../../src/shared/rule-text.ts'
import { RuleStore } from '../../../src/main/policy/rule-store.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { commandIn, policyFor, prefix, rule } from './support.ts'

const everything = [
  rule('allow', { kind: 'write', pattern: '**' }),
  rule('allow', { kind: 'read', pattern: '/**' }),
  rule('allow', prefix('ls')),
  rule('allow', prefix('cp')),
  rule('allow', prefix('cat')),
]
const permissive = { mode: 'auto', rules: everything }

test('reads are free inside, ask outside, and never open credentials', async () => {
  const { path, effect, dataDir } = policyFor()
  const read = (path, context?) => effect({ kind: 'read', path }, context)
  expect(await path('read', '.git/config')).toEqual({ action: 'allow', by: 'default' })
  const outside = join(tempFolder(), 'a (1) [b].txt')
  const { action, suggestions } = await read(outside, { mode: 'auto' })
  expect(action).toBe('ask')
  expect(await read(outside, { rules: [rule('allow', suggestions[0])] })).toMatchObject({
    by: 'rule',
  })
  expect(await read(join(homedir(), '.ssh', 'id_rsa'), permissive)).toMatchObject({
    action: 'refuse',
  })
  const output = join(dataDir, 'output')
  expect(await read(join(output, 'a'))).toMatchObject({ action: 'refuse' })
  expect(await read(join(output, 'a'), { readableRoots: [output] })).toMatchObject({
    action: 'allow',
  })
})

test('writes ask, unless a rule or auto mode answers; outside they are refused', async () => {
  const { path } = policyFor()
  const { narrower } = await path('write', 'app/[id]/page.tsx')
  const rules = [rule('allow', narrower[0])]
  expect(await path('write', 'app/[id]/b/c.ts', { rules })).toMatchObject({ by: 'rule' })
  expect(await path('write', 'app/i/page.tsx', { rules })).toMatchObject({ action: 'ask' })
  expect((await path('write', 'a.txt')).narrower).toEqual([{ kind: 'write', pattern: 'a.txt' }])
  expect(await path('write', 'a', { mode: 'auto' })).toEqual({ action: 'allow', by: 'mode' })
  expect(await path('write', '../a', permissive)).toMatchObject({ action: 'refuse', by: 'policy' })
  const denying = [...everything, rule('deny', { kind: 'write', pattern: 'docs/' })]
  expect(await path('write', 'Docs/a', { mode: 'auto', rules: denying })).toMatchObject({
    action: 'refuse',
  })
})

test.each([
  '.git/config',
  '.git',
  'a/b/.GIT/hooks/x',
  '.Mcp.Json',
  'a/.countersign/tools/b.yaml',
  '.git./config',
  'GIT~1/config',
  '.g\u200cit/config',
])('a write to %j asks whatever was allowed', async (name) => {
  expect(await policyFor().path('write', name, permissive)).toMatchObject({
    action: 'ask',
    suggestions: [],
  })
})

test('a link does not hide what grants power', needs('links'), async () => {
  const { root, path, command } = policyFor({ 'servers.json': '', '.git/config': '' })
  symlinkSync('servers.json', join(root, '.mcp.json'))
  symlinkSync('.git', join(root, 'plain'))
  expect(await path('write', 'servers.json', permissive)).toMatchObject({ action: 'ask' })
  expect(await command('echo a > plain/config', permissive)).toMatchObject({ action: 'ask' })
  expect(await command('rm plain', permissive)).toMatchObject({ action: 'allow' })
})

test("the app's data is closed even inside the folder, but a worktree within it is open", async () => {
  const { root, path, effect, dataDir } = policyFor()
  const within = { ...permissive, dataDir: join(root, 'data') }
  expect(await path('write', 'data/rules.json', within)).toMatchObject({ action: 'refuse' })
  const worktree = join(dataDir, 'worktrees', 'a')
  const write = { kind: 'write', path: join(worktree, 'b') }
  expect(await effect(write, { mode: 'auto', root: worktree })).toMatchObject({ action: 'allow' })
})

test('destroying a file too large for undo asks, unless it is build output', async () => {
  const large = ['data/a.db', 'node_modules/p/a.bin', 'web/.next/a.bin']
  const { root, command } = policyFor(Object.fromEntries(large.map((name) => [name, ''])))
  for (const name of large) truncateSync(join(root, name), UNDO_LIMITS.fileBytes + 1)
  const actionOf = async (line) => (await command(line, permissive)).action
  for (const line of ['rm -r data', 'rm data/*.db', '> data/a.db', 'cp b data/a.db'])
    expect(await actionOf(line)).toBe('ask')
  for (const line of ['rm -r node_modules web', 'rm node_modules/p/a.bin', 'cp data/a.db b'])
    expect(await actionOf(line)).toBe('allow')
})

test('no rule or mode answers for leaving the sandbox', async () => {
  const verdict = await policyFor().command('ls', permissive, { confinement: 'outside' })
  expect(verdict).toMatchObject({ action: 'ask', suggestions: [] })
})

test('without a sandbox only rules answer, and not for credentials or writes outside', async () => {
  const { command } = policyFor()
  const actionOf = async (line) =>
    (await command(line, permissive, { confinement: 'unconfined' })).action
  expect(await actionOf('cp a b')).toBe('allow')
  for (const line of ['pwd', 'cp a ../b', 'cat ~/.ssh/id_rsa'])
    expect(await actionOf(line)).toBe('ask')
})

const tool = { name: 'count', fingerprint: 'one' }
const mcpCall = { kind: 'unknown', ...tool, server: 's', input: {}, confinement: 'sandboxed' }

test('plan mode runs only read-only commands, which ask unless a rule answers', async () => {
  const { path, effect, command } = policyFor()
  const plan = { mode: 'plan', rules: [...everything, rule('allow', { kind: 'tool', ...tool })] }
  const refused = { action: 'refuse', by: 'mode' }
  expect(await path('write', 'a', plan)).toMatchObject(refused)
  expect(await effect(mcpCall, plan)).toMatchObject(refused)
  for (const confinement of ['sandboxed', 'unconfined', 'outside']) {
    expect(await command('ls', plan, { confinement })).toMatchObject(refused)
  }
  expect(await command('ls', plan, { confinement: 'read-only' })).toMatchObject({ by: 'rule' })
  expect(await command('pwd', plan, { confinement: 'read-only' })).toMatchObject({ action: 'ask' })
})

test('a change to a tool voids the rule that allows it, but not one that denies it', async () => {
  const { effect, command } = policyFor()
  const match = { kind: 'tool', ...tool }
  const rules = [rule('allow', match), ...everything]
  const changed = { ...tool, fingerprint: 'two' }
  expect(await effect(mcpCall, { mode: 'auto' })).toMatchObject({
    action: 'ask',
    suggestions: [match],
  })
  expect(await effect(mcpCall, { rules })).toMatchObject({ action: 'allow' })
  expect(await effect({ ...mcpCall, ...changed }, { rules })).toMatchObject({ action: 'ask' })
  expect(await command('wc a', { rules }, { tool })).toMatchObject({ action: 'allow' })
  expect(await command('ls', { rules }, { tool: changed })).toMatchObject({ action: 'ask' })
  expect(await command('sudo ls', { rules }, { tool })).toMatchObject({ action: 'refuse' })
  expect(await command('ls', { rules: [rule('deny', match)] }, { tool: changed })).toMatchObject({
    action: 'refuse',
  })
})

test.each([
  ['example.com', 'EXAMPLE.com.', 'allow'],
  ['example.com', 'a.example.com', 'ask'],
  ['*.example.com', 'a.b.example.com', 'allow'],
  ['*.example.com', 'badexample.com', 'ask'],
])('a rule for the host %s, asked about %s: %s', async (pattern, host, action) => {
  const context = { mode: 'auto', rules: [rule('allow', { kind: 'host', host: pattern })] }
  expect(await policyFor().effect({ kind: 'network', host, port: 443 }, context)).toMatchObject({
    action,
  })
})

test.each(['localhost', '127.0.0.1', '::1'])(
  'Always for a port of %s opens no other',
  async (host) => {
    const reach = (port, rules = []) =>
      policyFor().effect({ kind: 'network', host, port }, { rules })
    const [match] = (await reach(3000)).suggestions
    expect(withPattern(match, match.host)).toEqual(match)
    expect((await reach(3000, [rule('allow', match)])).action).toBe('allow')
    expect((await reach(5432, [rule('allow', match)])).action).toBe('ask')
  },
)

test('rules keep to their folder and conversation, once each, across a restart', () => {
  const dataDir = tempFolder()
  const drafts = [
    { ...rule('allow', prefix('ls')), scope: 'folder' },
    { ...rule('allow', prefix('pwd')), scope: 'conversation' },
  ]
  new RuleStore(dataDir).add(drafts, '/a', 'one')
  const store = new RuleStore(dataDir)
  store.add(drafts, '/a', 'one')
  expect(store.applicable('/a', 'one')).toMatchObject(drafts)
  expect(store.applicable('/a', 'two')).toMatchObject([drafts[0]])
  expect(store.applicable('/b', 'one')).toEqual([])
  store.forgetConversation('one')
  expect(new RuleStore(dataDir).all()).toMatchObject([drafts[0]])
})

test('rules from a newer release are reported, not dropped', () => {
  const dataDir = tempFolder()
  writeFileSync(join(dataDir, 'rules.json'), '{"v":99}')
  expect(() => new RuleStore(dataDir).applicable('/a', 'one')).toThrow('newerFormat')
})

test('auto mode asks before a command changes the git folder above a subfolder', async () => {
  const { root: top, effect } = policyFor({ '.git/HEAD': '', 'app/a': '' })
  const root = join(top, 'app')
  const action = async (line) =>
    (await effect(commandIn(root, line), { root, mode: 'auto' })).action
  for (const line of [
    'rm -rf ../.git',
    'rm -r ../.git/HEAD',
    `rm -rf '${top}'`,
    'echo >../.git/HEAD',
  ]) {
    expect(await action(line), line).toBe('ask')
  }
  for (const line of ['git commit -am x', 'cat ../.git/HEAD', 'echo >/tmp/x']) {
    expect(await action(line), line).toBe('allow')
  }
})
