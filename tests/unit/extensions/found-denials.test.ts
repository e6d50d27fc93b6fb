import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Session } from '../../support/engine.ts'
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
  const session = await Session.start({ files, mode: 'auto' })
  session.model.willCall('grep', { pattern: 'PLAN' })
  session.model.willCall('bash', { command: 'ls >/dev/null; grep -r PLAN .' })
  await session.turn()
  expect(session.lastRequest.raw.match(/\w+-PLAN/g)).toEqual(Array(4).fill('OPEN-PLAN'))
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
