import { codeOf, messageOf, type Phrase, phrase, UserError } from '../../shared/phrase.ts'
import type { Endpoint } from './endpoint.ts'
import { parseObject } from './json.ts'

interface Handling {
  stop?: 'overflow' | 'stale-thinking' | 'failed'
  /** How many attempts this kind of failure is worth, the first included. */
  attempts?: number
  /** How long the provider asks us to wait. */
  waitMs?: number
  /** What the provider says is wrong with the request. */
  serverMessage?: string
}

/** Why an attempt gave no usable reply, and what to do about it. */
export class Failure extends UserError {
  readonly handling: Handling

  constructor(name: string, params?: Phrase['params'], handling: Handling = {}) {
    super(`providers:error.${name}`, params)
    this.handling = handling
  }
}

/** An error as the dialects report it, in a body or in mid-stream. */
export interface WireError {
  message?: string
  type?: string
  code?: string | number | null
  details?: { error_code?: string }
  /** OpenRouter passes on the upstream provider's words here. */
  metadata?: { raw?: unknown }
}

/** Thrown by a stream's reader, which knows nothing of the endpoint. */
export class StreamError extends Error {
  readonly wire: WireError

  constructor(wire: WireError | string) {
    super('The provider reported an error in mid-stream')
    this.wire = typeof wire === 'string' ? { message: wire } : wire
  }
}

const MAX_ATTEMPTS = 6
const LONGEST_WAIT_MS = 60_000
const MAX_DETAIL_LENGTH = 600

const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'i')

const OVERFLOW = anyOf(
  '(prompt|input) (is )?too long',
  'prompt exceeds max length',
  'exceeds? (the )?(available )?context (window|size|limit)',
  'maximum context length',
  'context_length_exceeded',
  'range of input length',
  'exceeded model token limit',
  'context window exceeds limit',
  'exceeds? max message tokens',
  'exceeds the maximum number of tokens',
)
const STALE_THINKING = anyOf(
  'bound to a different conversation',
  'signature.*thinking|thinking.*signature',
  'invalid.{0,3}signature',
  'thinking.*cannot be modified',
  'encrypted.content',
)
const RATE_LIMIT = anyOf('rate.?limit', 'too many requests', 'throttl')
const OUT_OF_CREDIT = anyOf(
  'spend_limit_reached',
  'insufficient.(quota|balance)',
  'exceeded_current_quota',
  '余额不足',
)

const STATUS_BY_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  invalid_prompt: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
}
const FINAL_BY_STATUS: Record<number, string> = {
  401: 'unauthorized',
  402: 'billing',
  403: 'forbidden',
  404: 'notFound',
}

const hostOf = ({ baseUrl }: Endpoint) => new URL(baseUrl).host

function detailOf({ message, metadata }: WireError, { key }: Endpoint): string {
  const text = [message, metadata?.raw].filter((part) => typeof part === 'string').join(' ')
  // Some servers quote the key, and this text is shown and saved. A dummy key may be a mere word.
  return (key.length >= 8 ? text.replaceAll(key, '…') : text).trim().slice(0, MAX_DETAIL_LENGTH)
}

function transient(name: string, params: Phrase['params'], waitMs = 0): Failure {
  if (waitMs <= LONGEST_WAIT_MS)
    return new Failure(name, params, { attempts: MAX_ATTEMPTS, waitMs })
  return new Failure('longWait', { ...params, minutes: Math.ceil(waitMs / 60_000) })
}

function classify(status: number, wire: WireError, endpoint: Endpoint, waitMs?: number): Failure {
  const detail = detailOf(wire, endpoint) || `HTTP ${status}`
  const params = { host: hostOf(endpoint), status, detail }
  const serverMessage = [detail, wire.type, wire.code, wire.details?.error_code].join(' ')
  if (OUT_OF_CREDIT.test(serverMessage)) return new Failure('billing', params)
  if (status === 429 || RATE_LIMIT.test(serverMessage))
    return transient('rateLimit', params, waitMs)
  if (status === 413 || OVERFLOW.test(serverMessage)) {
    return new Failure('overflow', params, { stop: 'overflow' })
  }
  if (status === 400 && STALE_THINKING.test(serverMessage)) {
    return new Failure('staleThinking', params, { stop: 'stale-thinking' })
  }
  // Local servers answer 500 to an image that their model cannot take.
  const isTransient = status === 408 || status === 409 || status >= 500
  if (isTransient && !/image input/i.test(detail)) return transient('unavailable', params, waitMs)
  return new Failure(FINAL_BY_STATUS[status] ?? 'rejected', params, { serverMessage })
}

function waitOf(headers: Headers): number | undefined {
  const after = headers.get('retry-after') ?? 'none'
  const waits = [
    Number(headers.get('retry-after-ms') ?? 'none'),
    Number(after) * 1000,
    Date.parse(after) - Date.now(),
  ]
  return waits.find(Number.isFinite)
}

function wireErrorIn(text: string): WireError {
  const body = parseObject(text)
  if (!body) return { message: /^\s*</.test(text) ? /<title>(.*?)</i.exec(text)?.[1] : text }
  const error = body.error ?? body
  if (typeof error === 'string') return { message: error }
  return { message: text, ...error }
}

export const failureOfResponse = ({ status, headers }: Response, text: string, at: Endpoint) =>
  classify(status, wireErrorIn(text), at, waitOf(headers))

/** For an answer of status 200 that is not what was asked for, such as a web page. */
export function failureOfText(text: string, endpoint: Endpoint): Failure {
  const wire = wireErrorIn(text)
  if (parseObject(text)?.error) return failureOf(new StreamError(wire), endpoint)
  return new Failure('notAnApi', { host: hostOf(endpoint), detail: detailOf(wire, endpoint) })
}

export const brokenStream = (): Failure => new Failure('broken', undefined, { attempts: 4 })

/** `fetch` and the SDK each wrap the error that says what happened. */
export const rootCause = (error: unknown): unknown =>
  error instanceof Error && error.cause ? rootCause(error.cause) : error

/** Classifies whatever an attempt threw. */
export function failureOf(thrown: unknown, endpoint: Endpoint): Failure {
  const error = rootCause(thrown)
  if (error instanceof Failure) return error
  if (error instanceof UserError) return Object.assign(error, { handling: {} })
  if (error instanceof StreamError) {
    const { code, type } = error.wire
    const status = /^[45]\d\d$/.test(String(code))
      ? Number(code)
      : STATUS_BY_TYPE[String(type ?? code)]
    return classify(status ?? 500, error.wire, endpoint)
  }
  const params = { host: hostOf(endpoint), detail: codeOf(error) ?? messageOf(error) }
  if (isCertificateError(error)) return new Failure('certificate', params)
  return new Failure('unreachable', params, { attempts: 4 })
}

export const isCertificateError = (error: unknown): boolean =>
  /CERT|UNABLE_TO_VERIFY/.test(codeOf(error) ?? messageOf(error))

export const refusal = (detail?: string | null): Phrase =>
  detail ? phrase('providers:error.refusedWith', { detail }) : phrase('providers:error.refused')

export const unknownStop = (reason: string): Phrase =>
  phrase('providers:error.unknownStop', { reason })
