import { type Phrase, phrase } from '../../shared/phrase.ts'
import type { TestFailure } from '../../shared/providers.ts'
import { parseObject } from './json.ts'
import type { Message, Model, ModelRequest, Reply } from './model.ts'

/** A local server may have to load the model first. */
const TIMEOUT_MS = 120_000

const REQUEST: ModelRequest = {
  system: 'This is a connection test. Answer in a few words.',
  tools: [
    {
      name: 'read_file',
      description: 'Reads a file.',
      parameters: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
    },
  ],
  messages: [{ role: 'user', text: 'Call read_file now. Which word is in notes.txt?' }],
}

/** Reports the first failure instead of waiting for another attempt. */
async function replyOnce(model: Model, request: ModelRequest): Promise<Reply> {
  const stop = new AbortController()
  let problem: Phrase = phrase('providers:test.tooSlow', { seconds: TIMEOUT_MS / 1000 })
  const reply = await model.reply(
    request,
    {
      onText() {},
      onThinking() {},
      onCall() {},
      onRetry(retry) {
        if (retry) problem = retry.cause
        stop.abort()
      },
    },
    AbortSignal.any([stop.signal, AbortSignal.timeout(TIMEOUT_MS)]),
  )
  return reply.stop === 'stopped' ? { stop: 'failed', problem, blocks: [] } : reply
}

/** The smallest real job: a request, a call, and a second request with its result. No tool runs. */
export async function testModel(model: Model): Promise<TestFailure | null> {
  const first = await replyOnce(model, REQUEST)
  if ('problem' in first) return { step: 'reply', problem: first.problem }

  const calls = first.blocks.filter((block) => block.type === 'call')
  if (calls.length === 0 && first.stop !== 'bad-call') {
    return { step: 'call', problem: phrase('providers:test.noCall') }
  }
  const isWhole = calls.every(
    (call) => call.name === 'read_file' && typeof parseObject(call.arguments)?.path === 'string',
  )
  if (first.stop !== 'complete' || !isWhole) {
    return { step: 'call', problem: phrase('providers:error.malformed') }
  }

  const messages: Message[] = [
    ...REQUEST.messages,
    { role: 'assistant', blocks: first.blocks, origin: model.origin },
    ...calls.map(({ id }): Message => ({ role: 'tool', callId: id, text: 'tea', isError: false })),
  ]
  const second = await replyOnce(model, { ...REQUEST, messages })
  if ('problem' in second) return { step: 'result', problem: second.problem }
  return second.blocks.length > 0
    ? null
    : { step: 'result', problem: phrase('providers:test.noAnswer') }
}
