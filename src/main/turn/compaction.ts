import { phrase, UserError } from '../../shared/phrase.ts'
import { textIn } from '../../shared/replies.ts'
import { clip } from '../../shared/text.ts'
import type { Message, ModelRequest, Reply, ReplyObserver } from '../model/model.ts'
import type { Agent } from './agent.ts'
import { callsIn, type History } from '../log/history.ts'

/** The share of the context at which compaction runs by itself. */
const NEARLY_FULL = 0.8
const PASSAGE_LENGTH = 4000
const SHORTEST_TRANSCRIPT = 500

const SUMMARY_REQUEST = `Summarise this conversation so that the work can go on from the summary alone. Give: what the user asked for, with their constraints and denials in their own words; what is done, with file paths; what was learned; what remains, and the very next step. Use the user's language. Call no tool.`

export const isNearlyFull = (history: History, contextWindow: number | null): boolean =>
  history.canShrink && contextWindow !== null && history.tokens > contextWindow * NEARLY_FULL

function passageOf(message: Message): string {
  if (message.role === 'user') return `[user]\n${message.text}`
  if (message.role === 'tool') return `[result]\n${clip(message.text, PASSAGE_LENGTH)}`
  const calls = callsIn(message.blocks).map(
    (call) => `${call.name}(${clip(call.arguments, PASSAGE_LENGTH)})`,
  )
  return ['[assistant]', textIn(message.blocks), ...calls].join('\n')
}

/** Ways to ask for the summary, each smaller than the one before. */
function* summaryRequests(history: History, mayFit: boolean): Generator<ModelRequest> {
  const request = history.request
  // The whole history gives the best summary, and is already in the provider's cache.
  if (mayFit) {
    const messages = [...request.messages, { role: 'user' as const, text: SUMMARY_REQUEST }]
    yield { ...request, messages, forbidCalls: true }
  }
  const transcript = request.messages.map(passageOf).join('\n\n')
  let length = transcript.length
  do {
    const text = `<transcript>\n${clip(transcript, length)}\n</transcript>\n\n${SUMMARY_REQUEST}`
    yield { system: request.system, tools: [], messages: [{ role: 'user', text }] }
    length = Math.floor(length / 2)
  } while (length >= SHORTEST_TRANSCRIPT)
}

async function summarise(agent: Agent, mayFit: boolean, signal: AbortSignal): Promise<Reply> {
  const quiet: ReplyObserver = {
    onText() {},
    onThinking() {},
    onCall() {},
    onRetry: (retry) => agent.feed.showRetry(retry),
  }
  for (const request of summaryRequests(agent.transcript.history, mayFit)) {
    const reply = await agent.controls.model().reply(request, quiet, signal)
    if (reply.stop === 'overflow' || reply.stop === 'stale-thinking') continue
    const isWordless = reply.stop === 'complete' && !textIn(reply.blocks).trim()
    if (!(isWordless && request.forbidCalls)) return reply
  }
  return { stop: 'failed', problem: phrase('conversation:tooLong'), blocks: [] }
}

/** Replaces the history with a summary of it. Throws if the model gives none. */
export async function compact(agent: Agent, mayFit: boolean, signal: AbortSignal): Promise<void> {
  agent.feed.showCompacting(true)
  const reply = await summarise(agent, mayFit, signal).finally(() =>
    agent.feed.showCompacting(false),
  )
  signal.throwIfAborted()
  if ('problem' in reply) throw new UserError(reply.problem.key, reply.problem.params)
  const summary = textIn(reply.blocks).trim()
  if (!summary) throw new UserError('conversation:noSummary')
  agent.transcript.log.append({ type: 'compaction', summary, usage: reply.usage })
}
