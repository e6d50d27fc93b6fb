import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { fitSchema } from '../../../src/main/model/tool-schema.ts'
import { Session } from '../../support/engine.ts'
import { approvedCall, cannedServer, serversOf, toolsSent, withServer } from '../../support/mcp.ts'
import { toolFault } from '../../support/scripted/tools.ts'

const string = { type: 'string' }
const form = (name) => ({
  type: 'object',
  properties: { kind: { const: name }, [name]: string },
  required: ['kind', name],
})
const ODD_TOOLS = Object.entries({
  one_of: { oneOf: [form('id'), form('path')] },
  any_of: {
    type: 'object',
    properties: { a: string, b: string },
    anyOf: [{ required: ['a'] }, { required: ['b'] }],
  },
  all_of: {
    type: 'object',
    allOf: [{ $ref: '#/$defs/base' }, form('id')],
    $defs: { base: form('base') },
  },
  lists: {
    type: 'object',
    properties: {
      rows: { type: ['array', 'null'] },
      type: { ...string, anyOf: [{ format: 'uri' }] },
    },
  },
  bare: undefined,
}).map(([name, inputSchema]) => ({ name, inputSchema }))
const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
const says = (text) => ({ type: 'text', text })
const picture = (data) => ({ type: 'image', mimeType: 'image/png', data })
const giving = (result) => withServer(cannedServer([{ name: 't', result }]))

test.each(['messages', 'chat', 'responses'])('odd schemas are fitted for %s', async (dialect) => {
  const session = await withServer(cannedServer(ODD_TOOLS), dialect)
  await session.turn()
  expect(session.entries('assistant')[0].origin.dialect).toBe(dialect)
  const [oneOf, anyOf, allOf, ...others] = toolsSent(session).map(
    (tool) => tool.input_schema ?? tool.parameters,
  )
  expect(oneOf).toMatchObject({
    properties: { kind: { anyOf: [{ const: 'id' }, { const: 'path' }] }, id: string, path: string },
    required: ['kind'],
  })
  expect(anyOf).toMatchObject({ description: 'Give (a) or (b).', required: [] })
  expect(allOf.required).toEqual(['kind', 'base', 'id'])
  expect(others).toHaveLength(2)
})

test('any schema is fitted to what providers take', () => {
  const { schema } = fc.letrec((tie) => {
    const part = fc.oneof({ maxDepth: 3 }, fc.constantFrom(true, {}, string), tie('schema'))
    const parts = fc.array(part, { maxLength: 2 })
    const type = fc.constantFrom(
      'object',
      'array',
      'string',
      ['array', 'null'],
      ['string', 'object'],
    )
    const properties = fc.dictionary(fc.constantFrom('a', 'type', 'anyOf'), part)
    const $ref = fc.constantFrom('#', '#/properties/a', '#/none')
    const keywords = {
      type,
      properties,
      $ref,
      items: fc.oneof(part, parts),
      anyOf: parts,
      oneOf: parts,
      allOf: parts,
    }
    return { schema: fc.record(keywords, { requiredKeys: [] }) }
  })
  const isAccepted = (given) =>
    toolFault({ tools: [{ name: 't', parameters: fitSchema(given) }] }) === undefined
  fc.assert(fc.property(schema, isAccepted), { seed: 7, numRuns: 200 })
})

test.each([
  ['by name', 1, () => "Invalid schema for function 'mcp__s__lists': no"],
  [
    'by position',
    1,
    ({ tools }) => `tools.${tools.length - 2}.custom.input_schema: JSON schema is invalid`,
  ],
  [
    'without saying which',
    5,
    () => 'tools.function.parameters is not a valid moonshot flavored json schema',
  ],
])('a tool that the provider refuses %s is named and left out', async (_, most, wordsFor) => {
  const session = await withServer(cannedServer(ODD_TOOLS))
  const refuse = (body) =>
    body.tools.some(({ name }) => name === 'mcp__s__lists')
      ? { status: 400, message: wordsFor(body) }
      : { text: 'Fine' }
  for (let count = 0; count < 10; count++) session.model.will(refuse)
  await session.turn('One')
  await session.turn('Two')
  expect(session.entries('notice').map(({ words }) => words.params.names)).toEqual([
    'mcp__s__lists',
  ])
  expect(toolsSent(session)).toHaveLength(4)
  expect(session.entries('assistant')).toHaveLength(2)
  expect(session.model.requests.length).toBeLessThanOrEqual(2 + most)
})

test('a failed call with a picture leaves the conversation usable', async () => {
  const session = await giving({ isError: true, content: [says('No such button'), picture(PNG)] })
  expect(await approvedCall(session, 'mcp__s__t')).toMatch(/Failed: No such button/)
  expect(session.lastRequest.raw).toContain(PNG)
})

test('a damaged picture costs neither the text nor the other pictures', async () => {
  const session = await giving({
    content: [says('Saved'), picture('%% no %%'), picture(PNG), null],
  })
  session.engine.services.fitImage = async (image) => {
    if (image.base64 !== PNG) throw new Error('It is damaged.')
    return image
  }
  expect(await approvedCall(session, 'mcp__s__t')).toMatch(/Saved.*left out: It is damaged/s)
  expect(session.entries('result')[0]).toMatchObject({ outcome: 'done', images: [{}] })
})

