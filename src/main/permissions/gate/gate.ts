import type { Effect } from '../../../shared/effects.ts'
import type { ToolCall } from '../../../shared/models.ts'
import { clip } from '../../../shared/text.ts'
import { errorText } from '../../tools/english.ts'
import { type PreparedCall, RESULT_CAP, type ToolOutput } from '../../tools/tool.ts'
import { judge, type Verdict } from '../policy.ts'
import type { Decision, Finished, GateHost, Result, Ruling } from './host.ts'
import { prepareCall } from './prepare.ts'
import { questionAbout } from './questions.ts'
import { describeRevision } from './revision.ts'
import { WriteReview } from './write-review.ts'

const MAX_SIDE_BY_SIDE = 16
/** Far more than is sent, because a secret that the cap cuts in two would not be recognised. */
const MAX_SCANNED = 20 * RESULT_CAP

const STOPPED = 'Interrupted: the user stopped the turn before this call ran. It did nothing.'
const HOLDS_MASK =
  'This call holds the mask of a secret, which is not its real value. Refer to the variable or file that holds the secret, or use edit_file, which puts the real value back.'

type Captured = Pick<Finished, 'captured'>
type Unscreened = Omit<Result, 'type' | 'callId'> & Captured

/** A call as it may run, or why it may not. */
interface Clearance extends Omit<Decision, 'type' | 'callId' | 'effects'> {
  prepared: PreparedCall
  revision?: string
}

const clearanceBy = (
  verdict: Exclude<Verdict, { action: 'ask' }>,
  prepared: PreparedCall,
): Clearance => {
  const { action, ...decision } = verdict
  return { ...decision, isAllowed: action === 'allow', prepared }
}

function notAllowed({ by, reason }: Clearance): Unscreened {
  if (by !== 'user') return { outcome: 'refused', text: `Refused: ${reason}` }
  const advice = reason
    ? `Their reason: ${reason}`
    : 'Do not try it another way; ask what they want.'
  return { outcome: 'denied', text: `The user denied this call, so it did nothing. ${advice}` }
}

/** The one way from a model's call to its result: prepare, decide, capture, run, screen. */
export class Gate {
  readonly #host: GateHost
  /** The call that last ran a process, and so the one that asks for a host. */
  #lastProcessCallId = ''

  constructor(host: GateHost) {
    this.#host = host
  }

