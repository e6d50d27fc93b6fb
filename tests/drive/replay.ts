import { act, alwaysButton } from './actions.ts'
import type { JobStep } from './job.ts'
import type { Session } from './session.ts'

const PATIENCE_SECONDS = 600

function sharedLength(a: Buffer, b: Buffer): number {
  const differs = a.findIndex((byte, at) => byte !== b[at])
  return differs < 0 ? a.length : differs
}

/** What the requests from `first` on sent, and how much of it a provider's cache could answer. */
function traffic({ model }: Session, first: number): string {
  const bodies = model.requests.map(({ raw }) => Buffer.from(raw))
  let [sent, repeated] = [0, 0]
  for (let at = first; at < bodies.length; at++) {
    sent += bodies[at].length
    if (at > 0) repeated += sharedLength(bodies[at], bodies[at - 1])
  }
  const share = ((100 * repeated) / (sent || 1)).toFixed(1)
  return `Sent: ${sent} bytes in ${bodies.length - first} requests, ${share}% repeating the request before`
}

/** Plays a job to its end. It answers prompts as recorded, or all alike. */
export async function replay(session: Session, steps: JobStep[], answers: string) {
  const promptsBefore = session.prompts.length
  const requestsBefore = session.model.requests.length
  const errors = new Map()

  async function settle() {
    let state
    while (
      (state = await session.settle(PATIENCE_SECONDS)) === 'prompt' &&
      answers !== 'recorded'
    ) {
      const isOffered = answers === 'always' && (await alwaysButton(session.app).count()) > 0
      await act(session, { action: isOffered ? 'always' : 'approve' })
    }
    for (const { id, text, isError } of session.model.toolResults()) {
      if (isError) errors.set(id, `  ${id}: ${text.trim().split('\n').at(-1).slice(0, 200)}`)
    }
    return state
  }

  let outcome = `Replayed ${steps.length} steps.`
  for (const [index, step] of steps.entries()) {
    if (step.onPrompt && answers !== 'recorded') continue
    const state = await settle()
    if (step.onPrompt && state !== 'prompt') continue
    if (step.action === 'reply' && session.waiting.length === 0) {
      outcome = `Stopped at step ${index + 1} of ${steps.length}: a reply is due, but no request waits.`
      break
    }
    await act(session, step)
  }
  await settle()

  const prompts = session.prompts.slice(promptsBefore)
  return [
    outcome,
    `Prompts: ${prompts.length}`,
    ...[...Map.groupBy(prompts, String)].map(([heading, all]) => `  ${all.length} × ${heading}`),
    traffic(session, requestsBefore),
    `Results marked as errors: ${errors.size}`,
    ...errors.values(),
  ].join('\n')
}
