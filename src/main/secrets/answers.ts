import { createHmac, randomBytes } from 'node:crypto'
import { join } from 'node:path'
import { z } from 'zod'
import { type RememberedSecret, secretAnswer, type SecretAnswer } from '../../shared/rules.ts'
import { JsonFile } from '../files/json-file.ts'

const stored = z.object({
  key: z.hex(),
  /** `id` is the secret that was asked about; a private key has one entry for each of its lines. */
  answers: z.record(
    z.string(),
    z.object({ id: z.string(), label: z.string(), answer: secretAnswer, at: z.number() }),
  ),
})
type Stored = z.infer<typeof stored>

/** What the person decided about each secret. Secrets are known here only by a keyed hash. */
export class SecretAnswers {
  readonly #file: JsonFile<Stored>
  #loaded: Stored | undefined

  constructor(dataDir: string) {
    this.#file = new JsonFile(join(dataDir, 'secrets.json'), 1, stored)
  }

  get #state(): Stored {
    return (this.#loaded ??= this.#file.read() ?? {
      key: randomBytes(32).toString('hex'),
      answers: {},
    })
  }

  /** The key keeps a provider from testing guesses against a mask. */
  idOf(value: string): string {
    return createHmac('sha256', this.#state.key).update(value).digest('hex').slice(0, 12)
  }

  answerFor(value: string): SecretAnswer | undefined {
    return this.#state.answers[this.idOf(value)]?.answer
  }

  labelOf(value: string): string | undefined {
    return this.#state.answers[this.idOf(value)]?.label
  }

  remember(
    secrets: { value: string; label: string; group?: string }[],
    answer: SecretAnswer,
  ): void {
    const added = secrets.map(({ value, label, group }) => {
      const entry = { id: this.idOf(group ?? value), label, answer, at: Date.now() }
      return [this.idOf(value), entry] as const
    })
    this.#save([...Object.entries(this.#state.answers), ...added])
  }

  list(): RememberedSecret[] {
    return [
      ...new Map(Object.values(this.#state.answers).map((entry) => [entry.id, entry])).values(),
    ]
  }

  forget(id: string): void {
    this.#save(Object.entries(this.#state.answers).filter(([, entry]) => entry.id !== id))
  }

  #save(entries: (readonly [string, RememberedSecret])[]): void {
    const state = { key: this.#state.key, answers: Object.fromEntries(entries) }
    this.#file.write(state)
    this.#loaded = state
  }
}
