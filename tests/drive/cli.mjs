// Hands one command to a session's server. It runs on a bare Node 20, so that it starts at once.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, openSync, readFileSync, rmSync, statSync } from 'node:fs'
import { request } from 'node:http'
import { join, resolve } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { readArguments, USAGE } from './arguments.mjs'
import { placeOf, projectRoot } from './place.mjs'

// npm runs a script in the project's root, and names the caller's folder in INIT_CWD.
const cwd = process.env.npm_lifecycle_event === 'drive' ? process.env.INIT_CWD : process.cwd()

/** Undefined if no server listens. */
async function ask(place, message) {
  const sent = request({ socketPath: place.socket, method: 'POST', agent: false })
  try {
    const [response] = await once(sent.end(JSON.stringify({ ...message, cwd })), 'response')
    return { isOk: response.statusCode === 200, output: await text(response) }
  } catch (error) {
    if (error.code !== 'ENOENT' && error.code !== 'ECONNREFUSED') throw error
  }
}

async function start(place, [given = ''], options) {
  const folder = resolve(cwd, given)
  if (!given || !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`start needs a folder, and "${given}" is none.`)
  }
  if (await ask(place, { command: 'ping' })) {
    throw new Error(`The session "${options.session}" is running. Stop it, or pass --session NAME.`)
  }
  rmSync(place.folder, { recursive: true, force: true })
  mkdirSync(place.folder, { recursive: true, mode: 0o700 })
  const log = openSync(place.log, 'a')
  const args = [
    JSON.stringify({ ...options, folder, cwd }),
    ...(options['no-build'] ? ['--no-build'] : []),
  ]
  const server = spawn(process.execPath, [join('scripts', 'run.mjs'), 'drive', ...args], {
    cwd: projectRoot,
    detached: true,
    stdio: ['ignore', log, log],
  })
  server.unref()
  while (server.exitCode === null && server.signalCode === null) {
    const answer = await ask(place, { command: 'describe', words: [], options })
    if (answer) return answer
    await sleep(100)
  }
  throw new Error(`The session did not start.\n${readFileSync(place.log, 'utf8')}`)
}

async function main() {
  const { command, words, options } = readArguments(process.argv.slice(2))
  if (!command || command === 'help' || options.help) return { isOk: true, output: USAGE }
  const place = placeOf(options.session)
  if (command === 'start') return start(place, words, options)

  if (words.length === 0 && /^(reply|bash|send)$/.test(command)) {
    options.json = command === 'reply'
    words.push('-')
  }
  if (words.includes('-'))
    words[words.indexOf('-')] = (await text(process.stdin)).replace(/\n$/, '')
  const answer = await ask(place, { command, words, options })
  if (!answer)
    throw new Error(`No session "${options.session}" is running. Begin with: start FOLDER`)
  return answer
}

const { isOk, output } = await main().catch((error) => ({ isOk: false, output: error.message }))
console[isOk ? 'log' : 'error'](output)
process.exitCode = isOk ? 0 : 1
