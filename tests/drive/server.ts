// Keeps one session's window open, and takes commands from cli.mjs on a socket.
import { rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import { runCommand } from './commands.ts'
import { placeOf } from './place.mjs'
import { Session } from './session.ts'

const settings = JSON.parse(process.argv[2])
const place = placeOf(settings.session)
const session = await Session.start(settings, place)

let running = 0
const abandoned = setTimeout(
  () => (running > 0 ? abandoned.refresh() : void end().then(() => process.exit())),
  Number(settings.idle ?? 15) * 60_000,
)

async function end() {
  server.close()
  // Playwright kills an app that is still there when this process exits.
  await Promise.race([session.quit(), sleep(10_000)])
  rmSync(session.scratch, { recursive: true, force: true, maxRetries: 5 })
}

async function answer(request, response) {
  const message = await json(request)
  if (message.command === 'ping') return response.end()
  if (message.command === 'stop') {
    await end()
    return response.end(`Stopped. The job is in ${place.recording}`, () => process.exit())
  }
  response.end(await runCommand(session, message))
}

const server = createServer((request, response) => {
  running++
  void answer(request, response)
    .catch((error) => response.writeHead(400).end(stripVTControlCharacters(error.message)))
    .finally(() => {
      running--
      abandoned.refresh()
    })
}).listen(place.socket)
