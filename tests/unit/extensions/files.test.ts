import { existsSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { Session } from '../../support/engine.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'

const COUNT_LINES = `name: count_lines
description: Count the lines of a file
parameters:
  path: { type: string, description: File to count }
command: [node, count.cjs, -l, "{path}"]
`
const PROGRAMS = {
  'count.cjs': `const path = process.argv[3]
    console.log(require('fs').readFileSync(path, 'utf8').split('\\n').length - 1, path)`,
  'show.cjs': `console.log(process.argv.slice(2).join('|'))`,
}
/** How a command is shown depends on the shell. */
const unquoted = (command) => command.replace(/^& /, '').replaceAll("'", '')
const TOOL_FILE = '.countersign/tools/count.yaml'
const toolNames = (session) => session.lastRequest.body.tools.map(({ name }) => name)
const skill = (name) =>
  `---\nname: ${name}\ndescription: About ${name}\n---\nThe steps of ${name}.\n`

test('a YAML tool’s argument stays one word, and the prompt shows the final command', async () => {
  const path = 'a b; touch p $(touch q) {path}'
  const session = await Session.start({
    files: { ...PROGRAMS, [TOOL_FILE]: COUNT_LINES, [path]: '1\n2\n3\n' },
  })
  session.model.willCall('count_lines', { path }).willCall('count_lines', { path: 7 })
  await session.send('Count')
  const { command } = (await session.approve()).question.effect
  expect(unquoted(command)).toBe(`node count.cjs -l ${path}`)
  expect(command).toContain(` '${path}'`)
  await session.finished()
  expect(session.model.toolResults().map(({ text }) => text)).toEqual([
    expect.stringContaining(`3 ${path}`),
    expect.stringContaining('Invalid arguments'),
  ])
  expect(['p', 'q'].filter((name) => existsSync(join(session.root, name)))).toEqual([])
})

test('lists, defaults, optional arguments and words that look like numbers', async () => {
  const tool = `name: show
description: Show
parameters:
  words: { type: array }
  depth: { type: integer, default: 2 }
  label: { required: false }
command: [node, show.cjs, 007, no, "--depth={depth}", "--label={label}", "{words}"]
`
  const session = await Session.start({ files: { ...PROGRAMS, [TOOL_FILE]: tool } })
  session.model.willCall('show', { words: ['a b', 'c'] })
  await session.send('Show')
  await session.approve()
  await session.finished()
  expect(session.model.lastToolResult()).toContain('007|no|--depth=2|a b|c')
})

test.each([
  ['broken syntax', 'name: x\ndescription: [unclosed\ncommand: [ls]\n', 3],
  ['a built-in’s name', 'description: d\nname: bash\ncommand: [ls]\n', 2],
  ['an unknown field', 'name: x\ndescription: d\ncommand: [ls]\ncomand: [ls]\n', 4],
  ['a command in one string', 'name: x\ndescription: d\ncommand: ls -l\n', 3],
  ['an unknown parameter', 'name: x\ndescription: d\ncommand:\n  - ls\n  - "{pth}"\n', 5],
  [
    'an argument in a script',
    'name: x\ndescription: d\nparameters: { a: {} }\ncommand: [sh, -c, "echo {a}"]\n',
    4,
  ],
])('a tool file with %s is named with its line, and the others load', async (_, text, line) => {
  const session = await Session.start({
    files: { '.countersign/tools/bad.yaml': text, [TOOL_FILE]: COUNT_LINES },
  })
  await session.turn()
  expect(session.entries('notice').map(({ words }) => words.params)).toEqual([
    expect.objectContaining({ path: join(session.root, '.countersign/tools/bad.yaml'), line }),
  ])
  expect(toolNames(session)).toContain('count_lines')
})

test.each(['utf8', 'utf16le', 'gbk'])(
  'a tool file saved on Windows as %s loads',
  async (encoding) => {
    const description = '统计一个文件的行数，并返回结果。'
    const text = COUNT_LINES.replace('Count the lines of a file', description).replaceAll(
      '\n',
      '\r\n',
    )
    const session = await Session.start({
      files: { [TOOL_FILE]: iconv.encode(text, encoding, { addBOM: true }) },
    })
    await session.turn()
    expect(session.lastRequest.body.tools.at(-1)).toMatchObject({
      name: 'count_lines',
      description,
    })
  },
)

test('a tool is offered once its file appears, and a change to the file voids its rule', async () => {
  const session = await Session.start({ files: { a: 'a\n' } })
  await session.turn()
  expect(toolNames(session)).not.toContain('count_lines')
  session.write({ [TOOL_FILE]: COUNT_LINES })

  session.model.willCall('count_lines', { path: 'a' }).willCall('count_lines', { path: './a' })
  await session.send('Count')
  await session.answer(({ suggestions }) => ({
    action: 'approve',
    rules: suggestions.map((match) => ({ decision: 'allow', scope: 'folder', match })),
  }))
  await session.finished()
  expect(session.entries('decision').map(({ by }) => by)).toEqual(['user', 'rule'])

  session.write({ [TOOL_FILE]: COUNT_LINES.replace('-l', '-c') })
  session.model.willCall('count_lines', { path: 'a' })
  await session.send('Again')
  expect(unquoted((await session.prompt()).question.effect.command)).toBe('node count.cjs -c a')
})

test('instructions come from the person, the folder, and the folders that the agent works in', async () => {
  const session = await Session.start({
    files: {
      'AGENTS.md': 'ROOT',
      'CLAUDE.md': 'SHADOWED',
      'web/CLAUDE.md': 'NESTED',
      'web/src/a': 'a',
      'api/AGENTS.md': 'UNVISITED',
    },
  })
  writeFiles(session.dataDir, { 'AGENTS.md': 'PERSONAL' })
  session.model.willCall('read_file', { path: 'web/src/a' })
  await session.turn()
  session.write({ 'AGENTS.md': 'REVISED' })
  await session.turn()
  const found = ({ raw }) => raw.match(/PERSONAL|ROOT|SHADOWED|NESTED|UNVISITED|REVISED/g)
  expect(session.model.requests.map(found)).toEqual([
    ['PERSONAL', 'ROOT'],
    ['PERSONAL', 'ROOT', 'NESTED'],
    ['PERSONAL', 'ROOT', 'NESTED', 'REVISED'],
  ])
})

test('an AGENTS.md that links out of the folder is not sent', needs('links'), async () => {
  const session = await Session.start()
  symlinkSync(join(tempFolder({ key: 'PRIVATE' }), 'key'), join(session.root, 'AGENTS.md'))
  await session.turn()
  expect(session.lastRequest.raw).not.toContain('PRIVATE')
  expect(session.notices()).toEqual(['extensions:leadsOutside'])
})

test('a skill’s body is sent only when the model or the person calls for it', async () => {
  const session = await Session.start({
    files: {
      '.agents/skills/deploy/SKILL.md': skill('deploy'),
      '.claude/skills/review/SKILL.md': skill('review'),
    },
  })
  writeFiles(session.dataDir, {
    'skills/own/SKILL.md': skill('own'),
    'skills/own/more.md': 'Further reading',
  })
  session.model.willCall('skill', { name: 'own' })
  session.model.willCall('read_file', { path: join(session.dataDir, 'skills/own/more.md') })
  await session.turn()
  expect(session.model.requests[0].raw.match(/About \w+|The steps/g)).toEqual([
    'About deploy',
    'About review',
    'About own',
  ])
  expect(session.lastRequest.raw).toMatch(/The steps of own.*Further reading/)

  await session.turn('/review the last commit')
  expect(session.lastRequest.raw.match(/The steps of \w+/g)).toEqual([
    'The steps of own',
    'The steps of review',
  ])
})

test('a folder without extensions adds nothing to a request', async () => {
  const session = await Session.start()
  await session.turn('Hello')
  expect(toolNames(session)).not.toContain('skill')
  expect(session.lastRequest.body.messages).toHaveLength(1)
  expect(session.lastRequest.raw).not.toContain('<countersign>')
})
