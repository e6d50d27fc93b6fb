import type { Effect } from '../../shared/effects.ts'
import type { EventOf } from '../../shared/log.ts'
import { checkPresent } from '../folder/presence.ts'
import { judge, type Verdict } from '../policy/policy.ts'
import { ask } from '../policy/verdict.ts'
import type { PreparedCall } from '../tools/tool.ts'
import type { Agent } from './agent.ts'
import type { Objections } from './hooks/hooks.ts'
import { takeAutoOffer, unlessModeDecides } from './mode-change.ts'
import { askAbout } from './questions.ts'
import { readsAheadOfCopy } from './reading-run.ts'
import { describeRevision } from './revision.ts'
import { askIfUnrecoverable } from './unrecoverable.ts'
import type { WriteReview } from './write-review.ts'

type DecisionRecord = Omit<EventOf<'decision'>, 'type' | 'callId' | 'effects'>

export interface Decision {
  /** What the log keeps. */
  record: DecisionRecord
  /** The call that may run: the model's, or the person's version of it. */
  prepared: PreparedCall
  /** Tells the model what the person changed. */
  revision?: string
  /** It only reads, and so does not wait for undo's first copy. */
  isAheadOfCopy?: boolean
}

const recordOf = ({ action, ...rest }: Exclude<Verdict, { action: 'ask' }>): DecisionRecord => ({
  ...rest,
  isAllowed: action === 'allow',
})

/** A hook's doubt turns an allowed call into a question. */
function withCaution(verdict: Verdict, caution: Objections['caution']): Verdict {
  if (!caution || verdict.action === 'refuse') return verdict
  return ask([], [...(verdict.action === 'ask' ? verdict.cautions : []), caution])
}

/** Asks the policy, and then the person if the policy leaves it to them. */
export async function decide(
  agent: Agent,
  callId: string,
  proposed: PreparedCall,
  review: WriteReview,
  { objection, caution }: Objections,
  signal: AbortSignal,
): Promise<Decision> {
  if (objection) {
    const record = recordOf({ action: 'refuse', by: 'rule', reason: `A hook says: ${objection}` })
    return { record, prepared: proposed }
  }
  const { effects, write } = proposed
  checkPresent(agent.project.folder.root)
  const judged = withCaution(await judge(effects, agent.policy()), caution)
  if (judged.action === 'allow' && (await readsAheadOfCopy(agent, effects, judged, signal))) {
    return { record: recordOf(judged), prepared: proposed, isAheadOfCopy: true }
  }
  const verdict = await askIfUnrecoverable(agent, callId, effects, judged, signal)
  let choice = write && review.earlierChoice(callId, write)
  if (!choice) {
    const isRevised = verdict.action === 'allow' && review.isRevised(callId)
    if (verdict.action !== 'ask' && !isRevised)
      return { record: recordOf(verdict), prepared: proposed }
    const terms = {
      ...(verdict.action === 'ask' ? verdict : { cautions: [], suggestions: [] }),
      offersAuto: await takeAutoOffer(agent, effects),
    }
    const canEdit = proposed.revise !== undefined
    const outcome = await unlessModeDecides(agent, effects, signal, (open) =>
      write
        ? review.ask(callId, write, terms, open)
        : askAbout(agent, effects, { ...terms, canEdit }, open),
    )
    checkPresent(agent.project.folder.root)
    if ('action' in outcome) return { record: recordOf(outcome), prepared: proposed }
    choice = outcome
  }
  if (!choice.isAllowed) return { record: { ...choice, by: 'user' }, prepared: proposed }

  const { replacement } = choice
  const revised = replacement === undefined ? undefined : await proposed.revise?.(replacement)
  const prepared = revised ?? proposed
  // The person's own words are judged too, and the mode may have changed while they read.
  const second = await judge(prepared.effects, agent.policy())
  if (second.action === 'refuse') return { record: recordOf(second), prepared }
  const revision = revised && (await describeRevision(revised, replacement ?? ''))
  return { record: { isAllowed: true, by: 'user' }, prepared, revision }
}

/** Decides, and logs, whether a running call may connect to a host. `url` is what it wants there. */
export async function decideOnHost(
  agent: Agent,
  host: string,
  port: number,
  signal: AbortSignal,
  url?: string,
): Promise<boolean> {
  const callId = agent.lastProcessCallId
  const effects: Effect[] = [{ kind: 'network', host, port, url }]
  try {
    const verdict = await judge(effects, agent.policy())
    const record: DecisionRecord =
      verdict.action === 'ask'
        ? {
            ...(await askAbout(agent, effects, { ...verdict, canEdit: false }, signal)),
            by: 'user',
          }
        : recordOf(verdict)
    agent.transcript.log.commit({ type: 'decision', callId, effects, ...record })
    return record.isAllowed
  } catch {
    return false // stopped, or the decision could not be saved
  }
}
