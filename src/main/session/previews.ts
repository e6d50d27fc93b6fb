import type { CommandEffect } from '../../shared/effects.ts'
import { UserError } from '../../shared/phrase.ts'
import type { CommandPreview } from '../../shared/sandbox.ts'
import { judge } from '../policy/policy.ts'
import { commandEnvironment } from '../shell/environment.ts'
import { previewCommand } from '../undo/preview.ts'
import type { Conversation } from './conversation.ts'
import type { EngineServices } from './engine-services.ts'

/** The approval's command, or the person's version of it, unless the policy refuses that. */
async function previewable(
  conversation: Conversation,
  approvalId: string,
  command: string,
): Promise<CommandEffect> {
  const question = conversation.approval(approvalId)?.question
  if (question?.kind !== 'command' || !question.canPreview) throw new UserError('undo:preview.over')
  const effect = question.canEdit ? { ...question.effect, command } : question.effect
  const verdict = await judge([effect], conversation.agent.policy())
  if (verdict.action === 'refuse') throw new UserError('undo:preview.refused')
  return effect
}

/** The previews under way: at most one for each waiting approval. */
export class Previews {
  readonly #services: EngineServices
  readonly #running = new Map<string, AbortController>()

  constructor(services: EngineServices) {
    this.#services = services
  }

  async run(
    conversation: Conversation,
    approvalId: string,
    typed: string,
  ): Promise<CommandPreview> {
    const run = new AbortController()
    this.end(approvalId)
    this.#running.set(approvalId, run)
    try {
      const { command, cwd, tool } = await previewable(conversation, approvalId, typed)
      const { shell } = this.#askerOf(conversation, approvalId).agent
      return await previewCommand({
        sandbox: this.#services.sandbox,
        root: conversation.project.folder.root,
        cwd,
        command,
        // A tool's program runs without the shell's state.
        state: tool ? undefined : shell.state.forJob(await commandEnvironment()),
        temporary: shell.view.temporary,
        signal: run.signal,
      })
    } finally {
      if (this.#running.get(approvalId) === run) this.#running.delete(approvalId)
    }
  }

  end(approvalId: string): void {
    this.#running.get(approvalId)?.abort()
  }

  /** A sub-agent asks through its parent, and has a shell of its own. */
  #askerOf(conversation: Conversation, approvalId: string): Conversation {
    const asker = conversation.approval(approvalId)?.asker
    if (asker === undefined) return conversation
    const children = conversation.transcript.history.openCalls.map(({ id }) =>
      this.#services.findChild(conversation, id),
    )
    const isAsking = (child?: Conversation) => child?.isInUse && child.summary.title === asker
    return children.find(isAsking) ?? conversation
  }
}
