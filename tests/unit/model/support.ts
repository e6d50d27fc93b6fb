import { onTestFinished } from 'vitest'
import { endpointOf } from '../../../src/main/model/endpoint.ts'
import { factsAt } from '../../../src/main/model/facts.ts'
import { RemoteModel } from '../../../src/main/model/remote-model.ts'
import { presetById } from '../../../src/shared/presets.ts'
import { ScriptedModel } from '../../support/scripted-model.ts'

export const hi = { role: 'user', text: 'hi' }
export const tools = [
  {
    name: 'bash',
    description: 'Runs.',
    parameters: { type: 'object', properties: {} },
    source: 'built-in',
  },
]

export async function startServer(options?) {
  const server = await ScriptedModel.start(options)
  onTestFinished(() => server.close())
  return server
}

export function ask(model, request = {}, hooks = {}) {
  const observer = { onText() {}, onThinking() {}, onCall() {}, onRetry() {}, ...hooks }
  const whole = { system: 'Be brief.', tools, messages: [hi], ...request }
  return model.reply(whole, observer, new AbortController().signal)
}

export const sse = (...events) => events.map((one) => `data: ${JSON.stringify(one)}\n\n`).join('')
export const chunk = (delta, finish_reason?) => ({ choices: [{ delta, finish_reason }] })
export const streamOf = (...parts) => ({ status: 200, body: parts.map((one) => Buffer.from(one)) })
export const errorOf = (status, message, rest?, headers = {}) => ({
  status,
  headers,
  body: [Buffer.from(JSON.stringify({ error: { message, ...rest } }))],
})

/** A preset's model with no network: it gets `answers` in turn, and `sent` has its requests. */
export function presetModel(presetId, id, { effort, answers = [], ...changes } = {}) {
  const connection = { presetId, ...presetById(presetId).addresses[0], ...changes }
  const sent = []
  async function fetch(url, { body, ...init }) {
    // A local server is asked for its context size first.
    if (!body) return new Response('', { status: 404 })
    const headers = Object.fromEntries(new Headers(init.headers))
    sent.push({ url: url.href, headers, raw: body.toString(), body: JSON.parse(body) })
    const answer = answers.shift() ?? errorOf(401, 'end of script')
    return new Response(ReadableStream.from(answer.body), answer)
  }
  const target = {
    providerId: presetId,
    endpoint: endpointOf(connection, 'sk-secret-key'),
    facts: factsAt(connection, { id }),
    effort,
    workarounds: new Set(),
  }
  return { sent, model: new RemoteModel(target, fetch, { idleMs: 30_000, backoffMs: 0 }) }
}
