import type { Question } from '../../shared/approvals.ts'
import type { Effect } from '../../shared/effects.ts'
import { explainCommand } from '../policy/explain.ts'
import { joinOffers } from '../policy/verdict.ts'
import { isLoopback } from '../shell/sandbox/network/network.ts'
import { writableFolders } from './added-folders.ts'
import type { Agent } from './agent.ts'
import type { Prompt } from './user-controls.ts'

/** The person's answer about one call. `replacement` is their own command, or text for the file. */
export type Choice =
  | { isAllowed: true; replacement?: string }
  | { isAllowed: false; reason?: string }

/** Asks the person about a call other than a write, which has a review of its own. */
export async function askAbout(
  agent: Agent,
  effects: readonly Effect[],
  { cautions, canEdit, offersAuto, ...offer }: Omit<Prompt, 'question'> & { canEdit: boolean },
  signal: AbortSignal,
): Promise<Choice> {
  const question = await questionAbout(agent, effects, canEdit)
  const answer = await agent.ask({ question, cautions, offersAuto, ...joinOffers([offer]) }, signal)
  if (answer.action !== 'approve') return { isAllowed: false, reason: answer.reason }
  const isChanged = question.kind === 'command' && answer.command !== question.effect.command
  return { isAllowed: true, replacement: isChanged ? answer.command : undefined }
}

async function questionAbout(
  agent: Agent,
  effects: readonly Effect[],
  canEdit: boolean,
): Promise<Question> {
  const { project, services } = agent
  const effect = effects.find(({ kind }) => kind !== 'read') ?? effects[0]
  switch (effect?.kind) {
    case 'command': {
      const { parts, destroys } = await explainCommand(effect, project.folder.root)
      const sandbox = await services.sandbox.status()
      // A preview shows the project alone, and would keep silent about any other folder.
      const isOnlyHere =
        effect.confinement === 'sandboxed' && writableFolders(agent, effects).length === 0
      const canPreview = sandbox.isAvailable && sandbox.canPreview && isOnlyHere
      const beyondUndo = await project.undo.beyondUndo(destroys)
      return { kind: 'command', effect, parts, beyondUndo, canEdit, canPreview }
    }
    case 'unknown':
      return { kind: 'tool', effect }
    case 'page':
      return { kind: 'page', effect }
    case 'network': {
      const { host, port, url } = effect
      return { kind: 'host', host, port, url, ...(isLoopback(host) && { isLocal: true }) }
    }
    case 'read':
      return { kind: 'read', paths: effects.flatMap((read) => ('path' in read ? read.path : [])) }
    case 'write':
    case undefined:
      throw new Error('This call has nothing that the user could review.')
  }
}
