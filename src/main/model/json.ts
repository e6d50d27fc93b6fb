import { messageOf } from '../../shared/phrase.ts'

/** JSON that every provider can read: half of a surrogate pair becomes U+FFFD. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value)
  // JSON.stringify escapes a surrogate only when it stands alone.
  if (!json.includes('\\ud')) return json
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (escape) => (escape.length > 2 ? '\uFFFD' : escape))
}

/** Undefined unless the text is a JSON object. */
export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text)
    const isObject = typeof value === 'object' && value !== null && !Array.isArray(value)
    return isObject ? (value as Record<string, unknown>) : undefined
  } catch {
    return undefined
  }
}

/** True for JSON that is cut off. False for whole JSON and for malformed JSON. */
export function endsEarly(text: string): boolean {
  try {
    JSON.parse(text)
    return false
  } catch (error) {
    const message = messageOf(error)
    const position = /at position (\d+)/.exec(message)?.[1]
    return message.startsWith('Unexpected end') || Number(position) >= text.length
  }
}
