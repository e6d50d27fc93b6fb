import type { Answer, Approval } from '../../shared/approvals.ts'
import type { Mode } from '../../shared/effects.ts'
import type { ModelChoice } from '../../shared/models.ts'
import { UserError } from '../../shared/phrase.ts'
import type { Model } from '../model/model.ts'
import type { Providers } from '../model/providers.ts'
import type { RuleStore } from '../policy/rule-store.ts'
import type { RuleOffer } from '../policy/verdict.ts'
import type { Sandbox } from '../shell/sandbox.ts'
import type { Transcript } from '../log/transcript.ts'
import { ApprovalQueue } from './approval-queue.ts'

export type Prompt = Pick<Approval, 'question' | 'cautions'> & RuleOffer

interface Services {
  providers: Providers
  rules: RuleStore
  sandbox: Sandbox
}

/** The person's say over a conversation: its mode, model and questions. Sub-agents share their parent's. */
export class UserControls {
  readonly conversationId: string
  readonly approvals: ApprovalQueue
  readonly #services: Services
  readonly #transcript: Transcript

  constructor(services: Services, transcript: Transcript, onQuestions: (isNew: boolean) => void) {
    this.conversationId = transcript.files.id
    this.approvals = new ApprovalQueue(onQuestions)
    this.#services = services
    this.#transcript = transcript
  }

  get mode(): Mode {
    return this.#transcript.state.mode
  }

  /** A model that is picked in another conversation does not take this one to another provider. */
  get modelChoice(): ModelChoice | null {
    const { model, lastUsed } = this.#transcript.state
    if (model) return model
    const { providers } = this.#services
    const usual = providers.defaultChoice()
    if (!lastUsed || lastUsed.providerId === usual?.providerId) return usual
    const isStillThere = providers.list().providers.some(({ id }) => id === lastUsed.providerId)
    return isStillThere ? { providerId: lastUsed.providerId, model: lastUsed.model } : usual
  }

  get contextWindow(): number | null {
    try {
      return this.model().contextWindow
    } catch {
      return null // the next turn says what is wrong with the provider
    }
  }

  model(): Model {
    const choice = this.modelChoice
    if (!choice) throw new UserError('conversation:noProvider')
    return this.#services.providers.model(choice)
  }

  async configure(settings: { mode?: Mode; model?: ModelChoice }): Promise<void> {
    if (settings.mode === 'auto' && !(await this.#services.sandbox.status()).isAvailable) {
      throw new UserError('conversation:autoNeedsSandbox')
    }
    this.#transcript.log.commit({ type: 'settings', ...settings })
  }

  ask(prompt: Prompt & Pick<Approval, 'asker'>, signal: AbortSignal): Promise<Answer> {
    return this.approvals.ask({ ...prompt, conversationId: this.conversationId }, signal)
  }

  answer(approvalId: string, answer: Answer): void {
    if (!this.approvals.get(approvalId)) throw new UserError('conversation:questionGone')
    if ('rules' in answer && answer.rules) {
      const { folder } = this.#transcript.files.about
      this.#services.rules.add(answer.rules, folder, this.conversationId)
    }
    this.approvals.answer(approvalId, answer)
  }
}
