// An empty window, and the least loop that runs commands on a pty and discards most of their output.
import { app, BrowserWindow } from 'electron'
import { spawn } from 'node-pty'

function run(command) {
  let tail = Buffer.alloc(0)
  const terminal = spawn('bash', ['-c', command], { encoding: null })
  terminal.onData((bytes) => (tail = Buffer.concat([tail.subarray(-100), bytes.subarray(-100)])))
  return new Promise((resolve) => terminal.onExit(() => resolve(`${tail.toString()}.`)))
}

async function converse() {
  const messages = [{ role: 'user', content: 'Go' }]
  const tools = [{ name: 'bash', input_schema: { type: 'object' } }]
  for (;;) {
    const body = JSON.stringify({ model: 'scripted', max_tokens: 1, stream: true, messages, tools })
    const response = await fetch(`${process.env.ANTHROPIC_BASE_URL}/v1/messages`, {
      method: 'POST',
      body,
    })
    const events = (await response.text()).match(/(?<=^data: ).*/gm).map((data) => JSON.parse(data))
    const call = events.find((event) => event.content_block?.type === 'tool_use')?.content_block
    if (!call) return
    const input = JSON.parse(events.map((event) => event.delta?.partial_json ?? '').join(''))
    const result = { type: 'tool_result', tool_use_id: call.id, content: await run(input.command) }
    messages.push(
      { role: 'assistant', content: [{ ...call, input }] },
      { role: 'user', content: [result] },
    )
  }
}

void app.whenReady().then(() => {
  void new BrowserWindow({ width: 1280, height: 820 }).loadURL('data:text/html,<p>Bare')
  return converse()
})
