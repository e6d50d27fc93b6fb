import { execFileSync } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { isDeniedPath } from '../../../src/main/policy/denied-paths.ts'
import { Session } from '../../support/engine.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { lines, policyFor, prefix, rule } from './support.ts'

const denial = (pattern) => ({ ...rule('deny', { kind: 'read', pattern }), scope: 'folder' })
const AS_SOMEONE = ['-c', 'user.name=T', '-c', 'user.email=t@example.com']
const git = (cwd, ...args) =>
  execFileSync('git', [...AS_SOMEONE, ...args], { cwd, stdio: 'pipe', encoding: 'utf8' })
const FILES = { 'private/pay.csv': 'Ada,9000\n', 'api/notes.secret': 'plum\n', 'team.md': 'Ada\n' }
const RULES = [denial('private/**'), denial('*.secret')]

test('a file that may not be read stays out of a search of its folder', async () => {
  const session = await Session.start({ files: { 'hr/pay.csv': 'Ada,9', 'team.md': 'Ada' } })
  session.engine.rules.add([denial('hr')], session.root)
  session.model.willCall('grep', { pattern: 'Ada' })
  session.model.willSay('Done.')
  await session.turn()
  expect(session.model.lastToolResult()).toBe('team.md:1:Ada')
})

test('a pattern denies what git would ignore by it', () => {
  const paths = lines`
    a.secret
    api/a.secret
    private/x
    private/deep/y.csv
    api/private/x
    api/docs/x.csv
    docs/x.csv
    docs/more/x.csv
    app/(admin)/page.tsx
    资料/工资 表.csv`
  const patterns = lines`
    *.secret
    /a.secret
    private
    private/
    /private
    private/**
    **/private/x
    docs/*.csv
    docs/**/*.csv
    ?.csv
    [xy].csv
    app/(admin)
    工资 表.csv`
  const root = tempFolder(Object.fromEntries(paths.map((path) => [path, ''])))
  git(root, 'init')
  for (const pattern of patterns) {
    const ignored = git(root, 'ls-files', '-z', '--others', '--ignored', `--exclude=${pattern}`)
    const denied = paths.filter((path) => isDeniedPath(pattern, join(root, path), [root]))
    expect([pattern, ...denied.sort()]).toEqual([
      pattern,
      ...ignored.split('\0').slice(0, -1).sort(),
    ])
  }
})

test('a command that names a denied file is refused, and one that only has the word is not', async () => {
  const policy = policyFor({ ...FILES, '.git/HEAD': '' })
  const context = { mode: 'auto', rules: RULES }
  for (const line of lines`
    awk 1 private/pay.csv
    cd api && some-tool notes.secret
    some-tool --from=api/notes.secret
    some-tool private/*
    git show HEAD:private/pay.csv
    cd api; git cat-file -p HEAD~2:gone.secret
    bash -c 'od private/pay.csv'`) {
    expect([line, (await policy.command(line, context)).action]).toEqual([line, 'refuse'])
  }
  for (const line of lines`
    grep -rn private api
    echo private/ >> .gitignore
    git commit -m "fix: keep private/pay.csv out"`) {
    expect([line, (await policy.command(line, context)).action]).toEqual([line, 'allow'])
  }
  expect((await policy.path('write', 'private/pay.csv', context)).action).toBe('refuse')
})

test('without a sandbox, no rule lets a command read a whole folder unasked', async () => {
  const policy = policyFor(FILES)
  const context = { rules: [...RULES, rule('allow', prefix('grep'))] }
  const verdict = (line) => policy.command(line, context, { confinement: 'unconfined' })
  expect((await verdict('grep Ada team.md')).action).toBe('allow')
  expect((await verdict('grep -r Ada .')).cautions).toEqual([{ key: 'project:deniedNotHidden' }])
  for (const line of ['grep -rn Ada', 'echo | grep -r Ada', 'rg Ada', 'rg --max-count 1 Ada']) {
    expect((await verdict(line)).cautions, line).toEqual([{ key: 'project:deniedNotHidden' }])
  }
  expect((await verdict('grep Ada team.md | rg Ada')).action).toBe('allow')
  expect((await verdict(`node -e "read('api/notes.secret')"`)).action).toBe('refuse')
})

test('a denied folder that is a link covers its target', needs('links'), async () => {
  const policy = policyFor({ 'data/pay.csv': '' })
  symlinkSync('data', join(policy.root, 'private'), 'junction')
  expect((await policy.path('read', 'data/pay.csv', { rules: RULES })).action).toBe('refuse')
})

test.each(['loose', 'packed', 'worktree'])(
  'the sandbox hides denied files and git’s copies of them, and git goes on working: %s',
  needs('bubblewrap'),
  async (kind) => {
    const session = await Session.start({ files: { ...FILES, 'kept.secret': 'quince\n' } })
    const { root, model, engine } = session
    git(root, 'init')
    git(root, 'add', '.')
    git(root, 'commit', '-m', 'First')
    git(root, 'rm', 'api/notes.secret')
    session.write({
      'private/pay.csv': 'Ada,9500\n',
      'api/new.secret': 'pear\n',
      '.gitignore': '*.secret',
    })
    git(root, 'commit', '-am', 'Second')
    if (kind !== 'loose') git(root, 'gc', '--quiet')
    if (kind === 'worktree') {
      session.conversation = engine.conversation((await engine.startInWorktree(root)).id)
    }
    const { folder } = session.conversation.summary
    await session.conversation.configure({ mode: 'auto' })
    model.willCall('bash', { command: 'true' }).willSay('The shell runs before the rules come.')
    await session.turn()
    engine.rules.add(RULES, root)

    const reads = `grep -r . . ${root} --exclude-dir=.git; git log -p; git show HEAD~1; git grep . HEAD~1; git cat-file --batch-all-objects --batch`
    const work = `echo more >> team.md; git add -A; git ${AS_SOMEONE.join(' ')} commit -qm Third; git log --format=%s`
    model.willCall('bash', { command: reads }).willCall('bash', { command: work }).willSay('Done.')
    await session.turn()
    const told = session
      .entries('result')
      .map(({ text }) => text)
      .join('\n')
    expect(told).toContain('team.md:Ada')
    expect(told).not.toMatch(/Ada,9|plum|pear|quince/)
    expect(model.lastToolResult()).toContain('Third\nSecond\nFirst')
    expect(git(folder, 'show', 'HEAD:private/pay.csv', 'HEAD:team.md')).toBe(
      'Ada,9500\nAda\nmore\n',
    )
    git(root, 'fsck', '--full')
  },
)
