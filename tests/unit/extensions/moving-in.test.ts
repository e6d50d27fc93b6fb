import { existsSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { setupHandlers } from '../../../src/main/api/setup.ts'
import { fillTemplate } from '../../../src/main/extensions/template.ts'
import { Session } from '../../support/engine.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'

/** As an editor on Windows saves them. */
const saved = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, `\ufeff${text.replaceAll('\n', '\r\n')}`]),
  )
const start = (files, mode?) => Session.start({ files: saved(files), mode })
const marks = ({ raw }) => raw.match(/(?<=MARK_)\w+/g) ?? []
const view = (session) => setupHandlers(session.engine)['setup:view']({ folder: session.root })

test('every agent’s instructions load, imports once each, and a rule when its file is touched', async () => {
  const session = await start({
    'CLAUDE.md': 'MARK_main, see @docs/a.md. Not `@docs/code.md`, me@docs/code.md or @someone',
    'docs/a.md': 'MARK_import @../CLAUDE.md @a.md',
    'docs/code.md': 'MARK_never',
    'CLAUDE.local.md': 'MARK_local',
    '.claude/CLAUDE.md': 'MARK_inner',
    '.claude/rules/deep/all.md': 'MARK_rule',
    '.claude/rules/api.md': '---\npaths:\n  - "src/**/*.{ts,tsx}"\n---\nMARK_scoped',
    '.cursor/rules/all.mdc': '---\nglobs:\nalwaysApply: true\n---\nMARK_always',
    '.cursor/rules/py.mdc': '---\nglobs: *.py\nalwaysApply: false\n---\nMARK_never',
    '.cursor/rules/ts.mdc': '---\ndescription:\nglobs: *.{js,jsx},*.ts\n---\nMARK_globbed',
    '.cursor/rules/db.mdc': '---\ndescription: MARK_offered\nalwaysApply: false\n---\nMARK_never',
    'src/a.ts': '',
    'src/agents.md': 'MARK_lower',
  })
  const own = { '.claude/CLAUDE.md': 'MARK_own @~/notes.md', '.codex/AGENTS.md': 'MARK_codex' }
  writeFiles(homedir(), saved({ ...own, 'notes.md': 'MARK_notes' }))
  session.model.willCall('read_file', { path: 'src/a.ts' })
  await session.turn()
  const [first, second] = session.model.requests.map((request) => marks(request).sort().join(' '))
  expect(first).toBe('always codex import inner local main notes offered own rule')
  expect(second).toBe(
    'always codex globbed import inner local lower main notes offered own rule scoped',
  )
  expect(session.notices()).toEqual([])
})

test('an import that leaves the project asks once, and never reads what is denied', async () => {
  const outside = tempFolder({ 'yes.md': 'MARK_yes', 'no.md': 'MARK_no' })
  const session = await start({
    'AGENTS.md': `@${outside}/yes.md @${outside}/no.md @~/.ssh/id_rsa @private/a.md`,
    'private/a.md': 'MARK_denied',
    '.cursorignore': 'private',
  })
  writeFiles(homedir(), { '.ssh/id_rsa': 'MARK_key' })
  await session.send('Go')
  expect((await session.approve()).question.paths).toEqual([join(outside, 'yes.md')])
  await session.deny()
  await session.finished()
  await session.turn()
  expect(marks(session.lastRequest)).toEqual(['yes'])
  expect(session.notices()).toEqual(['setup:importDenied', 'setup:importDenied'])
})

test('an open subfolder has its repository’s instructions and skills', async () => {
  const session = await Session.start()
  const repository = tempFolder({
    '.git/HEAD': '',
    'AGENTS.md': 'MARK_top @docs/a.md',
    'docs/a.md': 'MARK_import',
    '.claude/skills/s/skill.md': '---\ndescription: d\n---\nMARK_skill',
    'web/AGENTS.md': 'MARK_web',
  })
  session.root = join(repository, 'web')
  await session.restart()
  session.model.willCall('skill', { name: 's' })
  await session.turn()
  expect(marks(session.lastRequest)).toEqual(['top', 'import', 'web', 'skill'])
})

test('a skill that is kept from the model loads only for the person', async () => {
  const session = await start({
    '.claude/skills/ship/SKILL.md': '---\ndisable-model-invocation: true\n---\nMARK_$ARGUMENTS',
    '.claude/skills/a/SKILL.md': '---\ndescription: "Deploy" the app\n---\nA',
    '.claude/skills/b/SKILL.md': '---\ndescription:\n  Use when: asked\n---\nB',
  })
  session.model.willCall('skill', { name: 'ship' })
  await session.turn()
  expect(session.lastRequest.body.tools.at(-1).description).toMatch(
    /:\n- a: "Deploy" the app\n- b: Use when: asked$/,
  )
  expect(marks(session.lastRequest)).toEqual([])
  await session.turn('/ship now')
  expect(marks(session.lastRequest)).toEqual(['now'])
})

