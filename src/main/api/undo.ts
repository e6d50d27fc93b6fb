import type { Handlers } from '../../shared/api/channel.ts'
import type { Args } from '../../shared/api/contract.ts'
import type { undoRequests } from '../../shared/api/undo.ts'
import { changeIdsIn } from '../../shared/change-ids.ts'
import type { Engine } from '../session/engine.ts'
import { Previews } from '../session/previews.ts'

export function undoHandlers(engine: Engine): Handlers<typeof undoRequests> {
  const previews = new Previews(engine.services)
  const undoOf = (id: string) => engine.conversation(id).project.undo
  // A rewind takes entries off the branch, but not their changes out of the folder.
  const idsOf = ({ conversationId, changeIds }: Args<'undo:files'>) =>
    changeIds ?? changeIdsIn(engine.conversation(conversationId).transcript.log.entries)

  return {
    'undo:status': ({ folder }) => engine.projectIfOpen(folder)?.undo.status ?? null,
    'undo:files': (view) => undoOf(view.conversationId).changedFiles(idsOf(view)),
    'undo:diff': ({ path, renamedFrom, ...view }) =>
      undoOf(view.conversationId).diff(idsOf(view), path, renamedFrom),
    'undo:plan': ({ conversationId, changeIds }) => undoOf(conversationId).plan(changeIds),
    'undo:planned-diff': ({ conversationId, changeIds, path }) =>
      undoOf(conversationId).plannedDiff(changeIds, path),
    'undo:apply': ({ conversationId, changeIds, ...choice }) =>
      engine.conversation(conversationId).undo(changeIds, choice),
    'preview:run': ({ conversationId, approvalId, command }) =>
      previews.run(engine.conversation(conversationId), approvalId, command),
    'preview:end': ({ approvalId }) => previews.end(approvalId),
  }
}
