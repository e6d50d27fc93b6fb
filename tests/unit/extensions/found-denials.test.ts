import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Session } from '../../support/engine.ts'
import { can } from '../../support/limits.ts'
import { writeFiles } from '../../support/temp-folder.ts'

const settings = (permissions) => ({ '.claude/settings.json': JSON.stringify({ permissions }) })
const onLinux = test.runIf(process.platform === 'linux')
const textOf = (session, path) => readFileSync(join(session.root, path), 'utf8')
const many = (count, pathOf) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [pathOf(at), 'TOP-PLAN']))

async function outputs(files, ...commands) {
  const session = await Session.start({ files, mode: 'auto' })
  for (const command of commands) session.model.willCall('bash', { command })
  await session.turn()
  return { session, texts: session.entries('result').map(({ text }) => text) }
}

test('a subfolder’s denials hold for its own files, and the rest of its settings is listed', async () => {
  const permissions = { deny: ['Read(./keys/**)', 'Read(//**)', 'Bash(ls:*)'] }
  const files = {
    '应用 [1]/.cursorignore': '\ufeffprivate/\r\n*.csv\r\n!open.csv\r\n',
    '应用 [1]/deep/private/a': 'TOP-PLAN',
    '应用 [1]/pay.csv': 'TOP-PLAN',
    '应用 [1]/open.csv': 'OPEN-PLAN',
    'api/.claude/settings.json': JSON.stringify({ permissions }),
    'api/keys/a': 'TOP-PLAN',
    'other.csv': 'OPEN-PLAN',
  }
  const session = await Session.start({ files, mode: can('sandbox') ? 'auto' : 'ask' })
  session.model.willCall('grep', { pattern: 'PLAN' })
  // With no sandbox to hide the files, the command would ask.
  if (can('sandbox')) session.model.willCall('bash', { command: 'ls >/dev/null; grep -r PLAN .' })
  await session.turn()
  const found = session.lastRequest.raw.match(/\w+-PLAN/g)
  expect(found).toEqual(Array(can('sandbox') ? 4 : 2).fill('OPEN-PLAN'))
  expect(session.entries('notice').map(({ words }) => words.params)).toEqual([
    { files: 'api/.claude/settings.json' },
  ])
})

onLinux('no program writes what a rule denies writing, and builds keep their output', async () => {
  const deny = ['Edit(/locked/**)', 'Write(*.sql)', 'Edit(dist/**)']
  const script = `for f in locked/a locked/new db/old.sql db/new.sql db/b dist/a; do echo x >$f; done`
  const files = { 'locked/a': 'A', 'db/old.sql': 'A', 'dist/a': 'A', 'w.sh': script }
  const { session, texts } = await outputs({ ...settings({ deny }), ...files }, 'sh w.sh')
  const after = ['locked/a', 'db/old.sql', 'db/b', 'dist/a'].map((path) => textOf(session, path))
  expect(after).toEqual(['A', 'A', 'x\n', 'x\n'])
  for (const path of ['locked/new', 'db/new.sql'])
    expect(existsSync(join(session.root, path))).toBe(false)
  expect(texts[0].match(/rules deny writing/g)).toHaveLength(2)
  expect(texts[0]).not.toContain('outside: true')
})

onLinux('a pattern that matches thousands of files in a few folders hides them all', async () => {
  const files = { ...many(2100, (at) => `data/${at % 3}/${at}.csv`), 'data/0/README': '' }
  const more = { '.cursorignore': '*.csv', 'open.txt': 'OPEN-PLAN', 'r.sh': 'grep -rhs PLAN .' }
  const { texts } = await outputs({ ...files, ...more }, 'sh r.sh; rm r.sh')
  expect(texts[0].match(/\w+-PLAN/g)).toEqual(['OPEN-PLAN'])
})

test('Codex’s settings that have no effect are listed', async () => {
  const server = '[mcp_servers.a]\ncommand = "a"\nenabled = false\ntool_timeout_sec = 5\n'
  const session = await Session.start({
    files: { '.codex/config.toml': `sandbox_mode = "read-only"\n${server}` },
  })
  writeFiles(homedir(), { '.codex/config.toml': 'notify = ["x"]\r\n[model_providers.p]\r\n' })
  const { unused } = await session.conversation.agent.project.extensions.settings.load()
  expect(unused.map(({ params }) => params.what)).toEqual([
    'sandbox_mode, mcp_servers.a.tool_timeout_sec',
    'notify',
  ])
})

onLinux('a search finds no denied file, though builds can use the bulky ones', async () => {
  const files = {
    '.cursorignore': '*.log\ndist/\n*.pem\n*.map\n',
    'logs/app.log': 'TOP-PLAN',
    'dist/a.js': 'TOP-PLAN',
    'node_modules/p/ca.pem': 'TOP-PLAN',
    ...many(1100, (at) => `web/node_modules/p/${at}.map`),
    'open.txt': 'OPEN-PLAN',
    'build.sh': 'cat dist/a.js node_modules/p/ca.pem | wc -c',
  }
  const { texts } = await outputs(
    files,
    'grep -r PLAN .',
    'find . -type f | xargs grep PLAN | sort',
    'find . -type f -exec grep -H PLAN {} +',
    'sh build.sh',
  )
  expect(texts.pop()).toMatch(/^16\n/)
  for (const text of texts) expect(text.match(/\w+-PLAN/g)).toEqual(['OPEN-PLAN'])
})

