// The one way from a model's call to its result. Every call, of a built-in, YAML or MCP tool, takes
// these stages in this order: prepare, decide, log, capture, run, scan, log. The loop then sends.
// Hooks run after prepare, where they can object, and after run, where they can add to the result.
import { randomUUID } from 'node:crypto'
import type { EventOf } from '../../shared/log.ts'
import type { ToolCall } from '../../shared/models.ts'
import { unlessAborted } from '../files/abort.ts'
import { errorText } from '../tools/english.ts'
import type { PreparedCall, ToolOutput } from '../tools/tool.ts'
import { isScratch, writableFolders } from './added-folders.ts'
import type { Agent } from './agent.ts'
import { type Decision, decide } from './decide.ts'
import { leavesTheApp, prepareCall } from './prepare.ts'
import { againUnheld, isHeldToReading, isKeptFromDenied } from './reading-run.ts'
import { scanResult } from './scan.ts'
import { WriteReview } from './write-review.ts'

const MAX_SIDE_BY_SIDE = 16
const STOPPED = 'Interrupted: the user stopped the turn before this call ran. It did nothing.'

type Result = EventOf<'result'>
type Unscanned = Omit<Result, 'type' | 'callId'>

/** What the calls of one reply share. */
interface Batch {
  agent: Agent
  /** Those that the chat has a card for. */
  calls: readonly ToolCall[]
  review: WriteReview
  signal: AbortSignal
}

/**
 * Logs exactly one result for each call, in their order, even after Stop. Consecutive calls of
 * concurrent tools run side by side; any other call runs alone.
 */
export async function executeCalls(
  agent: Agent,
  calls: readonly ToolCall[],
  signal: AbortSignal,
): Promise<Result[]> {
  const batch = { agent, calls, review: new WriteReview(agent, calls), signal }
  const results: Promise<Result>[] = []
  let running = 0
  for (const call of calls) {
    const isConcurrent = agent.context.toolNamed(call.name)?.isConcurrent
    if (!isConcurrent || running >= MAX_SIDE_BY_SIDE) {
      await results.at(-1)
      running = 0
    }
    results.push(execute(call, batch, results.at(-1)))
    if (isConcurrent) running++
    else await results.at(-1)
  }
  return Promise.all(results)
}

/** A shell line in the person's `/` command takes the same stages. Its output joins their message. */
export async function executeShellLine(agent: Agent, command: string, signal: AbortSignal) {
  const call: ToolCall = {
    type: 'call',
    id: `command:${randomUUID()}`,
    name: 'bash',
    arguments: JSON.stringify({ command }),
  }
  const batch = { agent, calls: [], review: new WriteReview(agent, []), signal }
  const { text, changes = [] } = await scannedOutputOf(call, batch)
  for (const each of changes) agent.transcript.log.append({ type: 'swept', changes: each })
  signal.throwIfAborted()
  return text
}

async function execute(call: ToolCall, batch: Batch, previous?: Promise<Result>): Promise<Result> {
  const { agent } = batch
  const scanned = await scannedOutputOf(call, batch)
  await previous
  const result: Result = { type: 'result', callId: call.id, ...scanned }
  agent.transcript.log.append(result)
  return result
}

async function scannedOutputOf(call: ToolCall, batch: Batch): Promise<Unscanned> {
  const { agent, calls, signal } = batch
  const output = await decideAndRun(call, batch).catch((error) => notRun(error, signal))
  const next = calls[calls.indexOf(call) + 1]
  const withHooks = await agent.context.hooks.after(call, output, next, signal)
  return scanResult(agent, call, withHooks, signal)
}

async function decideAndRun(
  call: ToolCall,
  batch: Batch,
  again?: PreparedCall,
): Promise<Unscanned> {
  const { agent, review, signal } = batch
  const { log, files } = agent.transcript
  signal.throwIfAborted()
  const proposed = again ?? (await unlessAborted(prepareCall(agent, call), signal))
  const objections = again ? {} : await agent.context.hooks.before(call, proposed, signal)
  const decision = await decide(agent, call.id, proposed, review, objections, signal)
  signal.throwIfAborted()
  const { effects, write } = decision.prepared
  // This throws if the decision cannot be saved, and then the call does not run.
  log.commit({ type: 'decision', callId: call.id, effects, ...decision.record })
  if (!decision.record.isAllowed) return refusal(decision)

  if (batch.calls.includes(call)) agent.feed.showRunning(call.id)
  agent.context.hooks.noteRun(call, decision.prepared)
  agent.context.noteWork(effects)
  if (leavesTheApp(effects)) agent.lastProcessCallId = call.id
  const runIt = (): Promise<Unscanned> => run(agent, call.id, decision, signal)
  // What a server writes for a page is captured as its background command's.
  if (effects.every(({ kind }) => kind === 'read' || kind === 'page' || kind === 'network'))
    return runIt()
  if (isHeldToReading(decision)) {
    const output = await runIt()
    const unheld = againUnheld(decision.prepared, output.text)
    return unheld ? decideAndRun(call, batch, unheld) : output
  }
  if (isScratch(agent, effects)) return runIt()
  const roots = writableFolders(agent, effects)
  const captured = {
    roots,
    ...files.captureOwner(call.id),
    paths: write && [write.path.real],
    signal,
  }
  const { value, changes } = await agent.project.undo.capture(captured, runIt)
  return changes ? { ...value, changes: [changes] } : value
}

async function run(
  agent: Agent,
  callId: string,
  decision: Decision,
  signal: AbortSignal,
): Promise<Unscanned> {
  const { feed, transcript } = agent
  const { prepared, record, revision } = decision
  const isSearch = await isKeptFromDenied(agent, decision)
  const showOutput = (tail: () => string): void => feed.showOutput(callId, tail)
  const { isError, images, text, ...output } = await prepared
    .run({
      callId,
      signal,
      isByRule: record.by === 'rule',
      onlyReads: isHeldToReading(decision),
      isSearch,
      showOutput,
    })
    .catch((error): ToolOutput => ({
      isError: true,
      text: signal.aborted ? 'Interrupted by the user.' : errorText(error),
    }))
  const failure = signal.aborted ? 'interrupted' : 'failed'
  // A write that failed applied nothing, the person's version included.
  const isRevisionInEffect = revision && !(isError && prepared.write)
  return {
    ...output,
    outcome: isError ? failure : 'done',
    text: isRevisionInEffect ? `${revision}\n\n${text}` : text,
    images: images?.map((image) => transcript.files.storeImage(image)),
  }
}

function refusal({ record: { by, reason } }: Decision): Unscanned {
  if (by !== 'user') return { outcome: 'refused', text: `Refused: ${reason}` }
  const advice = reason
    ? `Their reason: ${reason}`
    : 'Do not try it another way; ask what they want.'
  return { outcome: 'denied', text: `The user denied this call, so it did nothing. ${advice}` }
}

const notRun = (error: unknown, signal: AbortSignal): Unscanned =>
  signal.aborted
    ? { outcome: 'interrupted', text: STOPPED }
    : { outcome: 'failed', text: errorText(error) }
