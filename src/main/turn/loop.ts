import { meantCall } from '../../shared/call-by-name.ts'
import { phrase, UserError } from '../../shared/phrase.ts'
import { textIn } from '../../shared/replies.ts'
import type { Reply } from '../model/model.ts'
import { deliverFolders } from './added-folders.ts'
import type { Agent } from './agent.ts'
import { executeCalls } from './gate.ts'
import { Compactor } from './compaction.ts'
import { type Author, requestReply } from './request.ts'
import { callsIn } from '../log/history.ts'
import * as notes from '../log/notes.ts'
import { RepeatDetector } from './repeats.ts'
import { scanMessages, scanNotes } from './scan.ts'

const MAX_STEPS = 5000
const MAX_UNFINISHED_REPLIES = 4

/** Works until the model stops calling tools. Throws what the person should be told. */
export async function runTurn(agent: Agent, signal: AbortSignal): Promise<void> {
  const { folder, undo } = agent.project
  const { log, files } = agent.transcript
  await folder.recovered
  if (!agent.isSubAgent) undo.beginTurn()
  agent.backgroundChanges.beginTurn()
  await agent.context.beginTurn(signal)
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
  const compactor = new Compactor(agent)
  let unfinishedReplies = 0

  for (let step = 0; step < MAX_STEPS; step++) {
    const isSent = await beginStep(agent, signal)
    // The person took back the message that began this turn.
    if (!isSent && step === 0) return
    if (step === 0) agent.warmUp()
    const reply = await nextReply(agent, compactor, signal)
    if (reply.stop === 'stopped') return
    if ('problem' in reply) throw new UserError(reply.problem.key, reply.problem.params)

    if (reply.stop !== 'complete') {
      if (reply.stop === 'cut-off') explainCutOff(agent, reply)
      const isWithheld = reply.stop === 'bad-call'
      if (isWithheld)
        log.append({ type: 'note', about: 'cut-off', text: notes.callWithheld(reply.detail) })
      if (++unfinishedReplies < MAX_UNFINISHED_REPLIES) continue
      throw new UserError(isWithheld ? 'providers:error.malformed' : 'conversation:keepsCuttingOff')
    }
    unfinishedReplies = 0

    const calls = callsIn(reply.blocks).map(meantCall)
    if (calls.length > 0) {
      await agent.context.reloadTools()
      const results = await executeCalls(agent, calls, signal)
      if (signal.aborted) return
      if (repeats.isStuckAfter(calls, results) && state.queued.length === 0) {
        throw new UserError('conversation:repeating', { tool: calls[0]?.name ?? '' })
      }
    } else if (state.queued.length === 0) {
      if (await agent.context.hooks.objectToEnd(signal)) continue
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
async function beginStep(agent: Agent, signal: AbortSignal): Promise<boolean> {
  const { context, transcript } = agent
  signal.throwIfAborted()
  await context.logRequestHead(signal)
  await context.deliverInstructions(signal)
  transcript.admitQueued()
  const isSent = await scanMessages(agent, signal)
  await scanNotes(agent, signal)
  warnOfUnseenImages(agent)
  await context.deliverAttachments(signal)
  context.deliverNews()
  deliverFolders(agent)
  transcript.log.flush()
  return isSent
}

/** The chat goes on showing an image that the model was not sent. */
function warnOfUnseenImages({ transcript: { history, log }, controls }: Agent): void {
  if (!history.awaitsReplyToImages) return
  const { takesImages, origin } = controls.model()
  const words = phrase('thread:imageLeftOut', { model: origin.model })
  if (!takesImages) log.append({ type: 'notice', level: 'warning', words })
}

function logReply({ transcript }: Agent, reply: Reply, author: Author): Reply {
  const { usage } = reply
  const isPartial = reply.stop === 'stopped' || 'problem' in reply
  // The calls of a broken reply never run, so they need not be answered.
  const kept = reply.blocks.filter((block) => !isPartial || block.type !== 'call')
  const blocks = transcript.callIds.claim(kept)
  if (blocks.length > 0 || usage) {
    transcript.log.append({
      type: 'assistant',
      blocks,
      ...author,
      usage,
      ...(isPartial && { isPartial }),
    })
  }
  return { ...reply, blocks }
}

/** Asks for the next reply, mending a history that is too long or whose thinking is refused. */
async function nextReply(agent: Agent, compactor: Compactor, signal: AbortSignal): Promise<Reply> {
  const { history, log } = agent.transcript
  let hasDroppedThinking = false
  await compactor.ifNearlyFull(signal)

  for (;;) {
    const { reply, author } = await requestReply(agent, history.request, signal, { isShown: true })
    const isStale = reply.stop === 'stale-thinking' && !hasDroppedThinking
    if (reply.stop !== 'overflow' && !isStale) return logReply(agent, reply, author)
    if (reply.usage) log.append({ type: 'spent', usage: reply.usage })
    if (isStale) {
      hasDroppedThinking = true
      const { system, tools } = history.request
      log.append({ type: 'context', system, tools: [...tools] })
    } else await compactor.afterOverflow(signal)
  }
}

function explainCutOff({ transcript: { log } }: Agent, reply: Reply): void {
  const calls = callsIn(reply.blocks)
  for (const { id } of calls) {
    log.append({ type: 'result', callId: id, outcome: 'interrupted', text: notes.CALL_CUT_OFF })
  }
  if (calls.length === 0) log.append({ type: 'note', about: 'cut-off', text: notes.REPLY_CUT_OFF })
}