const COMMIT = 'git add -A; git -c user.name=A -c user.email=a@example.com commit -qm a'

async function afterSetUp(files, setUp, ...commands) {
  const session = await Session.start({ files, mode: 'auto' })
  execFileSync('sh', ['-ec', `git init -qb main; ${COMMIT}; ${setUp}`], { cwd: session.root })
  for (const command of commands) session.model.willCall('bash', { command })
  await session.turn()
  return { session, texts: session.entries('result').map(({ text }) => text) }
}

onLinux('moves, builds and installs go on beside files that may not be written', async () => {
  const made = 'web/dist/a.d.ts .venv/lib/site-packages/p/a.d.ts vendor/a.d.ts'
  const files = {
    ...settings({ deny: ['Edit(**/*.d.ts)'] }),
    '.gitignore': 'dist\n.venv\n',
    'src/a.d.ts': 'A',
    'src/b.ts': 'B',
    'build.sh': `for f in ${made}; do mkdir -p $(dirname $f); echo x >$f; done`,
  }
  const { session } = await afterSetUp(files, ':', 'git mv src/b.ts b.ts', 'sh build.sh')
  const areThere = ['b.ts', ...made.split(' ')].map((path) => existsSync(join(session.root, path)))
  expect(areThere).toEqual([true, true, true, false])
})

onLinux('git does not begin a switch that brings a file which would be set aside', async () => {
  const branches = { test: 'src/新.Test.tsx', power: 'src/.mcp.json', plain: 'src/latest.ts' }
  const { texts } = await afterSetUp(
    { ...settings({ deny: ['Edit(**/*.test.{ts,tsx})'] }), 'src/a.ts': 'A' },
    Object.entries(branches)
      .map(([name, path]) => `git switch -qc ${name}; : >${path}; ${COMMIT}; git switch -q main`)
      .join('; '),
    ...Object.keys(branches).map((name) => `git switch -q ${name}; git status -sb`),
  )
  expect(texts[0]).toMatch(/did nothing: it would change src\/新.Test.tsx.*\n## main\n\[/)
  expect(texts[1]).toMatch(/did nothing: it would change src\/.mcp.json.*\n## main\n\[/)
  expect(texts[2]).toMatch(/^## plain\n\[/)
})

onLinux('thousands of scattered images and tests stop no command', async () => {
  const files = {
    ...settings({ deny: ['Edit(**/*.test.ts)', 'Edit(/locked/**)'] }),
    '.cursorignore': '*.png\n*.log\n',
    ...many(2100, (at) => `src/${at}.png`),
    ...many(2100, (at) => `src/${at}.test.ts`),
    'a.log': 'TOP-PLAN',
    'locked/a': 'A',
    'open.txt': 'OPEN-PLAN',
    'w.sh': 'echo x >locked/a; echo x >src/7.test.ts',
  }
  const { session, texts } = await outputs(files, 'grep -r --exclude-dir=src PLAN .', 'sh w.sh')
  expect(texts[0].match(/\w+-PLAN/g)).toEqual(['OPEN-PLAN'])
  expect(textOf(session, 'locked/a')).toBe('A')
  expect(texts[1].match(/[\w.]+(?=, and it changed)/g)).toEqual(['7.test.ts'])
})

onLinux('commands start though the hidden paths would not fit in one variable', async () => {
  const pathOf = (at) => `data/${'long-name-'.repeat(20)}${at}.csv`
  const { texts } = await outputs(
    { '.cursorignore': '*.csv', ...many(700, pathOf) },
    'sh -c "echo ran"',
  )
  expect(texts[0]).toMatch(/^ran\n/)
})

onLinux('the model is told how to move a file out of a folder with a hidden one', async () => {
  const files = { '.cursorignore': '*.csv', 'web/a.csv': 'TOP-PLAN', 'web/b': 'B' }
  const { session, texts } = await afterSetUp(files, ':', 'git mv web/b b', 'mv web/b b')
  expect(texts[0]).toContain('Plain mv works')
  expect(textOf(session, 'b')).toBe('B')
})

test('a refusal names its rule', async () => {
  const { texts } = await outputs({ '.cursorignore': '*.log', 'a.log': 'A' }, 'ls; cat a.log')
  expect(texts[0]).toContain('forbids this (read *.log)')
})

onLinux(
  'a program that moves the folder of a file that may not be written is reported',
  async () => {
    const files = { ...settings({ deny: ['Edit(*.sql)'] }), 'db/a.sql': 'A', 'w.sh': 'mv db old' }
    const { texts } = await outputs(files, 'sh w.sh', 'sh -c :')
    expect(texts[0]).toContain('db/a.sql, and it changed')
    expect(texts[1]).toBe('[exit status 0]')
  },
)
