/** The text in parts of at most `size` characters, as a provider streams it. */
export const pieces = (text, size) => text?.match(new RegExp(`.{1,${size}}`, 'gsu')) ?? []

export const namedFrame = (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`

export const textOf = (content) =>
  typeof content === 'string'
    ? content
    : (content ?? []).map((part) => part.text ?? `[${part.type}]`).join('\n')

export const isCallId = (id) => /^[\w-]{1,64}$/.test(id ?? '')

export const repeated = (values) => {
  const seen = new Set()
  return values.find((value) => seen.has(value) || !seen.add(value))
}

export function isJsonObject(text) {
  try {
    return JSON.parse(text).constructor === Object
  } catch {
    return false
  }
}
