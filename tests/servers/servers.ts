import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { onTestFinished, vi } from 'vitest'
import { tempFolder } from '../support/temp-folder.ts'
import { OLLAMA_TEMPLATE, writeTinyModel } from './tiny-model.ts'

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

async function prepare(variables = {}) {
  const cwd = tempFolder({ Modelfile: `FROM ./tiny.gguf\nTEMPLATE """${OLLAMA_TEMPLATE}"""\n` })
  writeTinyModel(join(cwd, 'tiny.gguf'))
  const port = await freePort()
  const env = { PATH: process.env.PATH, HOME: cwd, OLLAMA_HOST: `127.0.0.1:${port}`, ...variables }
  return { port, url: `http://127.0.0.1:${port}`, options: { cwd, env } }
}

async function serve(program, args, options, healthUrl) {
  const child = spawn(program, args, { ...options, stdio: 'ignore' })
  await once(child, 'spawn')
  const exited = once(child, 'exit')
  onTestFinished(() => (child.kill(), exited))
  const isUp = () =>
    fetch(healthUrl).then(
      ({ ok }) => ok,
      () => false,
    )
  await vi.waitUntil(isUp, { timeout: 60_000, interval: 100 })
}

/** Each starts a server with the model `tiny` and that context size, and gives its address. */
export const SERVERS = {
  async llamacpp(context) {
    const { port, url, options } = await prepare()
    const args = `-m tiny.gguf --host 127.0.0.1 --port ${port} -c ${context} -t 1 --offline`
    await serve('llama-server', args.split(' '), options, `${url}/health`)
    return url
  },

  async ollama(context) {
    const { url, options } = await prepare({
      OLLAMA_CONTEXT_LENGTH: String(context),
      OLLAMA_NO_CLOUD: '1',
    })
    await serve('ollama', ['serve'], options, url)
    await promisify(execFile)('ollama', ['create', 'tiny'], options)
    return url
  },
}
