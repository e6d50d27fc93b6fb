import { isJsonObject, pieces, repeated, textOf } from './stream.ts'

function messageFault(message, reasoningByCall) {
  const calls = message.tool_calls ?? []
  if (message.tool_calls?.length === 0) return 'empty tool_calls'
  if (!calls.length && !textOf(message.content).trim()) return 'blank content'
  if (message.role === 'tool' && textOf(message.content).includes('[image_url]')) {
    return 'an image in a tool message'
  }
  if (calls.some((call) => !call.id || !call.function.name)) return 'a call without id or name'
  if (calls.some((call) => !isJsonObject(call.function.arguments))) return 'invalid arguments'
  const owed = reasoningByCall.get(calls[0]?.id)
  // An empty one is how a client says that it has dropped the reasoning.
  if (owed && ![owed, ''].includes(message.reasoning_content)) {
    return 'reasoning_content must be passed back'
  }
}

export const chat = {
  overflow: (tokens, limit) =>
    `This model's maximum context length is ${limit} tokens, but the request has ${tokens}.`,

  frames(turn, model) {
    const head = {
      id: `chat_${turn.serial}`,
      object: 'chat.completion.chunk',
      created: 1,
      model,
      ...turn.fields,
    }
    const chunk = (delta, finish_reason = null) => ({
      ...head,
      choices: [{ index: 0, delta, finish_reason }],
    })
    const callChunk = (call) => chunk({ tool_calls: [call] })
    const { input, output, cacheRead } = turn.usage
    const usage = {
      prompt_tokens: input + cacheRead,
      prompt_tokens_details: { cached_tokens: cacheRead },
      completion_tokens: output,
      total_tokens: input + cacheRead + output,
    }
    const usual = turn.calls.length ? 'tool_calls' : 'stop'
    const chunks = [
      chunk({ role: 'assistant', content: '', ...turn.firstDelta }),
      ...pieces(turn.thinking, turn.chunk).map((text) => chunk({ reasoning_content: text })),
      ...pieces(turn.text, turn.chunk).map((content) => chunk({ content })),
      ...turn.calls.flatMap(({ id, name, json, fields }, index) => [
        callChunk({ index, id, type: 'function', function: { name, arguments: '' }, ...fields }),
        ...pieces(json, 200).map((part) => callChunk({ index, function: { arguments: part } })),
      ]),
      chunk({}, turn.stop === undefined ? usual : turn.stop),
      { ...head, choices: [], usage },
    ]
    return [...chunks.map((each) => JSON.stringify(each)), '[DONE]'].map(
      (data) => `data: ${data}\n\n`,
    )
  },

  fault(body, _raw, reasoningByCall) {
    if (body.tools?.length === 0) return 'empty tools'
    if (body.tools?.length > 128) return "Invalid 'tools': array too long"
    if (body.tool_choice && !body.tools) return 'tool_choice without tools'
    const ids = body.messages.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id)
    if (repeated(ids)) return 'a repeated call id'
    let open = new Set()
    for (const [index, message] of body.messages.entries()) {
      const isResult = message.role === 'tool'
      if (isResult && !open.delete(message.tool_call_id)) return `message ${index}: no such call`
      if (!isResult && open.size) return `message ${index}: a call before it has no result`
      if (!isResult) open = new Set(message.tool_calls?.map(({ id }) => id))
      if (message.role === 'user' && body.messages[index - 1]?.role === 'user') {
        return `message ${index}: two user messages in a row`
      }
      const fault = messageFault(message, reasoningByCall)
      if (fault) return `message ${index}: ${fault}`
    }
    return open.size ? 'the last call has no result' : undefined
  },

  toolResults: (body) =>
    body.messages
      .filter(({ role }) => role === 'tool')
      .map((message) => ({
        id: message.tool_call_id,
        text: textOf(message.content),
        isError: false,
      })),
}
