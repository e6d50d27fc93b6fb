// How the mode bears on a question that is open: choosing one may settle it, and it may offer auto.
import { hasChoices } from '../../shared/approvals.ts'
import type { Effect } from '../../shared/effects.ts'
import { orUndefined } from '../files/stat.ts'
import { judge, type Verdict } from '../policy/policy.ts'
import type { Agent } from './agent.ts'

const APPROVALS_BEFORE_OFFER = 4

export type Settled = Exclude<Verdict, { action: 'ask' }>

/** Asks, but takes the question away and gives the verdict if the person picks a mode that decides it. */
export async function unlessModeDecides<Value>(
  agent: Agent,
  effects: readonly Effect[],
  signal: AbortSignal,
  ask: (signal: AbortSignal) => Promise<Value>,
): Promise<Value | Settled> {
  const { controls } = agent
  const withdrawal = new AbortController()
  let settled: Settled | undefined
  const stopListening = controls.onModeChange(async () => {
    const verdict = await judge(effects, agent.policy())
    if (verdict.action === 'ask') return
    // No mode runs the model's version of what the person has begun to change.
    if (verdict.action === 'allow' && controls.approvals.all.some(hasChoices)) return
    settled = verdict
    withdrawal.abort()
  })
  try {
    return await ask(AbortSignal.any([signal, withdrawal.signal]))
  } catch (error) {
    if (settled) return settled
    throw error
  } finally {
    stopListening()
  }
}

/** True once for each project: after a run of plain approvals, at a question that auto would spare. */
export async function takeAutoOffer(agent: Agent, effects: readonly Effect[]): Promise<boolean> {
  const { controls, project, services } = agent
  const isDue = controls.mode === 'ask' && controls.plainApprovals >= APPROVALS_BEFORE_OFFER
  if (!isDue || project.settings.value.wasAutoOffered) return false
  if (!(await services.sandbox.status()).isAvailable) return false
  const { action } = await judge(effects, { ...agent.policy(), mode: 'auto' })
  if (action !== 'allow') return false
  // An offer that cannot be noted would come at every prompt.
  return orUndefined(() => (project.settings.update({ wasAutoOffered: true }), true)) ?? false
}
