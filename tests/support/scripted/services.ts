import { textOf } from './stream.ts'

/**
 * What single services demand beyond their dialect. `refusal` gives the status and the body of the
 * error that the service would send, and `dress` adds to a turn what only that service sends.
 */
interface Service {
  refusal?: (body) => [number, unknown] | undefined
  dress?: (turn, body) => object
  /** Answers the paths of the server's own API. */
  own?: (path, body, model) => [number, unknown] | undefined
}

const invalid = (message, status = 400) => [status, { error: { message, code: status } }]
const callsOf = (body) => body.messages.flatMap((message) => message.tool_calls ?? [])
const signatureFor = (serial) => `thought_${serial}`

const gemini: Service = {
  refusal({ messages }) {
    const turnStart = messages.findLastIndex(({ role }) => role === 'user')
    for (const { tool_calls: calls } of messages.slice(turnStart)) {
      const signature = calls?.[0].extra_content?.google?.thought_signature
      if (!calls || /^(thought_\d+|skip_thought_signature_validator)$/.test(signature)) continue
      const message = signature
        ? 'Corrupted thought signature.'
        : 'Function call is missing a thought_signature in functionCall parts.'
      return [400, [{ error: { code: 400, message, status: 'INVALID_ARGUMENT' } }]]
    }
  },
  dress: ({ calls, serial }) => ({
    // It ends with `stop` even after a call.
    stop: 'stop',
    calls: calls.map((call, index) => {
      const google = { thought_signature: signatureFor(serial) }
      return index === 0 ? { ...call, fields: { extra_content: { google } } } : call
    }),
  }),
}

const mistral: Service = {
  refusal(body) {
    const error = (message) => ({ object: 'error', message, type: 'invalid_request_error' })
    if (body.stream_options) {
      const msg = 'Extra inputs are not permitted'
      const detail = [{ type: 'extra_forbidden', loc: ['body', 'stream_options'], msg }]
      return [422, error({ detail })]
    }
    const odd = callsOf(body).find(({ id }) => !/^[a-z\d]{9}$/i.test(id))
    if (odd) {
      return [
        400,
        error(`Tool call id was ${odd.id} but must be a-z, A-Z, 0-9, with a length of 9.`),
      ]
    }
    if (/tool,user/.test(body.messages.map(({ role }) => role).join())) {
      return [400, error("Unexpected role 'user' after role 'tool'")]
    }
  },
}

/** llama.cpp with one of Mistral's templates. */
const llamacpp: Service = {
  refusal({ messages }) {
    const spoken = messages.filter((one) => /user|assistant/.test(one.role) && !one.tool_calls)
    if (spoken.some(({ role }, index) => (role === 'user') !== (index % 2 === 0))) {
      return invalid('Jinja Exception: conversation roles must alternate user and assistant', 500)
    }
  },
  dress: () => ({ headers: { server: 'llama.cpp' } }),
  own: (path, _body, { servedContext }) =>
    path === '/v1/models'
      ? [200, { data: [{ id: 'model.gguf', meta: { n_ctx: servedContext } }] }]
      : undefined,
}

/** It never refuses a long prompt at its compatible address. */
const ollama: Service = {
  dress: () => ({ fields: { system_fingerprint: 'fp_ollama' } }),
  own(path, body, { servedContext }) {
    if (path === '/api/ps') {
      return [200, { models: [{ name: 'scripted:latest', context_length: servedContext }] }]
    }
    if (path !== '/api/chat') return undefined
    const isRefused = body.truncate === false && JSON.stringify(body).length / 4 > servedContext
    return isRefused ? [400, { error: 'the input length exceeds the context length' }] : [200, {}]
  },
}

const lmstudio: Service = {
  own: (path, _body, { servedContext }) =>
    path === '/api/v0/models'
      ? [200, { data: [{ id: 'other' }, { id: 'scripted', loaded_context_length: servedContext }] }]
      : undefined,
}

const headOf = ({ tools, messages }) => JSON.stringify([tools, textOf(messages[0].content)]).length

/** Claude behind OpenRouter, whose signatures hold only while the request's head stays the same. */
const openrouter: Service = {
  refusal(body) {
    const details = body.messages.flatMap((message) => message.reasoning_details ?? [])
    if (details.every(({ signature }) => signature === `head_${headOf(body)}`)) return undefined
    const raw = '{"error":{"message":"Invalid `signature` in `thinking` block"}}'
    return [400, { error: { message: 'Provider returned error', code: 400, metadata: { raw } } }]
  },
  dress: ({ thinking: text }, body) => ({
    thinking: undefined,
    firstDelta: text && {
      reasoning: text,
      reasoning_details: [{ type: 'reasoning.text', text, signature: `head_${headOf(body)}` }],
    },
  }),
}

const groq: Service = {
  refusal: ({ messages }) =>
    messages.some((message) => 'reasoning_content' in message)
      ? invalid("'messages.2' : property 'reasoning_content' is unsupported")
      : undefined,
}

/** OpenAI's Responses, with a model that does not reason. */
const plainGpt: Service = {
  refusal({ include, reasoning }) {
    if (include) return invalid('Encrypted content is not supported with this model.')
    if (reasoning) return invalid("Unsupported parameter: 'reasoning.summary'")
  },
}

/** A relay to Claude that knows only the older fields. */
const olderRelay: Service = {
  refusal: ({ tools }) =>
    tools?.[0].eager_input_streaming
      ? invalid('tools.0.custom.eager_input_streaming: Extra inputs are not permitted')
      : undefined,
}

export const SERVICES = {
  gemini,
  mistral,
  llamacpp,
  ollama,
  lmstudio,
  openrouter,
  groq,
  plainGpt,
  olderRelay,
}
