import type { Effect } from '../../shared/effects.ts'
import { isWithin } from '../files/paths.ts'
import { note } from '../log/notes.ts'
import { addedFolders } from '../policy/added-folders.ts'
import type { Agent } from './agent.ts'

/** The folders besides the project that a call with these effects may write. */
export function writableFolders(agent: Agent, effects: readonly Effect[] = []): string[] {
  const asked = effects.flatMap((effect) => (effect.kind === 'command' && effect.writable) || [])
  const all = [...new Set([...addedFolders(agent.policy()), ...asked])]
  return all.filter((path) => !all.some((other) => other !== path && isWithin(other, path)))
}

/** Whether a call only writes in the temporary folder, of which undo keeps nothing. */
export const isScratch = ({ shell }: Agent, effects: readonly Effect[]): boolean =>
  effects.every((effect) => effect.kind === 'write' && isWithin(shell.view.temporary, effect.path))

/** Tells a model that has not heard of the last change to the added folders. */
export function deliverFolders(agent: Agent): void {
  const { log } = agent.transcript
  const folders = writableFolders(agent)
  // Opened now, undo has its first copy of each by the time of the first write.
  for (const root of folders) agent.project.undo.added(root)
  if (folders.length === 0 && agent.project.undo.addedRoots.length === 0) return
  const last = log.branch.findLast(
    (entry) => entry.type === 'compaction' || (entry.type === 'note' && entry.about === 'folders'),
  )
  const told = last?.type === 'note' ? last.text : undefined
  const text = note(`Folders that you may also read and write: ${folders.join(', ') || 'none'}.`)
  if (told ? told === text : folders.length === 0) return
  log.append({ type: 'note', about: 'folders', text })
}
