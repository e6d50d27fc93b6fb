import type { CaptureStatus } from '../../shared/changes.ts'
import type { CommandEffect } from '../../shared/effects.ts'
import type { Handlers } from '../../shared/api/channel.ts'
import type { Args } from '../../shared/api/contract.ts'
import type { undoRequests } from '../../shared/api/undo.ts'
import { UserError } from '../../shared/phrase.ts'
import { changeIdsIn } from '../../shared/change-ids.ts'
import { previewCommand } from '../undo/preview.ts'
import { judge } from '../policy/policy.ts'
import type { Services } from './services.ts'

/** The approval's command, or the person's version of it, unless the policy refuses that. */
async function previewable(
  { engine, dataDir }: Services,
  { conversationId, approvalId, command }: Args<'preview:run'>,
): Promise<CommandEffect> {
  const conversation = engine.conversation(conversationId)
  const question = conversation.approval(approvalId)?.question
  if (question?.kind !== 'command' || !question.canPreview) throw new UserError('undo:preview.over')
  const effect = question.canEdit ? { ...question.effect, command } : question.effect
  const { root } = conversation.project.folder
  const { mode } = conversation.transcript.state
  const rules = engine.rules.applicable(root, conversationId)
  const verdict = await judge([effect], { mode, root, dataDir, readableRoots: [], rules })
  if (verdict.action === 'refuse') throw new UserError('undo:preview.refused')
  return effect
}

export function undoHandlers(services: Services): Handlers<typeof undoRequests> {
  const { engine, emit } = services
  const statuses = new Map<string, CaptureStatus>()
  const previews = new Map<string, AbortController>()

  engine.onProject(({ folder: { root: folder }, undo }) => {
    statuses.set(folder, undo.status)
    undo.onStatus((status) => {
      statuses.set(folder, status)
      emit('undo:status', { folder, status })
    })
  })

  const undoOf = (id: string) => engine.conversation(id).project.undo
  const idsOf = ({ conversationId, changeIds }: Args<'undo:files'>) =>
    changeIds ?? changeIdsIn(engine.conversation(conversationId).branch())

  return {
    'undo:status': ({ folder }) => statuses.get(folder) ?? null,
    'undo:files': (view) => undoOf(view.conversationId).changedFiles(idsOf(view)),
    'undo:diff': ({ path, renamedFrom, ...view }) =>
      undoOf(view.conversationId).diff(idsOf(view), path, renamedFrom),
    'undo:plan': ({ conversationId, changeIds }) => undoOf(conversationId).plan(changeIds),
    'undo:planned-diff': ({ conversationId, changeIds, path }) =>
      undoOf(conversationId).plannedDiff(changeIds, path),

    'undo:apply'({ conversationId, changeIds, isWhole, ...choice }) {
      const conversation = engine.conversation(conversationId)
      return conversation.whileIdle(async () => {
        const outcome = await undoOf(conversationId).undo(conversationId, changeIds, choice)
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
        const { root } = engine.conversation(conversationId).project.folder
        const { sandbox } = engine
        return await previewCommand({ sandbox, root, cwd, command, signal: run.signal })
      } finally {
        if (previews.get(approvalId) === run) previews.delete(approvalId)
      }
    },
    'preview:end': ({ approvalId }) => previews.get(approvalId)?.abort(),
  }
}
