import { writeFileSync } from 'node:fs'

/**
 * A llama of one layer whose attention and feed-forward weights are zero, so that each token
 * alone decides the next. It calls a tool after a prompt that ends with "?", and otherwise
 * says `ANSWER`.
 */
export const ANSWER = 'Finished.'
export const CALL = { name: 'read_file', arguments: { path: 'notes.txt' } }

const CALL_JSON = `{"name": "${CALL.name}", "arguments": {"path": "${CALL.arguments.path}"}}`
const [NORMAL, UNKNOWN, CONTROL, USER_DEFINED, BYTE] = [1, 2, 3, 4, 6]
const byteToken = (byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`
const LETTERS = Array.from('abcdefghijklmnopqrstuvwxyz')

/** With pairs of letters, text takes about one token for every two characters. */
const VOCABULARY = [
  ['<unk>', UNKNOWN],
  ['<s>', CONTROL],
  ['</s>', CONTROL],
  ...Array.from({ length: 256 }, (_, byte) => [byteToken(byte), BYTE]),
  ...['<tool_call>', CALL_JSON, '</tool_call>', ANSWER].map((text) => [text, USER_DEFINED]),
  ...['▁', ...LETTERS].flatMap((one) => ['', ...LETTERS].map((next) => [one + next, NORMAL])),
]

const FOLLOWERS = [
  [undefined, ANSWER],
  [ANSWER, '</s>'],
  [byteToken('?'.charCodeAt(0)), '<tool_call>'],
  ['<tool_call>', CALL_JSON],
  [CALL_JSON, '</tool_call>'],
  ['</tool_call>', '</s>'],
]

/** Like Mistral's templates, it refuses a history in which user and assistant do not alternate. */
const JINJA_TEMPLATE = `
{%- set state = namespace(index=0) %}
{%- for message in messages if message.role in ['user', 'assistant'] and not message.tool_calls %}
  {%- if (message.role == 'user') != (state.index % 2 == 0) %}
    {{- raise_exception('After the optional system message, conversation roles must alternate user and assistant roles except for tool calls and results.') }}
  {%- endif %}
  {%- set state.index = state.index + 1 %}
{%- endfor %}
{%- if tools %}[TOOLS]{{ tools | tojson }}{% endif %}
{%- for message in messages %}
  {%- if message.role == 'assistant' %}
    {{- message.content or '' }}
    {%- for call in message.tool_calls or [] -%}
      <tool_call>{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}</tool_call>
    {%- endfor %}
    {{- '</s>' }}
  {%- else %}[{{ message.role }}]{{ message.content }}
  {%- endif %}
{%- endfor %}`

export const OLLAMA_TEMPLATE = `{{ if .Tools }}[TOOLS]{{ json .Tools }}{{ end }}{{ range .Messages }}{{ if eq .Role "assistant" }}{{ .Content }}{{ if .ToolCalls }}<tool_call>{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}</tool_call>{{ end }}</s>{{ else }}[{{ .Role }}]{{ .Content }}{{ end }}{{ end }}`

const WIDTH = 64
const ALIGNMENT = 32

const bytesOf = (array) => Buffer.from(array.buffer)
const u32 = (value) => bytesOf(Uint32Array.of(value))
const u64 = (value) => bytesOf(BigUint64Array.of(BigInt(value)))
const f32 = (value) => bytesOf(Float32Array.of(value))
const text = (value) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)])

/** GGUF's values, each after the number of its type. */
const count = (value) => [u32(4), u32(value)]
const real = (value) => [u32(6), f32(value)]
const flag = (value) => [u32(7), Buffer.of(Number(value))]
const words = (value) => [u32(8), text(value)]
const list = (type, items) => [u32(9), u32(type), u64(items.length), ...items]

const METADATA = {
  'general.architecture': words('llama'),
  'general.file_type': count(0),
  'llama.context_length': count(131_072),
  'llama.embedding_length': count(WIDTH),
  'llama.feed_forward_length': count(WIDTH),
  'llama.block_count': count(1),
  'llama.attention.head_count': count(1),
  'llama.attention.head_count_kv': count(1),
  'llama.attention.layer_norm_rms_epsilon': real(1e-5),
  'tokenizer.ggml.model': words('llama'),
  'tokenizer.ggml.tokens': list(
    8,
    VOCABULARY.map(([token]) => text(token)),
  ),
  'tokenizer.ggml.scores': list(
    6,
    VOCABULARY.map(() => f32(0)),
  ),
  'tokenizer.ggml.token_type': list(
    5,
    VOCABULARY.map(([, type]) => u32(type)),
  ),
  'tokenizer.ggml.bos_token_id': count(1),
  'tokenizer.ggml.eos_token_id': count(2),
  'tokenizer.ggml.add_space_prefix': flag(false),
  'tokenizer.chat_template': words(JINJA_TEMPLATE),
}

/** Each rule of `FOLLOWERS` has one dimension, which its token sets and its follower reads. */
function tensors() {
  const embedding = new Float32Array(VOCABULARY.length * WIDTH)
  const output = new Float32Array(VOCABULARY.length * WIDTH)
  for (const [id, [token]] of VOCABULARY.entries()) {
    const rule = FOLLOWERS.findIndex(([before]) => before === token)
    embedding[id * WIDTH + Math.max(0, rule)] = 1
    for (const [index, [, next]] of FOLLOWERS.entries()) {
      if (next === token) output[id * WIDTH + index] = 10
    }
  }
  const norms = ['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm']
  const zeros = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down']
  return [
    ['token_embd', [WIDTH, VOCABULARY.length], embedding],
    ['output', [WIDTH, VOCABULARY.length], output],
    ...norms.map((name) => [name, [WIDTH], new Float32Array(WIDTH).fill(1)]),
    ...zeros.map((name) => [`blk.0.${name}`, [WIDTH, WIDTH], new Float32Array(WIDTH * WIDTH)]),
  ]
}

export function writeTinyModel(path) {
  const weights = tensors()
  const fields = Object.entries(METADATA)
  const parts = [Buffer.from('GGUF'), u32(3), u64(weights.length), u64(fields.length)]
  for (const [name, value] of fields) parts.push(text(name), ...value)
  let offset = 0
  for (const [name, shape, values] of weights) {
    parts.push(
      text(`${String(name)}.weight`),
      u32(shape.length),
      ...shape.map(u64),
      u32(0),
      u64(offset),
    )
    offset += values.byteLength
  }
  const head = Buffer.concat(parts)
  const padding = Buffer.alloc((ALIGNMENT - (head.length % ALIGNMENT)) % ALIGNMENT)
  writeFileSync(path, Buffer.concat([head, padding, ...weights.map(([, , all]) => bytesOf(all))]))
}
