import { mkdirSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parseProjectFile } from '../../../src/main/extensions/mcp/project-file.ts'
import { Session } from '../../support/engine.ts'
import { needs } from '../../support/limits.ts'
import { writeFiles } from '../../support/temp-folder.ts'

async function skillsIn(session) {
  const { values, problems } = await session.conversation.project.extensions.skills.load()
  expect(problems).toEqual([])
  return values.map(({ name, description }) => `${name}: ${description}`)
}

test.each([
  ['description: Use when: a PDF is named', 'pdf: Use when: a PDF is named'],
  ['description:\u00a0Pasted', 'pdf: Pasted'],
  ['description: Fixes #12 and [more]', 'pdf: Fixes #12 and [more]'],
  ['description: [Beta] `pdf` files:\n  read, "fill"', 'pdf: [Beta] `pdf` files: read, "fill"'],
  ['description: >\n  Folded: one\n  two', 'pdf: Folded: one two'],
  ["description: 'It''s quoted'", "pdf: It's quoted"],
  ['name: PDF Forms # mine\ndescription: 表单', 'PDF-Forms: 表单'],
  ['description: d\nargument-hint: [file] [page]\nmetadata:\n  tags: [a, b]', 'pdf: d'],
])('a skill’s head may be %j', async (head, listed) => {
  const files = { '.claude/skills/pdf/SKILL.md': `---\n${head}\n---\nSteps\n` }
  expect(await skillsIn(await Session.start({ files }))).toEqual([listed])
})

test(
  'skill folders that link to each other, or to the person’s own, load once',
  needs('links'),
  async () => {
    const skill = '---\ndescription: d\n---\nSteps'
    const session = await Session.start({ files: { '.agents/skills/shared/SKILL.md': skill } })
    writeFiles(homedir(), { '.agents/skills/mine/SKILL.md': skill })
    const links = join(session.root, '.claude/skills')
    mkdirSync(links, { recursive: true })
    symlinkSync(join(session.root, '.agents/skills/shared'), join(links, 'shared'), 'junction')
    symlinkSync(join(homedir(), '.agents/skills/mine'), join(links, 'mine'), 'junction')
    expect(await skillsIn(session)).toEqual(['shared: d', 'mine: d'])
  },
)

const A = '"a": { "url": "https://example.com/*x*/mcp" }'

test.each([
  `// servers\n{ /* one,\n two */ "mcpServers": {\n\t${A}, // "the first\n}, }`,
  `{ "inputs": [], "servers": { ${A} } }`,
  `{ ${A} }`,
  `{"mcpServers":{${A},"b":{"command":"b","disabled":true}}}`,
])('.mcp.json may be %j', async (text) => {
  const { mcpServers, problems } = await parseProjectFile(text, '.mcp.json')
  expect(Object.values(mcpServers).map(({ url }) => url)).toEqual(['https://example.com/*x*/mcp'])
  expect(problems).toEqual([])
})

test.each(['{ "args": [] }', '{ "command": "b", "args": [{}] }', 'null'])(
  'the bad server %s is named with its line, and the good one loads',
  async (bad) => {
    const text = `{ "mcpServers": { /*\n*/\n "b": ${bad},\n ${A} } }`
    const { mcpServers, problems } = await parseProjectFile(text, '.mcp.json')
    expect(Object.keys(mcpServers)).toEqual(['a'])
    expect(problems.map(({ params }) => params.line)).toEqual([3])
  },
)

test.each([
  ['{}', '"{a}"', '-o', false],
  ['{}', '"{a}.txt"', '-o', false],
  ['{ type: array }', '"{a}"', ['x', '--output=y'], false],
  ['{}', '--, "{a}"', '-o', true],
  ['{}', '"--name={a}"', '-o', true],
  ['{ enum: [-o] }', '"{a}"', '-o', true],
  ['{ type: integer }', '"{a}"', -1, true],
  ['{ allow_dash: true }', '"{a}"', '-o', true],
])('a YAML tool with parameter %s in %s, given %j, asks: %s', async (type, words, a, asks) => {
  const tool = `name: t\ndescription: d\nparameters:\n  a: ${type}\ncommand: [echo, ${words}]\n`
  const session = await Session.start({ files: { '.countersign/tools/t.yaml': tool } })
  session.model.willCall('t', { a })
  await session.send('Go')
  if (asks) await session.deny()
  await session.finished()
  expect(session.model.lastToolResult()).toContain(asks ? 'denied' : 'cannot begin with "-"')
})
