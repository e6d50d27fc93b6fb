// What the model is told about where it works, at the start and when that changes.
import { setTimeout as delay } from 'node:timers/promises'
import type { Mode } from '../../shared/effects.ts'
import { repositorySummary } from '../folder/repository-summary.ts'
import * as notes from '../log/notes.ts'
import type { Agent } from './agent.ts'
import { modeLine, systemPrompt } from './system-prompt.ts'

/** The first request does not wait longer for a large repository's status. */
const STATUS_WAIT_MS = 250

const MODE_NOTES: Record<Mode, string> = {
  plan: notes.PLAN_MODE_ON,
  ask: notes.note(`Plan mode is off. ${modeLine('ask')}`),
  auto: notes.note(`Plan mode is off. ${modeLine('auto')}`),
}

export async function firstSystemPrompt(agent: Agent): Promise<string> {
  const { project, shell, isSubAgent, controls } = agent
  const folder = project.folder.root
  const [description, withheld, repository] = await Promise.all([
    shell.describe(),
    shell.withheldNames(),
    repositorySummary(folder, delay(STATUS_WAIT_MS, undefined, { ref: false })),
  ])
  const mode = controls.mode === 'auto' ? 'auto' : 'ask'
  return systemPrompt({ folder, isSubAgent, shell: description, withheld, repository, mode })
}

/** Tells a model that has not heard of the last change of mode. */
export function deliverMode({ controls: { mode }, transcript: { history, log } }: Agent): void {
  const atStart = history.context?.system.includes(modeLine('auto')) ? 'auto' : 'ask'
  const text = MODE_NOTES[mode]
  const told = history.modeNote ?? MODE_NOTES[atStart]
  if (told !== text) log.append({ type: 'note', about: 'mode', text })
}

/** Tells of the background commands that have ended without a result saying so. */
export function deliverEndings({ shell, transcript: { history, log } }: Agent): void {
  for (const { id, exitCode } of shell.takeEndings()) {
    // One that a rewind ended belongs to a branch that the model no longer has.
    const named = new RegExp(`\\b${id}\\b`)
    if (!history.messages.some((message) => 'text' in message && named.test(message.text))) continue
    const status = exitCode === undefined ? '' : ` with exit status ${exitCode}`
    const text = `Background command ${id} has ended${status}. The process tool has its last output.`
    log.append({ type: 'note', about: 'process', text: notes.note(text) })
  }
}
