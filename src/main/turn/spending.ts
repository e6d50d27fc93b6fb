import { join } from 'node:path'
import { z } from 'zod'
import type { Question } from '../../shared/approvals.ts'
import type { Usage } from '../../shared/models.ts'
import { type Phrase, phrase, UserError } from '../../shared/phrase.ts'
import { dollars } from '../../shared/text.ts'
import { JsonFile } from '../files/json-file.ts'

/** The most that one turn may cost before the person is asked, in US dollars. Null is no limit. */
export class SpendingLimit {
  readonly #file: JsonFile<{ perTurn: number | null }>

  constructor(dataDir: string) {
    const schema = z.object({ perTurn: z.number().positive().nullable() })
    this.#file = new JsonFile(join(dataDir, 'spending.json'), 1, schema)
  }

  get perTurn(): number | null {
    return this.#file.read()?.perTurn ?? null
  }

  set perTurn(perTurn: number | null) {
    // A file that is damaged or newer throws here, and so is not written over.
    if (perTurn !== this.perTurn) this.#file.write({ perTurn })
  }
}

interface Person {
  approves(question: Question, signal: AbortSignal): Promise<boolean>
  warn(words: Phrase): void
}

/** What the present turn has cost, its sub-agents and summaries included. */
export class TurnSpending {
  readonly #person: Person
  #limit: number | null = null
  #spent = 0
  #allowed = Infinity
  #hasWarned = false
  #answer: Promise<boolean> | undefined

  constructor(person: Person) {
    this.#person = person
  }

  get isRefused(): boolean {
    return this.#answer !== undefined
  }

  begin(limit: number | null): void {
    this.#limit = limit
    this.#spent = 0
    this.#allowed = limit ?? Infinity
    this.#answer = undefined
  }

  add(usage: Usage | undefined): void {
    this.#spent += usage?.cost ?? 0
    if (usage?.cost !== null || this.#limit === null || this.#hasWarned) return
    this.#hasWarned = true
    this.#person.warn(phrase('thread:spending.noPrice'))
  }

  /** Past the limit, waits for the person to allow as much again. Throws if they do not. */
  async permit(signal: AbortSignal): Promise<void> {
    const [spent, limit] = [this.#spent, this.#limit]
    if (limit === null || spent < this.#allowed) return
    // Sub-agents that work side by side share one question, and a refusal holds for them all.
    this.#answer ??= this.#person.approves({ kind: 'spending', spent, limit }, signal)
    if (!(await this.#answer))
      throw new UserError('thread:spending.paused', { spent: dollars(spent) })
    this.#answer = undefined
    this.#allowed = this.#spent + limit
  }
}