  /** One result for each call, in their order. Consecutive concurrent calls run side by side. */
  async *execute(calls: readonly ToolCall[], signal: AbortSignal): AsyncGenerator<Finished> {
    const review = new WriteReview(this.#host, calls)
    let started: Promise<Finished>[] = []
    for (const call of calls) {
      const isConcurrent = this.#host
        .tools()
        .find(({ spec }) => spec.name === call.name)?.isConcurrent
      if (!isConcurrent || started.length >= MAX_SIDE_BY_SIDE) {
        yield* started
        started = []
      }
      if (isConcurrent) started.push(this.#resultOf(call, review, signal))
      else yield this.#resultOf(call, review, signal)
    }
    yield* started
  }

  /** For a running command that reaches for the network. */
  async allowsHost(host: string, port: number, signal: AbortSignal): Promise<boolean> {
    const callId = this.#lastProcessCallId
    const effects: Effect[] = [{ kind: 'network', host, port }]
    try {
      const verdict = await judge(effects, this.#host.policy())
      const decision =
        verdict.action === 'ask'
          ? { ...(await this.#ask(effects, false, verdict, signal)), by: 'user' as const }
          : { isAllowed: verdict.action === 'allow', by: verdict.by, rules: verdict.rules }
      this.#host.commit({ type: 'decision', callId, effects, ...decision })
      return decision.isAllowed
    } catch {
      return false // stopped, or the decision could not be saved
    }
  }

  /** What of `text` may leave for the provider. */
  screen(text: string, source: string, signal: AbortSignal): Promise<string> {
    return this.#host.secrets.screen(text, async (secrets) => {
      const question = { kind: 'secret' as const, source, secrets }
      const answer = await this.#host
        .ask({ question, cautions: [], suggestions: [] }, signal)
        .catch(() => null)
      if (!answer) return null
      const fate = answer.action !== 'approve' ? 'withhold' : answer.unmasked ? 'reveal' : 'mask'
      const labels = secrets.map(({ label }) => label)
      this.#host.record({ type: 'secret', source, labels, answer: fate })
      return fate
    })
  }

  async #resultOf(call: ToolCall, review: WriteReview, signal: AbortSignal): Promise<Finished> {
    const { captured, ...result } = await this.#attempt(call, review, signal).catch(
      (error): Unscreened =>
        signal.aborted
          ? { outcome: 'interrupted', text: STOPPED }
          : { outcome: 'failed', text: errorText(error) },
    )
    const text = await this.screen(clip(result.text, MAX_SCANNED), call.name, signal).catch(
      (error) =>
        `The result was withheld, because it could not be scanned for secrets: ${errorText(error)}`,
    )
    const sent = clip(text, RESULT_CAP).trimEnd() || '(no output)'
    return { result: { type: 'result', callId: call.id, ...result, text: sent }, captured }
  }

  async #attempt(call: ToolCall, review: WriteReview, signal: AbortSignal): Promise<Unscreened> {
    signal.throwIfAborted()
    const proposed = await prepareCall(call, this.#host.tools(), this.#host.toolContext())
    const leavesOurHands = proposed.effects.some(
      ({ kind }) => kind === 'command' || kind === 'unknown',
    )
    if (leavesOurHands && this.#host.secrets.hasMask(call.arguments)) throw new Error(HOLDS_MASK)

    const clearance = await this.#clear(call.id, proposed, review, signal)
    signal.throwIfAborted()
    const { prepared, revision, ...decision } = clearance
    this.#host.commit({ type: 'decision', callId: call.id, effects: prepared.effects, ...decision })
    if (!clearance.isAllowed) return notAllowed(clearance)

    if (leavesOurHands) this.#lastProcessCallId = call.id
    const { isError, images, text, ...output } = await this.#run(call.id, clearance, signal)
    const failure = signal.aborted ? 'interrupted' : 'failed'
    const isRevisionInEffect = revision && !(isError && prepared.write)
    return {
      ...output,
      outcome: isError ? failure : 'done',
      text: isRevisionInEffect ? `${revision}\n\n${text}` : text,
      images: images?.map((image) => this.#host.storeImage(image)),
    }
  }

  async #clear(
    callId: string,
    proposed: PreparedCall,
    review: WriteReview,
    signal: AbortSignal,
  ): Promise<Clearance> {
    const { effects, write } = proposed
    const verdict = await judge(effects, this.#host.policy())
    let ruling = write && review.earlierRuling(callId, write)
    if (!ruling) {
      if (verdict.action !== 'ask') return clearanceBy(verdict, proposed)
      ruling = write
        ? await review.ask(callId, write, verdict, signal)
        : await this.#ask(effects, proposed.revise !== undefined, verdict, signal)
    }
    if (!ruling.isAllowed) return { ...ruling, by: 'user', prepared: proposed }

    const { replacement } = ruling
    const revised = replacement === undefined ? undefined : await proposed.revise?.(replacement)
    const prepared = revised ?? proposed
    // The person's own words are judged too, and the mode may have changed while they read.
    const second = await judge(prepared.effects, this.#host.policy())
    if (second.action === 'refuse') return clearanceBy(second, prepared)
    const revision = revised && (await describeRevision(revised, replacement ?? ''))
    return { isAllowed: true, by: 'user', prepared, revision }
  }

  async #ask(
    effects: Effect[],
    canEdit: boolean,
    { cautions, suggestions }: Extract<Verdict, { action: 'ask' }>,
    signal: AbortSignal,
  ): Promise<Ruling> {
    const question = await questionAbout(effects, canEdit, this.#host)
    const answer = await this.#host.ask({ question, cautions, suggestions }, signal)
    if (answer.action === 'approve') return { isAllowed: true, replacement: answer.command }
    return { isAllowed: false, reason: answer.action === 'deny' ? answer.reason : undefined }
  }

  async #run(
    callId: string,
    { prepared, by }: Clearance,
    signal: AbortSignal,
  ): Promise<ToolOutput & Captured> {
    const host = this.#host
    const showOutput = (tail: () => string): void => host.showOutput(callId, tail)
    const context = { callId, signal, isByRule: by === 'rule', showOutput }
    async function run(undoReady?: Promise<void>): Promise<ToolOutput> {
      if (!prepared.awaitsUndo) await undoReady
      return prepared.run({ ...context, undoReady }).catch((error) => ({
        isError: true,
        text: signal.aborted ? 'Interrupted by the user.' : errorText(error),
      }))
    }

    host.onRunning(callId)
    if (prepared.effects.every(({ kind }) => kind === 'read')) return run()
    const paths = prepared.write && [prepared.write.path.real]
    const { value, changes } = await host.checkpoints.capture(
      { ...host.captureOwner(callId), paths, signal },
      run,
    )
    if (!prepared.write) host.onRan(prepared.effects)
    return { ...value, captured: changes }
  }
}
