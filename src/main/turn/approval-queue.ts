import { randomUUID } from 'node:crypto'
import type { Answer, Approval } from '../../shared/approvals.ts'

/** The questions that wait for the person, oldest first. Only an explicit answer settles one. */
export class ApprovalQueue {
  readonly #waiting = new Map<string, { approval: Approval; settle(answer: Answer): void }>()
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
  async ask(request: Omit<Approval, 'id'>, signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted()
    const approval = { ...request, id: randomUUID() }
    const { promise, resolve, reject } = Promise.withResolvers<Answer>()
    const withdraw = (): void => {
      this.#remove(approval.id)
      reject(signal.reason)
    }
    signal.addEventListener('abort', withdraw)
    this.#waiting.set(approval.id, { approval, settle: resolve })
    this.#onChange(true)
    return promise.finally(() => signal.removeEventListener('abort', withdraw))
  }

  answer(id: string, answer: Answer): void {
    this.#waiting.get(id)?.settle(answer)
    this.#remove(id)
  }

  #remove(id: string): void {
    if (this.#waiting.delete(id)) this.#onChange(false)
  }
}
