// Keeps the history within the model's context: old bulky results go first, then a summary.
import type { Entry } from '../../shared/log.ts'
import { phrase, UserError } from '../../shared/phrase.ts'
import { tokensOf } from '../log/history.ts'
import type { Agent } from './agent.ts'
import { carriedOver } from './carry-over.ts'
import { type SummaryOptions, summarise } from './summary.ts'

/** Shares of the model's context. */
const SHARE = {
  /** Room is made beyond this. */
  nearlyFull: 0.8,
  /** Dropping results breaks the provider's cache, so it must get the history down to this. */
  afterPruning: 0.5,
  /** The latest results, which are never dropped. */
  recent: 0.15,
  /** What the app restates after a summary. */
  carried: 0.25,
  /** A summary that leaves this much has gained nothing. */
  stillFull: 0.7,
  /** After a failed summary, the history grows by this before the next try. */
  betweenTries: 0.05,
}
/** For a model whose context is unknown, and as the most that counts of a larger one. */
const USUAL_CONTEXT = 200_000
const TOO_SMALL = 'thread:contextTooSmall'

/** Replaces what the model sees with a summary. Throws, with the history intact, if it gives none. */
export async function compact(
  agent: Agent,
  options: SummaryOptions,
  signal: AbortSignal,
): Promise<void> {
  const { feed, controls, transcript } = agent
  feed.showCompacting(true)
  const summary = await summarise(agent, options, signal).finally(() => feed.showCompacting(false))
  const { usage } = summary
  if ('problem' in summary) {
    if (usage) transcript.log.append({ type: 'spent', usage })
    throw new UserError(summary.problem.key, summary.problem.params)
  }
  // After an overflow, only the size of a request that was taken is known to fit.
  const fitting = options.mayFit ? Infinity : summary.fittingTokens
  const context = Math.min(controls.model().contextWindow ?? Infinity, fitting, USUAL_CONTEXT)
  const carried = carriedOver(agent, context * SHARE.carried)
  transcript.log.append({ type: 'compaction', summary: summary.text, carried, usage })
}

/** Tokens are only estimated, so a request can overflow right after a summary. Throws if no less can be said. */
function restateLess(agent: Agent): void {
  const { log } = agent.transcript
  const last = log.branch.findLast((entry) => entry.type === 'compaction')
  const carried = last?.carried && carriedOver(agent, tokensOf(last.carried) / 4)
  if (!carried || carried.length > last.carried!.length / 2)
    throw new UserError('conversation:tooLong')
  log.append({ type: 'compaction', summary: last.summary, carried })
}

/** Drops old bulky results, if that gets the history down to `goal` tokens. */
function prune({ transcript }: Agent, context: number, goal: number): boolean {
  const { callIds, savedTokens } = transcript.history.oldBulkyResults(context * SHARE.recent)
  if (callIds.length === 0 || transcript.history.tokens - savedTokens > goal) return false
  transcript.log.append({ type: 'pruned', callIds })
  return true
}

const isTooSmallNotice = (entry: Entry): boolean =>
  entry.type === 'notice' && entry.words.key === TOO_SMALL

/** Makes room for the requests of one turn. */
export class Compactor {
  readonly #agent: Agent
  #nextTryAt = 0

  constructor(agent: Agent) {
    this.#agent = agent
  }

  /** Before a request. While it still fits, a summary that fails holds nothing up. */
  async ifNearlyFull(signal: AbortSignal): Promise<void> {
    const agent = this.#agent
    const { history, log } = agent.transcript
    const context = agent.controls.model().contextWindow
    if (context === null || !history.canShrink) return
    if (history.tokens <= Math.max(context * SHARE.nearlyFull, this.#nextTryAt)) return
    if (prune(agent, context, context * SHARE.afterPruning)) return

    const left = history.sizesAfterSummaries.slice(-2)
    if (left.length === 2 && left.every((tokens) => tokens > context * SHARE.stillFull)) {
      // Once the person has been told and goes on, only an overflow brings another summary.
      if (log.branch.some(isTooSmallNotice)) return
      throw new UserError(TOO_SMALL, { tokens: Math.min(...left), context })
    }
    try {
      await compact(agent, { mayFit: true }, signal)
      this.#nextTryAt = 0
    } catch (error) {
      if (!(error instanceof UserError) || agent.controls.spending.isRefused) throw error
      if (this.#nextTryAt === 0) {
        log.append({ type: 'notice', level: 'warning', words: phrase('thread:summaryFailed') })
      }
      this.#nextTryAt = history.tokens + context * SHARE.betweenTries
    }
  }

  /** After the provider has refused a request as too long. Throws if nothing more can go. */
  async afterOverflow(signal: AbortSignal): Promise<void> {
    const agent = this.#agent
    const { tokens, canShrink } = agent.transcript.history
    if (!canShrink) return restateLess(agent)
    this.#nextTryAt = 0
    if (prune(agent, tokens, tokens * SHARE.afterPruning)) return
    try {
      await compact(agent, { mayFit: false }, signal)
    } catch (error) {
      if (signal.aborted || !prune(agent, 0, Infinity)) throw error
    }
  }
}
