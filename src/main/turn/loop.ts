import type { Origin } from '../../shared/models.ts'
import { phrase, UserError } from '../../shared/phrase.ts'
import { textIn } from '../../shared/replies.ts'
import type { Reply, ReplyObserver } from '../model/model.ts'
import type { Agent } from './agent.ts'
import { executeCalls } from './gate.ts'
import { compact, isNearlyFull } from './compaction.ts'
import { callsIn } from '../log/history.ts'
import * as notes from '../log/notes.ts'
import { RepeatDetector } from './repeats.ts'

const MAX_STEPS = 5000
const MAX_UNFINISHED_REPLIES = 4

/** Works until the model stops calling tools. Throws what the person should be told. */
export async function runTurn(agent: Agent, signal: AbortSignal): Promise<void> {
  const { folder, undo } = agent.project
  const { log, files } = agent.transcript
  await folder.recovered
  await agent.context.beginTurn(signal)
  agent.warmUp()
  try {
    await takeSteps(agent, signal)
  } finally {
    // A sub-agent's changes belong to its parent, whose turn ends later.
    const changes = agent.isSubAgent ? null : await undo.endTurn(files.id)
    if (changes) log.append({ type: 'swept', changes })
  }
}

async function takeSteps(agent: Agent, signal: AbortSignal): Promise<void> {
  const { log, state } = agent.transcript
  const repeats = new RepeatDetector()
  let unfinishedReplies = 0

  for (let step = 0; step < MAX_STEPS; step++) {
    await beginStep(agent, signal)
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
      await agent.context.reloadTools()
      const results = await executeCalls(agent, calls, signal)
      if (signal.aborted) return
      if (repeats.isStuckAfter(calls, results) && state.queued.length === 0) {
        throw new UserError('conversation:repeating', { tool: calls[0]?.name ?? '' })
      }
    } else if (state.queued.length === 0) {
      if (!textIn(reply.blocks).trim()) {
        const words = phrase('conversation:emptyReply')
        log.append({ type: 'notice', level: 'info', words, canRetry: true })
      }
      return
    }
  }
  throw new UserError('conversation:stepLimit', { steps: MAX_STEPS })
}

/** Logs all that is new for the model. Throws unless the log is saved, so nothing unlogged is sent. */
async function beginStep({ context, transcript }: Agent, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted()
  await context.logRequestHead()
  await context.deliverInstructions(signal)
  transcript.admitQueued()
  await context.deliverAttachments(signal)
  context.deliverMode()
  transcript.log.flush()
}

function logReply({ transcript }: Agent, reply: Reply, origin: Origin): Reply {
  const { usage } = reply
  const isPartial = reply.stop === 'stopped' || 'problem' in reply
  // The calls of a broken reply never run, so they need not be answered.
  const kept = reply.blocks.filter((block) => !isPartial || block.type !== 'call')
  const blocks = transcript.callIds.claim(kept)
  if (blocks.length > 0 || usage) {
    transcript.log.append({
      type: 'assistant',
      blocks,
      origin,
      usage,
      ...(isPartial && { isPartial }),
    })
  }
  return { ...reply, blocks }
}

/** Asks for the next reply, mending a history that is too long or whose thinking is refused. */
async function nextReply(agent: Agent, signal: AbortSignal): Promise<Reply> {
  const { controls, feed } = agent
  const { history, log } = agent.transcript
  const observer: ReplyObserver = {
    onText: (text) => feed.addToReply({ text }),
    onThinking: (thinking) => feed.addToReply({ thinking }),
    onCall: (name) => feed.addToReply({ calls: [name] }),
    onRetry: (retry) => feed.showRetry(retry),
  }
  let hasDroppedThinking = false
  if (isNearlyFull(history, controls.model().contextWindow)) await compact(agent, true, signal)

  for (;;) {
    const model = controls.model()
    const reply = await model.reply(history.request, observer, signal)
    if (reply.stop === 'overflow') {
      if (!history.canShrink) throw new UserError('conversation:tooLong')
      await compact(agent, false, signal)
    } else if (reply.stop === 'stale-thinking' && !hasDroppedThinking) {
      hasDroppedThinking = true
      const { system, tools } = history.request
      log.append({ type: 'context', system, tools: [...tools] })
    } else {
      return logReply(agent, reply, model.origin)
    }
  }
}

function explainCutOff({ transcript: { log } }: Agent, reply: Reply): void {
  const calls = callsIn(reply.blocks)
  for (const { id } of calls) {
    log.append({ type: 'result', callId: id, outcome: 'interrupted', text: notes.CALL_CUT_OFF })
  }
  if (calls.length === 0) log.append({ type: 'note', about: 'cut-off', text: notes.REPLY_CUT_OFF })
}
