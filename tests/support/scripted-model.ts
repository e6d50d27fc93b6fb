import { once } from 'node:events'
import { createServer } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { chat } from './scripted/chat.ts'
import { toolFault } from './scripted/tools.ts'
import { messages } from './scripted/messages.ts'
import { responses } from './scripted/responses.ts'
import { SERVICES } from './scripted/services.ts'

export interface Turn {
  text?: string
  thinking?: string
  /** `json` replaces the arguments' text, so that it can be cut off or invalid. */
  calls?: { name: string; input?: unknown; json?: string; id?: string }[]
  /** The stop reason in the dialect's own words. Null sends none. */
  stop?: string | null
  usage?: { input?: number; output?: number; cacheRead?: number; cacheWrite?: number }
  /** Answers with this HTTP error, with `message`, `code` and `headers`. */
  status?: number
  message?: string
  code?: string
  headers?: Record<string, string>
  /** Drops the connection after this many events. */
  cutAfter?: number
  /** Ends the body cleanly after this many events. */
  endAfter?: number
  /** Falls silent on an open connection: before the closing events, or after this many. */
  hang?: boolean | number
  /** The wait between events. */
  paceMs?: number
  /** Characters per delta. */
  chunk?: number
  /** The parts of the body, sent in place of the events. */
  frames?: (string | Buffer)[]
}

export interface SeenRequest {
  path: string
  headers: Record<string, string | string[] | undefined>
  raw: string
  body: ReturnType<typeof JSON.parse>
  /** When its last byte arrived, by `performance.now()`. */
  arrivedAt: number
  /** When the answer's last byte was handed to the socket. */
  answeredAt?: number
  /** The answer is complete, or the client has stopped waiting for it. */
  isClosed?: boolean
}

const DIALECTS = { '/messages': messages, '/chat/completions': chat, '/responses': responses }
const dialectAt = (path) => Object.entries(DIALECTS).find(([end]) => path.endsWith(end))?.[1]

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
}

const tokensIn = (raw) => Math.ceil(raw.length / 4)

// JSON text can hold half a surrogate pair only as an escape, so the costly check is rarely needed.
function hasLoneSurrogate(raw) {
  let isFound = false
  if (/\\ud[89a-f]/i.test(raw)) {
    JSON.parse(raw, (_, value) => void (isFound ||= value?.isWellFormed?.() === false))
  }
  return isFound
}

function sendJson(response, status, value, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers })
  response.end(JSON.stringify(value))
}

function sendError(response, { status, message = 'scripted error', code, headers }: Turn) {
  const type = ERROR_TYPES[status] ?? 'api_error'
  const error = { type, message, ...(code && { code, details: { error_code: code } }) }
  sendJson(response, status, { type: 'error', error }, headers)
}

async function sendStream(response, frames, turn: Turn, seen) {
  const closingEvents = dialectAt(seen.path) === responses ? 2 : 3
  const hangAfter = turn.hang === true ? -closingEvents : turn.hang
  const sent = frames.slice(0, turn.cutAfter ?? turn.endAfter ?? hangAfter)
  response.writeHead(200, { 'content-type': 'text/event-stream', ...turn.headers })
  while (turn.paceMs && sent.length > 1 && !response.destroyed) {
    response.write(sent.shift())
    await sleep(turn.paceMs)
  }
  const rest = Buffer.concat(sent.map((frame) => Buffer.from(frame)))
  seen.answeredAt = performance.now()
  if (turn.cutAfter !== undefined) response.write(rest, () => response.destroy())
  else if (hangAfter !== undefined) response.write(rest)
  else response.end(rest)
}

/**
 * A model on loopback that plays a script in any of the three dialects, and says "done" past its
 * end. Like a real provider it answers an invalid history with 400; it notes that in `faults`.
 *
 * A client's step is `requests[n].arrivedAt - requests[n - 1].answeredAt`. All parsing and checking
 * happens after the one and before the other.
 */
export class ScriptedModel {
  url = ''
  /** Every request for a reply, the rejected ones included. */
  requests: SeenRequest[] = []
  faults: string[] = []
  /** What `/models` lists. */
  models: (string | object)[] = ['scripted']
  /** If set, any other key gets 401. */
  key?: string
  /** In tokens of four characters. A longer request gets 400 and uses up no turn. */
  contextLimit?: number
  /** The service whose own rules apply too. */
  service?: keyof typeof SERVICES
  /** The context size that a local `service` reports. */
  servedContext = 32_768
  connections = 0

