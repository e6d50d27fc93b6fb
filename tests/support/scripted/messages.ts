import { isCallId, namedFrame, pieces, repeated, textOf } from './stream.ts'

const blocksOf = ({ content }) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content

/** The service joins neighbouring messages of one role before it checks them. */
function turnsOf(messages) {
  const turns = []
  for (const message of messages.filter(({ role }) => role !== 'system')) {
    if (turns.at(-1)?.role !== message.role) turns.push({ role: message.role, blocks: [] })
    turns.at(-1).blocks.push(...blocksOf(message))
  }
  return turns
}

const callIds = (turn) =>
  (turn?.blocks ?? []).filter(({ type }) => type === 'tool_use').map(({ id }) => id)

function blockFault(block) {
  if (block.type === 'text' && !block.text.trim()) return 'a blank text block'
  if (block.type === 'thinking' && !block.signature) return 'thinking without its signature'
  if (block.type === 'tool_use' && !isCallId(block.id)) return `the tool_use id ${block.id}`
  if (block.type === 'tool_use' && !block.name) return 'a tool_use without a name'
  if (block.type === 'tool_use' && block.input?.constructor !== Object) return 'a bad input'
  if (block.type !== 'tool_result') return undefined
  if (block.is_error && !block.content?.length) return 'an empty error result'
  return Array.isArray(block.content) ? block.content.map(blockFault).find(Boolean) : undefined
}

function turnFault({ blocks }, previous) {
  const asked = callIds(previous)
  const leading = blocks.slice(0, asked.length).map((block) => block.tool_use_id)
  if (asked.some((id) => !leading.includes(id))) return 'a tool_use whose result does not follow'
  if (blocks.slice(asked.length).some(({ type }) => type === 'tool_result')) {
    return 'a tool_result without its tool_use'
  }
  return blocks.map(blockFault).find(Boolean)
}

function contentOf(turn) {
  const content = []
  if (turn.thinking !== undefined) {
    content.push([
      { type: 'thinking', thinking: '', signature: '' },
      ...pieces(turn.thinking, turn.chunk).map((thinking) => ({
        type: 'thinking_delta',
        thinking,
      })),
      { type: 'signature_delta', signature: `sig_${turn.serial}` },
    ])
  }
  if (turn.text !== undefined) {
    const deltas = pieces(turn.text, turn.chunk).map((text) => ({ type: 'text_delta', text }))
    content.push([{ type: 'text', text: '' }, ...deltas])
  }
  for (const { id, name, json } of turn.calls) {
    content.push([
      { type: 'tool_use', id, name, input: {} },
      ...pieces(json, 200).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    ])
  }
  return content
}

export const messages = {
  overflow: (tokens, limit) => `prompt is too long: ${tokens} tokens > ${limit} maximum`,

  frames(turn, model) {
    const { input, output, cacheRead, cacheWrite } = turn.usage
    const usage = {
      input_tokens: input,
      cache_read_input_tokens: cacheRead,
      cache_creation_input_tokens: cacheWrite,
      output_tokens: 1,
    }
    const message = { id: `msg_${turn.serial}`, role: 'assistant', model, content: [], usage }
    const usual = turn.calls.length ? 'tool_use' : 'end_turn'
    const stop_reason = turn.stop === undefined ? usual : turn.stop
    return [
      { type: 'message_start', message: { type: 'message', stop_reason: null, ...message } },
      ...contentOf(turn).flatMap(([content_block, ...deltas], index) => [
        { type: 'content_block_start', index, content_block },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: output } },
      { type: 'message_stop' },
    ].map(namedFrame)
  },

  fault(body, raw) {
    if (!body.max_tokens) return 'max_tokens is missing'
    if (raw.split('"cache_control":{').length > 5) return 'more than four cache breakpoints'
    const isEmpty = (message) => message.role !== 'system' && !blocksOf(message).length
    if (body.messages.some(isEmpty)) return 'an empty message'
    const turns = turnsOf(body.messages)
    if (turns[0]?.role !== 'user') return 'the first message is not from the user'
    if (repeated(turns.flatMap(callIds))) return 'a repeated tool_use id'
    for (const [index, turn] of [...turns, { blocks: [] }].entries()) {
      const fault = turnFault(turn, turns[index - 1])
      if (fault) return `turn ${index}: ${fault}`
    }
  },

  toolResults: (body) =>
    body.messages
      .flatMap(blocksOf)
      .filter(({ type }) => type === 'tool_result')
      .map((block) => ({
        id: block.tool_use_id,
        text: textOf(block.content),
        isError: Boolean(block.is_error),
      })),
}
