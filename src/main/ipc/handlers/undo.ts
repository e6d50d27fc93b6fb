import type { CaptureStatus } from '../../../shared/changes.ts'
import type { CommandEffect } from '../../../shared/effects.ts'
import type { Handlers } from '../../../shared/ipc/channel.ts'
import type { Args } from '../../../shared/ipc/contract.ts'
import type { undoRequests } from '../../../shared/ipc/undo.ts'
import { UserError } from '../../../shared/phrase.ts'
import { changeIdsIn } from '../../../shared/change-ids.ts'
import { previewCommand } from '../../checkpoints/preview.ts'
import { judge } from '../../permissions/policy.ts'
import type { Services } from '../services.ts'

/** The approval's command, or the person's version of it, unless the policy refuses that. */
async function previewable(
  { engine, dataDir }: Services,
  { conversationId, approvalId, command }: Args<'preview:run'>,
): Promise<CommandEffect> {
  const conversation = engine.conversation(conversationId)
  const question = conversation.approval(approvalId)?.question
  if (question?.kind !== 'command' || !question.canPreview) throw new UserError('undo:preview.over')
  const effect = question.canEdit ? { ...question.effect, command } : question.effect
  const { root } = conversation.project.workspace
  const { mode } = conversation.transcript.standing
  const rules = engine.rules.applicable(root, conversationId)
  const verdict = await judge([effect], { mode, root, dataDir, readableRoots: [], rules })
  if (verdict.action === 'refuse') throw new UserError('undo:preview.refused')
  return effect
}

export function undoHandlers(services: Services): Handlers<typeof undoRequests> {
  const { engine, emit } = services
  const statuses = new Map<string, CaptureStatus>()
  const previews = new Map<string, AbortController>()

  engine.onProject(({ workspace: { root: folder }, checkpoints }) => {
    statuses.set(folder, checkpoints.status)
    checkpoints.onStatus((status) => {
      statuses.set(folder, status)
      emit('undo:status', { folder, status })
    })
  })

  const checkpointsOf = (id: string) => engine.conversation(id).project.checkpoints
  const idsOf = ({ conversationId, changeIds }: Args<'undo:files'>) =>
    changeIds ?? changeIdsIn(engine.conversation(conversationId).branch())

  return {
    'undo:status': ({ folder }) => statuses.get(folder) ?? null,
    'undo:files': (view) => checkpointsOf(view.conversationId).changedFiles(idsOf(view)),
    'undo:diff': ({ path, renamedFrom, ...view }) =>
      checkpointsOf(view.conversationId).diff(idsOf(view), path, renamedFrom),
    'undo:plan': ({ conversationId, changeIds }) => checkpointsOf(conversationId).plan(changeIds),
    'undo:planned-diff': ({ conversationId, changeIds, path }) =>
      checkpointsOf(conversationId).plannedDiff(changeIds, path),

    'undo:apply'({ conversationId, changeIds, isWhole, ...choice }) {
      const conversation = engine.conversation(conversationId)
      return conversation.whileIdle(async () => {
        const outcome = await checkpointsOf(conversationId).undo(conversationId, changeIds, choice)
        const { changes, conflicts, problem } = outcome
        const undone = isWhole && !problem ? changeIds : []
        if (changes) conversation.record({ type: 'undo', undone, changes, conflicts })
        return outcome
      })
    },

    async 'preview:run'(args) {
      const { conversationId, approvalId } = args
      const run = new AbortController()
      previews.get(approvalId)?.abort()
      previews.set(approvalId, run)
      try {
        const { command, cwd } = await previewable(services, args)
        const { root } = engine.conversation(conversationId).project.workspace
        const { sandbox } = engine
        return await previewCommand({ sandbox, root, cwd, command, signal: run.signal })
      } finally {
        if (previews.get(approvalId) === run) previews.delete(approvalId)
      }
    },
    'preview:end': ({ approvalId }) => previews.get(approvalId)?.abort(),
  }
}
