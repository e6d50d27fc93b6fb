import { randomUUID } from 'node:crypto'
import type { Answer, Approval, Revision } from '../../shared/approvals.ts'
import { UserError } from '../../shared/phrase.ts'

export interface Request extends Omit<Approval, 'id'> {
  /** For a write: the file's text with only these hunks applied. */
  partialText?: (callId: string, hunks: number[]) => string | undefined
}

interface Waiting extends Pick<Request, 'partialText'> {
  approval: Approval
  settle(answer: Answer): void
}

/** The questions that wait for the person, oldest first. Only an explicit answer settles one. */
export class ApprovalQueue {
  readonly #waiting = new Map<string, Waiting>()
  readonly #onChange: (isNew: boolean) => void

  constructor(onChange: (isNew: boolean) => void) {
    this.#onChange = onChange
  }

  get all(): Approval[] {
    return [...this.#waiting.values()].map(({ approval }) => approval)
  }

  get(id: string): Approval | undefined {
    return this.#waiting.get(id)?.approval
  }

  /** Rejects when `signal` aborts. */
  async ask({ partialText, ...request }: Request, signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted()
    const approval = { ...request, id: randomUUID() }
    const { promise, resolve, reject } = Promise.withResolvers<Answer>()
    const withdraw = (): void => {
      this.#remove(approval.id)
      reject(signal.reason)
    }
    signal.addEventListener('abort', withdraw)
    this.#waiting.set(approval.id, { approval, partialText, settle: resolve })
    this.#onChange(true)
    return promise.finally(() => signal.removeEventListener('abort', withdraw))
  }

  /** The window that sends a revision has it, so no change is announced. */
  revise(id: string, revision: Revision): void {
    const waiting = this.#waiting.get(id)
    if (waiting) waiting.approval = { ...waiting.approval, revision }
  }

  partialText(id: string, callId: string, hunks: number[]): string {
    const text = this.#waiting.get(id)?.partialText?.(callId, hunks)
    if (text === undefined) throw new UserError('conversation:questionGone')
    return text
  }

  /** Where the answer is silent, the person's revision holds. */
  answer(id: string, answer: Answer): void {
    const waiting = this.#waiting.get(id)
    const whole = { ...waiting?.approval.revision, ...answer }
    waiting?.settle({ ...whole, reason: whole.reason?.trim() || undefined })
    this.#remove(id)
  }

  #remove(id: string): void {
    if (this.#waiting.delete(id)) this.#onChange(false)
  }
}
