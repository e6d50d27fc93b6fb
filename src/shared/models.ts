import { z } from 'zod'
import type { Phrase } from './phrase.ts'

export const dialect = z.enum(['messages', 'chat', 'responses'])
export type Dialect = z.infer<typeof dialect>

export const effort = z.enum(['low', 'medium', 'high', 'xhigh', 'max'])
export type Effort = z.infer<typeof effort>

export const modelChoice = z.strictObject({
  providerId: z.string().min(1),
  model: z.string().min(1),
  /** Left out, the provider's default applies. */
  effort: effort.optional(),
})
export type ModelChoice = z.infer<typeof modelChoice>

/** Who wrote a reply. Its reasoning goes back only to the same provider and dialect. */
export interface Origin {
  providerId: string
  dialect: Dialect
  model: string
}

export interface Usage {
  /** Input that was neither read from the cache nor written to it. */
  input: number
  cacheRead: number
  cacheWrite: number
  output: number
  /** In US dollars; null where the model has no known price. */
  cost: number | null
  /** Where the counts include attempts that failed: all the input of the last attempt alone. */
  context?: number
}

export interface ToolCall {
  type: 'call'
  id: string
  name: string
  /** The JSON text exactly as it arrived, which may be cut off or invalid. */
  arguments: string
  native?: unknown
}

/** `native` is whatever the dialect must send back: a signature, an id, encrypted content. */
export type Block =
  | { type: 'text'; text: string; native?: unknown }
  | { type: 'thinking'; text: string; native?: unknown }
  | ToolCall

export interface ToolSpec {
  name: string
  description: string
  /** A JSON Schema of an object. */
  parameters: Record<string, unknown>
}

export const imageType = z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp'])
export type ImageType = z.infer<typeof imageType>

export interface Image {
  mediaType: ImageType
  base64: string
}

export interface Retry {
  attempt: number
  maxAttempts: number
  /** When the next attempt starts, in epoch milliseconds. */
  resumesAt: number
  cause: Phrase
}
