import { join } from 'node:path'
import { z } from 'zod'
import { dialect, modelChoice } from '../../shared/models.ts'
import { type Phrase, phraseOf, UserError } from '../../shared/phrase.ts'
import { modelFacts } from '../../shared/providers.ts'
import { JsonFile } from '../files/json-file.ts'
import { storedKey } from './keys.ts'

const savedProvider = z.object({
  id: z.string(),
  presetId: z.string(),
  name: z.string(),
  dialect,
  baseUrl: z.string(),
  key: storedKey,
  /** Since version 2. Their values may be secrets, so they are kept as one JSON text, like a key. */
  headers: z.object({ names: z.array(z.string()), values: storedKey }).optional(),
})
export type SavedProvider = z.infer<typeof savedProvider>

const saved = z.object({
  providers: z.array(savedProvider),
  /** What the person added or edited, for providers from the environment too. */
  models: z.array(z.object({ providerId: z.string(), facts: modelFacts })),
  lastChoice: modelChoice.optional(),
})
export type Saved = z.infer<typeof saved>

/** providers.json. One that cannot be read counts as empty, and is never written over. */
export class ProviderFile {
  readonly problem: Phrase | null = null
  readonly #file: JsonFile<Saved>
  #saved: Saved = { providers: [], models: [] }

  constructor(dataDir: string) {
    this.#file = new JsonFile(join(dataDir, 'providers.json'), 2, saved)
    try {
      this.#saved = this.#file.read() ?? this.#saved
    } catch (error) {
      this.problem = phraseOf(error)
    }
  }

  get saved(): Readonly<Saved> {
    return this.#saved
  }

  update(change: Partial<Saved>): void {
    if (this.problem) throw new UserError(this.problem.key, this.problem.params)
    const next = { ...this.#saved, ...change }
    this.#file.write(next)
    this.#saved = next
  }
}
