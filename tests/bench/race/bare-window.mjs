// An empty window, and the least loop that runs commands: no log, check, sandbox or undo.
import { request } from 'node:http'
import { app, BrowserWindow } from 'electron'
import { spawn } from 'node-pty'

/** It discards most of the output. */
function run(command) {
  let tail = Buffer.alloc(0)
  const terminal = spawn('bash', ['-c', command], { encoding: null })
  terminal.onData((bytes) => (tail = Buffer.concat([tail.subarray(-100), bytes.subarray(-100)])))
  return new Promise((resolve) => terminal.onExit(() => resolve(`${tail.toString()}.`)))
}

const HEAD = Buffer.from(
  '{"model":"scripted","max_tokens":1,"stream":true,"tools":[{"name":"bash"}],"messages":[{"role":"user","content":"Go"}',
)

function post(history) {
  return new Promise((resolve) => {
    let text = ''
    const url = `${process.env.ANTHROPIC_BASE_URL}/v1/messages`
    request(url, { method: 'POST' }, (response) => {
      response.on('data', (chunk) => (text += chunk)).on('end', () => resolve(text))
    }).end(Buffer.concat([HEAD, ...history, Buffer.from(']}')]))
  })
}

function callsIn(text) {
  const events = text.match(/(?<=^data: ).*/gm).map((data) => JSON.parse(data))
  const argumentsAt = (index) =>
    events.map((event) => (event.index === index && event.delta?.partial_json) || '').join('')
  return events
    .filter((event) => event.content_block?.type === 'tool_use')
    .map(({ content_block, index }) => ({
      ...content_block,
      input: JSON.parse(argumentsAt(index)),
    }))
}

async function converse() {
  const history = []
  const add = (role, content) => history.push(Buffer.from(`,${JSON.stringify({ role, content })}`))
  for (let calls; (calls = callsIn(await post(history))).length > 0;) {
    const results = []
    for (const { id, input } of calls) {
      results.push({ type: 'tool_result', tool_use_id: id, content: await run(input.command) })
    }
    add('assistant', calls)
    add('user', results)
  }
}

void app.whenReady().then(() => {
  void new BrowserWindow({ width: 1280, height: 820 }).loadURL('data:text/html,<p>Bare')
  return converse()
})
