import type { Origin } from '../../shared/models.ts'
import { phrase, UserError } from '../../shared/phrase.ts'
import { textIn } from '../../shared/replies.ts'
import type { Reply } from '../model/model.ts'
import { type Agent, requestFrom } from './agent.ts'
import { compact, isNearlyFull } from './compaction.ts'
import { callsIn } from './history.ts'
import * as notes from './notes.ts'
import { RepeatDetector } from './repeats.ts'

const MAX_STEPS = 5000
const MAX_UNFINISHED_REPLIES = 4

function recordReply(agent: Agent, reply: Reply, origin: Origin): Reply {
  const { usage } = reply
  const isPartial = reply.stop === 'stopped' || 'problem' in reply
  // The calls of a broken reply never run, so they need not be answered.
  const kept = reply.blocks.filter((block) => !isPartial || block.type !== 'call')
  const blocks = agent.claimCallIds(kept)
  if (blocks.length > 0 || usage) {
    agent.record({ type: 'assistant', blocks, origin, usage, ...(isPartial && { isPartial }) })
  }
  return { ...reply, blocks }
}

/** Asks for the next reply, mending a history that is too long or whose thinking is refused. */
async function nextReply(agent: Agent, signal: AbortSignal): Promise<Reply> {
  const { history } = agent
  let hasDroppedThinking = false
  if (isNearlyFull(history, agent.model().contextWindow)) await compact(agent, true, signal)

  for (;;) {
    const model = agent.model()
    const reply = await model.reply(requestFrom(history), agent.observer, signal)
    await agent.resultsLogged()
    if (reply.stop === 'overflow') {
      if (!history.canShrink) throw new UserError('conversation:tooLong')
      await compact(agent, false, signal)
    } else if (reply.stop === 'stale-thinking' && !hasDroppedThinking) {
      hasDroppedThinking = true
      const { system, tools } = requestFrom(history)
      agent.record({ type: 'context', system, tools: [...tools] })
    } else {
      return recordReply(agent, reply, model.origin)
    }
  }
}

function explainCutOff(agent: Agent, reply: Reply): void {
  const calls = callsIn(reply.blocks)
  for (const { id } of calls) {
    agent.record({ type: 'result', callId: id, outcome: 'interrupted', text: notes.CALL_CUT_OFF })
  }
  if (calls.length === 0)
    agent.record({ type: 'note', about: 'cut-off', text: notes.REPLY_CUT_OFF })
}

/** Works until the model stops calling tools. Throws what the person should be told. */
export async function runTurn(agent: Agent, signal: AbortSignal): Promise<void> {
  const repeats = new RepeatDetector()
  let unfinishedReplies = 0

  for (let step = 0; step < MAX_STEPS; step++) {
    await agent.beginStep(signal)
    const reply = await nextReply(agent, signal)
    if (reply.stop === 'stopped') return
    if ('problem' in reply) throw new UserError(reply.problem.key, reply.problem.params)

    if (reply.stop !== 'complete') {
      if (reply.stop === 'cut-off') explainCutOff(agent, reply)
      if (++unfinishedReplies >= MAX_UNFINISHED_REPLIES)
        throw new UserError('conversation:keepsCuttingOff')
      continue
    }
    unfinishedReplies = 0

    const calls = callsIn(reply.blocks)
    if (calls.length > 0) {
      const results = await agent.runCalls(calls, signal)
      if (signal.aborted) return
      if (repeats.isStuckAfter(calls, results) && !agent.hasWaitingMessages()) {
        throw new UserError('conversation:repeating', { tool: calls[0]?.name ?? '' })
      }
    } else if (!agent.hasWaitingMessages()) {
      if (!textIn(reply.blocks).trim()) {
        agent.record({
          type: 'notice',
          level: 'info',
          words: phrase('conversation:emptyReply'),
          canRetry: true,
        })
      }
      return
    }
  }
  throw new UserError('conversation:stepLimit', { steps: MAX_STEPS })
}
