// An MCP server that answers from the JSON file that it is given: { instructions, tools }. A tool
// gives its `result`, or else tells how it was called. Tools are listed sixty to a page.
import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

const { instructions, tools } = JSON.parse(readFileSync(process.argv[2], 'utf8'))
const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    instructions,
    capabilities: { tools: {} },
    serverInfo: { name: 'canned', version: '1' },
  }),
  'tools/list'({ cursor = 0 } = {}) {
    const end = Number(cursor) + 60
    return {
      tools: tools.slice(cursor, end),
      nextCursor: end < tools.length ? `${end}` : undefined,
    }
  },
  'tools/call'({ name, arguments: input }) {
    const text = JSON.stringify({ name, input, cwd: process.cwd(), env: process.env })
    return tools.find((tool) => tool.name === name).result ?? { content: [{ type: 'text', text }] }
  },
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: '2.0', id, result: answers[method](params) }))
}