test.each([
  ['2 rows', '2 rows\n{"rows":[1,2]}'],
  ['{ "rows": [1, 2] }', '{ "rows": [1, 2] }'],
])('structured content beside %j is passed on once', async (text, sent) => {
  const session = await giving({ content: [says(text)], structuredContent: { rows: [1, 2] } })
  expect(await approvedCall(session, 'mcp__s__t')).toBe(sent)
})

test('the middle of a long result can be read from a file', async () => {
  const whole = Array.from({ length: 24_000 }, (_, row) => `第 ${row} row`).join('\n')
  const session = await giving({ content: [says(whole)] })
  const [, path] = /All of it is in (.+) \(use/.exec(await approvedCall(session, 'mcp__s__t'))
  expect(readFileSync(path, 'utf8')).toBe(whole)
  session.model.willCall('read_file', { path, offset: 12_001, limit: 1 })
  await session.turn()
  expect(session.model.lastToolResult()).toContain('第 12000 row')
})

test('every conversation is told of a server that failed to start', async () => {
  const session = await withServer({ command: 'no-such-program-here' })
  await session.turn()
  expect(session.notices()).toEqual(['extensions:serverNotReady'])
  session.conversation = session.engine.conversation(
    (await session.engine.start(session.root, { prompt: 'Again' })).id,
  )
  await session.until(() => session.entries('assistant').length > 0)
  expect(session.notices()).toEqual(['extensions:serverNotReady'])
})

test('200 tools add under 5,000 bytes, and any of them is found and called', async () => {
  const plain = await Session.start()
  await plain.turn()
  expect(toolsSent(plain)).toEqual([])
  const tools = Array.from({ length: 200 }, (_, index) => ({
    name: `manage_project_resource_${index}`,
    description: index === 199 ? 'Archive a widget' : 'Does a thing. '.repeat(30),
    inputSchema: form('id'),
  }))
  const session = await withServer(cannedServer(tools, 'Always archive first.'))
  session.model.willCall('mcp_find', { query: 'widget' })
  await session.turn()
  expect(session.model.requests[0].raw.length - plain.lastRequest.raw.length).toBeLessThan(5000)
  expect(session.model.lastToolResult()).toMatch(
    /Always archive first.*mcp__s__manage_project_resource_199.*"required"/s,
  )

  const name = 'mcp__s__manage_project_resource_199'
  session.model.willCall('mcp_call', { name, arguments: { id: 'w' } })
  await session.send('Archive it')
  expect((await session.approve()).question.effect).toMatchObject({ name, input: { id: 'w' } })
  await session.finished()
  expect(session.model.lastToolResult()).toContain('"input":{"id":"w"}')
  expect(await approvedCall(session, name, { id: 'direct' })).toContain('"id":"direct"')
  expect(session.lastRequest.body.tools).toEqual(session.model.requests[0].body.tools)
})

test('server-everything’s instructions, resources and prompts reach the model', async () => {
  const main = join(
    import.meta.dirname,
    '../../../node_modules/@modelcontextprotocol/server-everything/dist/index.js',
  )
  const session = await withServer({ command: 'node', args: [main] })
  const [uri] = /^\S+\.md/m.exec(await approvedCall(session, 'mcp__s__resources'))
  expect(toolsSent(session)[0].description).toContain(
    'The s server says of its tools:\n# Everything',
  )
  expect(await approvedCall(session, 'mcp__s__resources', { uri })).toMatch(/^# /)

  expect(serversOf(session).prompts.map(({ name }) => name)).toContain('mcp__s__args-prompt')
  await session.turn('/mcp__s__args-prompt')
  expect(session.lastRequest.raw).toContain('It takes <city> [state]')
  await session.turn('/mcp__s__args-prompt "San Jose" CA')
  expect(session.lastRequest.raw).toContain('weather in San Jose, CA')
})

test('among many tools, a limited sub-agent finds and calls its own and no other', async () => {
  const tools = Array.from({ length: 60 }, (_, index) => ({ name: `t${index}` }))
  const session = await withServer(cannedServer(tools))
  session.write({
    '.claude/agents/one.md': '---\nname: one\ndescription: d\ntools: mcp__s__t1\n---\nWork.',
  })
  session.model.willCall('task', { title: 'One', prompt: 'Go', agent: 'one' })
  session.model.willCall('mcp_call', { name: 'mcp__s__t2', arguments: {} })
  session.model.willCall('mcp_call', { name: 'mcp__s__t1', arguments: '{}' })
  await session.send('Go')
  expect((await session.approve()).question.effect.name).toBe('mcp__s__t1')
  await session.finished()
  expect(session.model.requests[1].body.tools.map(({ name }) => name)).toEqual([
    'mcp_find',
    'mcp_call',
  ])
  expect(session.model.requests[2].raw).toContain('There is no tool named mcp__s__t2')
})
