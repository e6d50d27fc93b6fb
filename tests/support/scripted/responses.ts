import { isCallId, isJsonObject, namedFrame, pieces, repeated, textOf } from './stream.ts'

/** Each output item: how it starts, its deltas, and how it ends. */
function outputOf({ serial, thinking, text, calls, chunk }) {
  const output = []
  const add = (start, deltaType, deltas, end) =>
    output.push({ start, deltaType, deltas, done: { ...start, ...end } })
  if (thinking !== undefined) {
    const start = { type: 'reasoning', id: `rs_${serial}`, summary: [] }
    add(start, 'reasoning_summary_text', pieces(thinking, chunk), {
      summary: [{ type: 'summary_text', text: thinking }],
      encrypted_content: `sealed_${serial}`,
    })
  }
  if (text !== undefined) {
    const phase = calls.length > 0 ? 'commentary' : 'final_answer'
    const start = { type: 'message', id: `msg_${serial}`, role: 'assistant', phase, content: [] }
    add(start, 'output_text', pieces(text, chunk), { content: [{ type: 'output_text', text }] })
  }
  for (const { id, name, json } of calls) {
    const start = { type: 'function_call', id: `fc_${id}`, call_id: id, name, arguments: '' }
    add(start, 'function_call_arguments', pieces(json, 200), { arguments: json })
  }
  return output
}

function itemFault(item, next, previous) {
  // A client may give its own messages ids, which name nothing that the model wrote.
  const isModels = item.role === 'assistant' || item.type === 'function_call'
  if (isModels && item.id && !previous?.id) {
    return `${item.id} was provided without its required 'reasoning' item`
  }
  if (item.role === 'assistant' && item.id && !item.phase) return 'a message without its phase'
  if (item.type === 'reasoning') {
    if (!item.encrypted_content) return 'reasoning that was neither stored nor sent'
    const isFollowed = next?.role === 'assistant' || /^(function_call|reasoning)$/.test(next?.type)
    const isPaired = isFollowed && (!item.id || next.id)
    return isPaired ? undefined : 'reasoning was provided without its required following item'
  }
  if (item.type === 'function_call') {
    return isCallId(item.call_id) && isJsonObject(item.arguments) ? undefined : 'a bad call'
  }
  return textOf(item.content ?? item.output).trim() ? undefined : 'blank content'
}

const ofType = (body, wanted) => body.input.filter(({ type }) => type === wanted)

export const responses = {
  overflow: () => 'Your input exceeds the context window of this model.',

  frames(turn, model) {
    const output = outputOf(turn)
    const { input, cacheRead } = turn.usage
    const status = turn.stop ? 'incomplete' : 'completed'
    const response = {
      id: `resp_${turn.serial}`,
      model,
      status,
      incomplete_details: turn.stop ? { reason: turn.stop } : null,
      output: output.map(({ done }) => done),
      usage: {
        input_tokens: input + cacheRead,
        input_tokens_details: { cached_tokens: cacheRead },
        output_tokens: turn.usage.output,
        total_tokens: input + cacheRead + turn.usage.output,
      },
    }
    return [
      { type: 'response.created', response: { id: response.id, model, status: 'in_progress' } },
      ...output.flatMap(({ start, deltaType, deltas, done }, output_index) => [
        { type: 'response.output_item.added', output_index, item: start },
        ...deltas.map((delta) => ({
          type: `response.${deltaType}.delta`,
          item_id: start.id,
          output_index,
          delta,
        })),
        { type: 'response.output_item.done', output_index, item: done },
      ]),
      { type: `response.${status}`, response },
    ].map(namedFrame)
  },

  fault(body) {
    const [asked, answered] = ['function_call', 'function_call_output'].map((type) =>
      ofType(body, type).map((item) => item.call_id),
    )
    if (repeated(asked)) return 'a repeated call id'
    if (asked.toSorted().join() !== answered.toSorted().join()) return 'calls and outputs differ'
    return body.input
      .map((item, index) => itemFault(item, body.input[index + 1], body.input[index - 1]))
      .find(Boolean)
  },

  toolResults: (body) =>
    ofType(body, 'function_call_output').map((item) => ({
      id: item.call_id,
      text: textOf(item.output),
      isError: false,
    })),
}
