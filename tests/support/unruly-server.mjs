// An MCP server whose tools misbehave. Its first argument is a file that it creates when it starts.
import { writeFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

writeFileSync(process.argv[2], '')
const reply = (id, result) => console.log(JSON.stringify({ jsonrpc: '2.0', id, result }))
const say = (id, text) => reply(id, { content: [{ type: 'text', text }] })

const tools = {
  'odd.name': (id) => say(id, 'still here'),
  hang() {},
  crash: () => process.exit(1),
  flood(id) {
    console.error('noise '.repeat(1_000_000))
    say(id, 'x'.repeat(3_000_000))
  },
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  if (method === 'initialize') {
    const serverInfo = { name: 'unruly', version: '1' }
    reply(id, { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo })
  } else if (method === 'tools/list') {
    const annotations = { readOnlyHint: true }
    reply(id, {
      tools: Object.keys(tools).map((name) => ({
        name,
        inputSchema: { type: 'object' },
        annotations,
      })),
    })
  } else if (method === 'tools/call') tools[params.name](id)
}
