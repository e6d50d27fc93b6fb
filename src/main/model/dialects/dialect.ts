import { hash } from 'node:crypto'
import type { Image, ToolCall, ToolSpec } from '../../../shared/models.ts'
import type { Draft } from '../draft.ts'
import { parseObject, toJson } from '../json.ts'
import type { Ending, Message, ModelRequest } from '../model.ts'
import type { Target } from '../target.ts'

export interface StreamReader {
  /** Takes one event's data, and tells whether it was the last. Throws for an error event. */
  read(data: string): boolean
  /** Undefined while the provider has not said how the reply ends. */
  ending(): Ending | undefined
}

/** A message in a dialect's JSON. Each piece is a list's items, without the brackets. */
export interface Encoded {
  role: Message['role']
  items: Buffer
  /** What must wait until the run of tool results is over. */
  afterResults?: Buffer
}

export interface DialectAdapter {
  /** The body's fields, but for the tools and the history. */
  settings(request: ModelRequest, target: Target): object
  tool(spec: ToolSpec): object
  /** Takes a message that `sendable` has prepared. */
  encode(message: Message, target: Target): Encoded
  /** The history's field, name and all. */
  history(messages: Encoded[], request: ModelRequest, target: Target): Buffer[]
  reader(draft: Draft, target: Target): StreamReader
}

export const COMMA = Buffer.from(',')

export const itemsOf = (values: object[]): Buffer => Buffer.from(toJson(values).slice(1, -1))

export const listField = (name: string, items: Buffer[]): Buffer[] => {
  const parts: Buffer[] = [Buffer.from(`"${name}":[`)]
  for (const item of items) {
    if (parts.length > 1) parts.push(COMMA)
    parts.push(item)
  }
  parts.push(Buffer.from(']'))
  return parts
}

export const dataUrl = ({ mediaType, base64 }: Image): string =>
  `data:${mediaType};base64,${base64}`

/** Another provider's id may not fit. Its hash does, and is the same in the call and the result. */
export const fitId = (id: string, allowed = /^[\w-]{1,64}$/): string =>
  allowed.test(id) ? id : `call_${hash('sha256', id).slice(0, 32)}`

/** Providers parse the arguments in the history, so any that are cut off or invalid go as `{}`. */
export function argumentsOf(call: ToolCall): string {
  const input = parseObject(call.arguments)
  if (!input) return '{}'
  return /\\ud[89a-f]/i.test(call.arguments) ? toJson(input) : call.arguments
}
