import { randomUUID } from 'node:crypto'
import type { AgentQuestion } from '../../shared/conversation.ts'
import { UserError } from '../../shared/phrase.ts'
import { unlessAborted } from '../files/abort.ts'

/** The agent's own question to the person. It grants nothing, so it is kept apart from approvals. */
export class Inquiry {
  readonly #onChange: (isNew: boolean) => void
  #open: { question: AgentQuestion; settle(told: string): void } | undefined

  constructor(onChange: (isNew: boolean) => void) {
    this.#onChange = onChange
  }

  get question(): AgentQuestion | undefined {
    return this.#open?.question
  }

  /** Gives what the model is told. Rejects when `signal` aborts. */
  async ask(question: Omit<AgentQuestion, 'id'>, signal: AbortSignal): Promise<string> {
    const { promise, resolve } = Promise.withResolvers<string>()
    this.#open = { question: { ...question, id: randomUUID() }, settle: resolve }
    this.#onChange(true)
    try {
      return await unlessAborted(promise, signal)
    } finally {
      this.#open = undefined
      this.#onChange(false)
    }
  }

  /** Null skips the question. */
  answer(id: string, text: string | null): void {
    if (this.#open?.question.id !== id) throw new UserError('conversation:questionGone')
    this.#open.settle(
      text === null
        ? 'The user skipped the question. Use your own judgement.'
        : `The user answered: ${text}`,
    )
  }

  /** A message would otherwise wait for the turn, which waits for an answer. */
  yieldToMessage(): void {
    this.#open?.settle('The user replied with the message that follows.')
  }
}
