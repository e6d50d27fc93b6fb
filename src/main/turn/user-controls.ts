import { type Answer, type Approval, hasChoices } from '../../shared/approvals.ts'
import type { Mode } from '../../shared/effects.ts'
import type { ModelChoice } from '../../shared/models.ts'
import { UserError } from '../../shared/phrase.ts'
import type { Model } from '../model/model.ts'
import type { Providers } from '../model/providers.ts'
import type { RuleStore } from '../policy/rule-store.ts'
import type { Sandbox } from '../shell/sandbox.ts'
import type { Transcript } from '../log/transcript.ts'
import { ApprovalQueue, type Request } from './approval-queue.ts'
import { Inquiry } from './inquiry.ts'
import { type SpendingLimit, TurnSpending } from './spending.ts'

export type Prompt = Omit<Request, 'conversationId' | 'asker'>

interface Services {
  providers: Providers
  rules: RuleStore
  spendingLimit: SpendingLimit
  sandbox: Sandbox
  defaultModeOf(folder: string): Mode | undefined
}

/** The person's say over a conversation: its mode, model and questions. Sub-agents share their parent's. */
export class UserControls {
  readonly conversationId: string
  readonly approvals: ApprovalQueue
  readonly inquiry: Inquiry
  /** How many questions in a row the person has approved just as they were proposed. */
  plainApprovals = 0
  readonly #modeListeners = new Set<() => Promise<void>>()
  readonly #services: Services
  readonly #transcript: Transcript
  readonly spending = new TurnSpending({
    approves: async (question, signal) =>
      (await this.ask({ question, cautions: [], suggestions: [] }, signal)).action === 'approve',
    warn: (words) => this.#transcript.log.append({ type: 'notice', level: 'warning', words }),
  })
  #modelAtWork: ModelChoice | null = null

  constructor(services: Services, transcript: Transcript, onQuestions: (isNew: boolean) => void) {
    this.conversationId = transcript.files.id
    this.approvals = new ApprovalQueue(onQuestions)
    this.inquiry = new Inquiry(onQuestions)
    this.#services = services
    this.#transcript = transcript
    this.#takeDefaultMode()
  }

  get mode(): Mode {
    return this.#transcript.state.mode
  }

  /** The person's choice here, or else the model last used here. What they pick elsewhere changes neither. */
  get modelChoice(): ModelChoice | null {
    const { model, lastUsed } = this.#transcript.state
    const { providers } = this.#services
    if (model) return model
    if (this.#modelAtWork) return this.#modelAtWork
    const usual = providers.defaultChoice()
    const provider =
      lastUsed && providers.list().providers.find(({ id }) => id === lastUsed.providerId)
    if (!provider) return usual
    const isListed = provider.models.some(({ id }) => id === lastUsed.model)
    return !isListed && usual?.providerId === provider.id ? usual : lastUsed
  }

  /** Runs a turn or a compaction, with a fresh spending allowance and the model that it began with. */
  async during(work: () => Promise<void>): Promise<void> {
    this.spending.begin(this.#services.spendingLimit.perTurn)
    this.#modelAtWork = this.modelChoice
    await work().finally(() => (this.#modelAtWork = null))
  }

  get usableModel(): Model | undefined {
    try {
      return this.model()
    } catch {
      return undefined // the next turn says what is wrong with the provider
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
    if (settings.mode) await Promise.all([...this.#modeListeners].map((listener) => listener()))
  }

  /** Returns the function that ends the listening. */
  onModeChange(listener: () => Promise<void>): () => void {
    this.#modeListeners.add(listener)
    return () => void this.#modeListeners.delete(listener)
  }

  ask(prompt: Prompt & Pick<Approval, 'asker'>, signal: AbortSignal): Promise<Answer> {
    return this.approvals.ask({ ...prompt, conversationId: this.conversationId }, signal)
  }

  answer(approvalId: string, answer: Answer): void {
    const approval = this.approvals.get(approvalId)
    if (!approval) throw new UserError('conversation:questionGone')
    if ('rules' in answer && answer.rules) {
      const { folder } = this.#transcript.files.about
      this.#services.rules.add(answer.rules, folder, this.conversationId)
    }
    const isPlain =
      answer.action === 'approve' && !hasChoices(approval) && !hasChoices({ revision: answer })
    this.plainApprovals = isPlain ? this.plainApprovals + 1 : 0
    this.approvals.answer(approvalId, answer)
  }

  /** Auto outlasts a restart only as the project's default, and only while there is a sandbox. */
  #takeDefaultMode(): void {
    const { state, files } = this.#transcript
    const usual = this.#services.defaultModeOf(files.about.folder)
    if (!usual || (state.chosenMode ?? usual) !== usual) return
    state.mode = usual
    if (usual !== 'auto') return
    // This ends before the first call is judged, since a turn begins by asking for the same status.
    void this.#services.sandbox.status().then(({ isAvailable }) => {
      if (!isAvailable && state.mode === 'auto') state.mode = 'ask'
    })
  }
}
