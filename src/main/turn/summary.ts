import type { Usage } from '../../shared/models.ts'
import { type Phrase, phrase } from '../../shared/phrase.ts'
import { textIn } from '../../shared/replies.ts'
import { clip } from '../../shared/text.ts'
import { sumUsage } from '../log/conversation-state.ts'
import { callsIn, tokensOf } from '../log/history.ts'
import type { Message, ModelRequest } from '../model/model.ts'
import type { Agent } from './agent.ts'
import { requestReply } from './request.ts'
import { scanMessages, scanTyped } from './scan.ts'

const PASSAGE_LENGTH = 4000
const SHORTEST_TRANSCRIPT = 500
/** Not counting requests that were too long, which cost nothing. */
const MAX_FAILURES = 3

export interface SummaryOptions {
  /** False if the history is known not to fit the context. */
  mayFit: boolean
  /** What the person wants kept. */
  focus?: string
}

export type Summary = { usage?: Usage } & (
  | { text: string; /** The size of the request that the model took. */ fittingTokens: number }
  | { problem: Phrase }
)

function instruction(focus: string | undefined, failures: number): string {
  return [
    "Summarise this conversation so that the work can go on from the summary. Give: the user's constraints and denials; what is done, with file paths; what was learned; what remains, and the very next step. The user's messages and your checklist are kept apart from it. Use the user's language. Call no tool.",
    focus && `The user says what to keep: ${focus}`,
    failures > 0 && `Use at most ${600 / failures} words.`,
  ]
    .filter(Boolean)
    .join('\n')
}

function passageOf(message: Message): string {
  if (message.role === 'user') return `[user]\n${message.text}`
  if (message.role === 'tool') return `[result]\n${clip(message.text, PASSAGE_LENGTH)}`
  const calls = callsIn(message.blocks).map(
    (call) => `${call.name}(${clip(call.arguments, PASSAGE_LENGTH)})`,
  )
  return ['[assistant]', textIn(message.blocks), ...calls].join('\n')
}

/** Ways to ask for the summary, each smaller than the one before, with their sizes in tokens. */
function* waysToAsk(
  { transcript: { history } }: Agent,
  mayFit: boolean,
  ask: () => string,
): Generator<[ModelRequest, number]> {
  const { request } = history
  // The whole history gives the best summary, and is already in the provider's cache.
  if (mayFit) {
    const messages = [...request.messages, { role: 'user' as const, text: ask() }]
    yield [{ ...request, messages, forbidCalls: true }, Infinity]
  }
  const transcript = request.messages.map(passageOf).join('\n\n')
  let length = transcript.length
  for (let tries = 0; length >= SHORTEST_TRANSCRIPT || tries < MAX_FAILURES; tries++) {
    const shown = clip(transcript, Math.max(length, SHORTEST_TRANSCRIPT))
    const text = `<transcript>\n${shown}\n</transcript>\n\n${ask()}`
    yield [
      { system: request.system, tools: [], messages: [{ role: 'user', text }] },
      tokensOf(text),
    ]
    length = Math.floor(length / 2)
  }
}

/** Only a whole summary counts. After one that is cut off, refused or empty, another way is tried. */
export async function summarise(
  agent: Agent,
  { mayFit, focus }: SummaryOptions,
  signal: AbortSignal,
): Promise<Summary> {
  // A message may still be unscanned, if Stop ended the question about it.
  await scanMessages(agent, signal)
  const sentFocus = focus && ((await scanTyped(agent, focus, signal)) ?? undefined)
  signal.throwIfAborted()
  let usage: Usage | undefined
  let problem = phrase('conversation:tooLong')
  let failures = 0
  for (const [request, fittingTokens] of waysToAsk(agent, mayFit, () =>
    instruction(sentFocus, failures),
  )) {
    const { reply } = await requestReply(agent, request, signal, { isShown: false })
    signal.throwIfAborted()
    if (reply.usage) usage = usage ? sumUsage(usage, reply.usage) : reply.usage
    const text = textIn(reply.blocks).trim()
    if (reply.stop === 'complete' && text) return { text, fittingTokens, usage }
    if (reply.stop === 'overflow' || reply.stop === 'stale-thinking') continue
    problem = 'problem' in reply ? reply.problem : phrase('conversation:noSummary')
    if (++failures >= MAX_FAILURES) break
  }
  return { problem, usage }
}
