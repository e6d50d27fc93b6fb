import { codeOf, messageOf, type Phrase, phrase, UserError } from '../../shared/phrase.ts'
import type { Endpoint } from './endpoint.ts'
import { parseObject } from './json.ts'

interface Handling {
  stop?: 'overflow' | 'stale-thinking' | 'bad-call' | 'failed'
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
  /** Mistral's is an object when a request does not fit its schema. */
  message?: unknown
  type?: string
  code?: string | number | null
  status_code?: number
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
/** With these, the waits add up to more than the minute over which most limits are counted. */
const RATE_LIMIT_ATTEMPTS = 9
const LONGEST_WAIT_MS = 60_000
const MAX_DETAIL_LENGTH = 600
const MAX_READ_LENGTH = 4000

const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'i')

const OVERFLOW = anyOf(
  '(prompt|input) (is )?too long',
  'prompt exceeds max length',
  '(exceeds?|(longer|greater) than) (the )?(available |model.?s )?context (window|size|limit|length)',
  'maximum (context|prompt|allowed input) length',
  'context.?(length|window|size).?(has been )?exceeded',
  'configured context size',
  'reduce the length of the messages',
  'request_too_large',
  'range of input length',
  'exceeded model token limit',
  'context window exceeds limit',
  'exceeds? max message tokens',
  'exceeds the maximum number of tokens',
  'input token count.*exceeds',
  'too many tokens',
  'token limit exceeded',
  // Servers differ in the words between these: what was sent, "more than", and a length.
  '(prompt|input).{0,60}(exceeds?|(longer|greater) than|must be less than).{0,40}(length|max_seq_len)',
  '(prompt|输入|上下文).{0,12}(超长|过长)',
)
const STALE_THINKING = anyOf(
  'bound to a different conversation',
  'signature.*thinking|thinking.*signature',
  '(invalid|corrupted).{0,10}signature',
  'thought.signature is not valid',
  'thinking.*cannot be modified',
  'encrypted.content(?! is not supported)',
  'without its required (following|.reasoning.) item',
)
const RATE_LIMIT = anyOf('rate.?limit', 'too many requests', 'throttl')
/** Gemini and xAI answer a wrong key with 400. */
const WRONG_KEY = anyOf('API key not valid', 'pass a valid API key', 'incorrect API key')
/** Faults of the request, which local servers report as their own, with status 500. */
const LASTING = anyOf(
  'image input',
  'invalid_\\w*image|image_\\w+_(large|small|error|violation)|unsupported_image|_image_file',
  'Jinja Exception|roles must alternate|requires --jinja',
)
const OUT_OF_CREDIT = anyOf(
  'spend_limit_reached',
  'insufficient.(quota|balance)',
  'exceeded_current_quota',
  '余额不足',
)

const STATUS_BY_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  invalid_prompt: 400,
  bio_policy: 400,
  misalignment_policy_violation: 400,
  data_residency_mismatch: 400,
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

/** Some servers quote the key, and this text is shown and saved. A dummy key may be a mere word. */
function wordsOf({ message, metadata }: WireError, { key, headers }: Endpoint): string {
  const text = [message, metadata?.raw]
    .filter(Boolean)
    .map((part) => (typeof part === 'string' ? part : JSON.stringify(part)))
    .join(' ')
  return [key, ...Object.values(headers).map((value) => value.replace(/^Bearer /i, ''))]
    .filter((secret) => secret.length >= 8)
    .reduce((masked, secret) => masked.replaceAll(secret, '…'), text)
    .trim()
}

const detailOf = (wire: WireError, endpoint: Endpoint) =>
  wordsOf(wire, endpoint).slice(0, MAX_DETAIL_LENGTH)

function transient(name: string, params: Phrase['params'], waitMs = 0): Failure {
  const attempts = name === 'rateLimit' ? RATE_LIMIT_ATTEMPTS : MAX_ATTEMPTS
  if (waitMs <= LONGEST_WAIT_MS) return new Failure(name, params, { attempts, waitMs })
  return new Failure('longWait', { ...params, minutes: Math.ceil(waitMs / 60_000) })
}

/** Qwen reports its limit per minute in the words that OpenAI has for an empty account. */
function isQwenRateLimit(message: string, { preset }: Endpoint): boolean {
  const isQwen = preset.id === 'qwen' || /#token-limit|allocated quota/i.test(message)
  return isQwen && message.includes('insufficient_quota') && !/\bfree\b/i.test(message)
}

function classify(status: number, wire: WireError, endpoint: Endpoint, waitMs?: number): Failure {
  const detail = detailOf(wire, endpoint) || `HTTP ${status}`
  const params = { host: hostOf(endpoint), status, detail }
  const words = wordsOf(wire, endpoint).slice(0, MAX_READ_LENGTH)
  const serverMessage = [words, wire.type, wire.code, wire.details?.error_code].join(' ')
  const overflow = () => new Failure('overflow', params, { stop: 'overflow' })
  if (wire.code === 'tool_use_failed') return new Failure('malformed', params, { stop: 'bad-call' })
  if (isQwenRateLimit(serverMessage, endpoint)) return transient('rateLimit', params, waitMs)
  if (OUT_OF_CREDIT.test(serverMessage)) return new Failure('billing', params)
  // No wait helps a request that is larger than a whole minute's allowance.
  if (status === 413 || /^request too large/i.test(words)) return overflow()
  if (status === 429 || RATE_LIMIT.test(serverMessage)) {
    return transient('rateLimit', params, waitMs)
  }
  if (OVERFLOW.test(serverMessage)) return overflow()
  if (WRONG_KEY.test(serverMessage)) return new Failure('unauthorized', params)
  if (status === 400 && STALE_THINKING.test(serverMessage)) {
    return new Failure('staleThinking', params, { stop: 'stale-thinking' })
  }
  const isTransient = status === 408 || status === 409 || status >= 500
  if (isTransient && !LASTING.test(serverMessage)) return transient('unavailable', params, waitMs)
  return new Failure(FINAL_BY_STATUS[status] ?? 'rejected', params, { serverMessage })
}

function waitOf(headers: Headers, body: string): number | undefined {
  const after = headers.get('retry-after') ?? 'none'
  const waits = [
    Number(headers.get('retry-after-ms') ?? 'none'),
    Number(after) * 1000,
    Date.parse(after) - Date.now(),
    // Gemini has it in the body.
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ]
  return waits.find(Number.isFinite)
}

/** Gemini wraps its error in an array. */
const errorBodyIn = (text: string) => parseObject(text.trim().replace(/^\[(.*)\]$/s, '$1'))

function wireErrorIn(text: string): WireError {
  const body = errorBodyIn(text)
  if (!body) return { message: /^\s*</.test(text) ? /<title>(.*?)</i.exec(text)?.[1] : text }
  const error = body.error ?? body
  if (typeof error === 'string') return { message: error }
  return { message: text, ...error }
}

export const failureOfResponse = ({ status, headers }: Response, text: string, at: Endpoint) =>
  classify(status, wireErrorIn(text), at, waitOf(headers, text))

/** For an answer of status 200 that is not what was asked for, such as a web page. */
export function failureOfText(text: string, endpoint: Endpoint): Failure {
  const wire = wireErrorIn(text)
  if (errorBodyIn(text)?.error) return failureOf(new StreamError(wire), endpoint)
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
    const { code, type, status_code: given } = error.wire
    const status = /^[45]\d\d$/.test(String(code))
      ? Number(code)
      : STATUS_BY_TYPE[String(type ?? code)]
    return classify(status ?? given ?? 500, error.wire, endpoint)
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