  #script = []
  #reasoningByCall = new Map()
  #server = createServer({ noDelay: true, keepAliveTimeout: 60_000 }, (request, response) => {
    const chunks = []
    request.on('data', (chunk) => chunks.push(chunk))
    request.on('end', () => {
      this.#answer(request, response, chunks, performance.now()).catch((error) => {
        this.#reject(response, `unreadable request or failing script: ${error.message}`)
      })
    })
  })

  static async start(
    options: Partial<
      Pick<ScriptedModel, 'contextLimit' | 'key' | 'service' | 'servedContext'>
    > = {},
  ) {
    const model = Object.assign(new ScriptedModel(), options)
    model.#server.on('connection', () => model.connections++)
    await once(model.#server.listen(0, '127.0.0.1'), 'listening')
    model.url = `http://127.0.0.1:${model.#server.address().port}`
    return model
  }

  will(...turns: (Turn | ((body: SeenRequest['body']) => Turn | Promise<Turn>))[]) {
    this.#script.push(...turns)
    return this
  }

  willSay(text: string) {
    return this.will({ text })
  }

  willCall(name: string, input: unknown) {
    return this.will({ calls: [{ name, input }] })
  }

  /** Oldest first. Only the Messages dialect can mark a result as an error. */
  toolResults(request = this.requests.at(-1)): { id: string; text: string; isError: boolean }[] {
    return request ? dialectAt(request.path).toolResults(request.body) : []
  }

  lastToolResult(): string {
    return this.toolResults().at(-1)?.text ?? ''
  }

  async close() {
    const closed = new Promise((resolve) => this.#server.close(resolve))
    this.#server.closeAllConnections()
    await closed
  }

  async #answer({ url, method, headers }, response, chunks, arrivedAt) {
    const path = url.split('?')[0]
    const key = headers['x-api-key'] ?? headers.authorization?.replace('Bearer ', '')
    if (this.key && key !== this.key) {
      return sendError(response, { status: 401, message: 'invalid API key' })
    }
    const service = SERVICES[this.service]
    const own = service?.own?.(path, JSON.parse(Buffer.concat(chunks).toString() || '{}'), this)
    if (own) return sendJson(response, ...own)
    if (path.endsWith('/models')) {
      const data = this.models.map((id) => (typeof id === 'string' ? { id } : id))
      return sendJson(response, 200, { object: 'list', has_more: false, data })
    }
    const dialect = method === 'POST' && dialectAt(path)
    if (!dialect) return sendError(response, { status: 404, message: 'not found' })

    const raw = Buffer.concat(chunks).toString()
    const seen = { path, headers, raw, body: JSON.parse(raw), arrivedAt }
    const serial = this.requests.push(seen)
    response.on('close', () => (seen.isClosed = true))
    if (hasLoneSurrogate(raw)) return this.#reject(response, 'a lone surrogate')
    const refusal = service?.refusal?.(seen.body)
    if (refusal) {
      this.faults.push(JSON.stringify(refusal[1]))
      return sendJson(response, ...refusal)
    }
    if (/\[\w+\]$/.test(seen.body.model)) return this.#reject(response, 'no such model')
    const fault = toolFault(seen.body) ?? dialect.fault(seen.body, raw, this.#reasoningByCall)
    if (fault) return this.#reject(response, fault)
    if (tokensIn(raw) > this.contextLimit) {
      const message = dialect.overflow(tokensIn(raw), this.contextLimit)
      return sendError(response, { status: 400, message })
    }

    const turn = await this.#nextTurn(seen, serial)
    if (turn.status) return sendError(response, turn)
    Object.assign(turn, service?.dress?.(turn, seen.body))
    if (dialect === chat && turn.calls[0]) {
      this.#reasoningByCall.set(turn.calls[0].id, turn.thinking)
    }
    await sendStream(response, turn.frames ?? dialect.frames(turn, seen.body.model), turn, seen)
  }

  async #nextTurn({ body, raw }, serial) {
    const step = this.#script.shift() ?? { text: 'done' }
    const turn = typeof step === 'function' ? await step(body) : step
    const input = this.contextLimit ? tokensIn(raw) : 1000
    return {
      chunk: 40,
      ...turn,
      serial,
      usage: { input, output: 20, cacheRead: 0, cacheWrite: 0, ...turn.usage },
      calls: (turn.calls ?? []).map((call, index) => ({
        id: `call_${serial}_${index}`,
        json: JSON.stringify(call.input ?? {}),
        ...call,
      })),
    }
  }

  #reject(response, fault) {
    this.faults.push(fault)
    sendError(response, { status: 400, message: fault })
  }
}