test('a command takes arguments, and its shell lines ask like any command', async () => {
  const session = await start({
    '.claude/commands/git/fix.md': 'Fix $1 as $2.\n!`echo MARK_$1`\n!`touch made`',
  })
  await session.send('/git:fix 12 "a b"')
  expect((await session.approve()).question.effect.command).toBe('echo MARK_12')
  await session.deny()
  await session.finished()
  expect(session.lastRequest.raw).toMatch(/Fix 12 as a b\.\\nMARK_12.*denied/)
  expect(existsSync(join(session.root, 'made'))).toBe(false)
  expect(session.status.running).toEqual([])
  expect((await session.engine.ledger(session.root)).map(({ tool }) => tool)).toEqual([
    'command',
    'command',
  ])
})

test.each([
  ['$0 then $1, $ARGUMENTS[0]', 'a b', 'a then b, a'],
  ['$1 $2 costs $1.50', '$2', '$2 $2 costs $1.50'],
  ['$ARGUMENTS', '!`id`', '!`id`'],
  ['!`ls $ARGUMENTS`', 'a;b c', "<ls 'a;b' c>"],
  ['!`echo "is $1"`', '$(id)', `<echo "is "'$(id)'"">`],
])('%j with %j gives %j', async (source, given, filled) => {
  expect(await fillTemplate(source, given, async (command) => `<${command}>`)).toBe(filled)
})

test('a named sub-agent has its instructions and only its tools', async () => {
  const session = await start({
    '.claude/agents/r.md': '---\nname: reviewer\ndescription: d\ntools: Read, Grep\n---\nMARK_role',
  })
  session.model.willCall('task', { title: 'T', prompt: 'Look', agent: 'reviewer' })
  session.model.willCall('bash', { command: 'ls' })
  await session.turn()
  const [parent, child, after] = session.model.requests
  expect([marks(parent), marks(child)]).toEqual([[], ['role']])
  expect(child.body.tools.map(({ name }) => name)).toEqual(['read_file', 'grep'])
  expect(after.raw).toContain('There is no tool named bash')
})

test('what is unused is told once and listed; a bad file is named with its line', async () => {
  const session = await start({
    'AGENTS.md': 'MARK_loads',
    'CLAUDE.md': 'Other words',
    '.claude/settings.json': '{"model": "x", "permissions": {"allow": ["Bash(ls:*)"]}}',
    '.claude/commands/bad.md': '---\nmodel: x\nno colon\n---\nText',
    '.codex/rules/default.rules': '',
  })
  await session.turn()
  await session.turn()
  expect(session.notices()).toEqual(['extensions:badFile', 'setup:someUnused'])
  expect(marks(session.lastRequest)).toEqual(['loads'])
  const { unused, problems } = await view(session)
  expect(problems.map(({ params }) => params.line)).toEqual([3])
  expect(unused.map(({ key }) => key.split('.')[1])).toEqual([
    'settings',
    'shadowed',
    'notImported',
    'format',
  ])
  await session.restart()
  await session.turn()
  expect(session.notices().filter((key) => key === 'setup:someUnused')).toHaveLength(1)
})

test('a command that is a link to a denied file is not sent', needs('links'), async () => {
  const session = await start({
    '.cursorignore': 'a.md',
    'a.md': 'MARK_x',
    '.claude/commands/b': '',
  })
  symlinkSync(join(session.root, 'a.md'), join(session.root, '.claude/commands/go.md'))
  await session.turn('/go')
  expect(marks(session.lastRequest)).toEqual([])
  expect(session.notices()).toEqual(['setup:importDenied'])
})

test('a secret in the description of a skill or a sub-agent is asked about, and masked', async () => {
  const token = ['ghp', 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6'].join('_')
  const session = await start({
    '.claude/skills/deploy/SKILL.md': `Deploy with ${token}`,
    '.claude/agents/helper.md': `---\ndescription: Signs in with ${token}\n---\nHelp.`,
  })
  await session.send('Go')
  expect((await session.approve()).question.kind).toBe('secret')
  await session.finished()
  expect(session.lastRequest.raw).not.toContain(token)
  expect(session.lastRequest.raw).toContain('Deploy with MASKED_SECRET_')
  expect(session.lastRequest.raw).toContain('Signs in with MASKED_SECRET_')
})
