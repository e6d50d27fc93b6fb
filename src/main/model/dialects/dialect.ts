import { hash } from 'node:crypto'
import type { Image, ToolCall } from '../../../shared/models.ts'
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

export interface DialectAdapter {
  /** The request without its history. The last field is the list that the history is added to. */
  body(request: ModelRequest, target: Target): object
  /** One side's run of messages, as items of that list. `isMarked` asks for a cache marker. */
  encodeTurn(turn: Message[], target: Target, isMarked: boolean): object[]
  reader(draft: Draft, target: Target): StreamReader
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
