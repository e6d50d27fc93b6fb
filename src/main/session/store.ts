import { randomUUID } from 'node:crypto'
import { globSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type Phrase, phrase, phraseOf, UserError } from '../../shared/phrase.ts'
import { removePath } from '../files/held.ts'
import { type About, ConversationFiles } from '../log/conversation-files.ts'

/** The saved conversations. */
export class ConversationStore {
  readonly #problems = new Map<string, Phrase>()
  readonly #directory: string
  readonly #known = new Map<string, ConversationFiles>()
  #hasScanned = false

  constructor(dataDir: string) {
    this.#directory = join(dataDir, 'conversations')
    mkdirSync(this.#directory, { recursive: true, mode: 0o700 })
  }

  /** Why some conversations are not listed. */
  get problems(): Phrase[] {
    return [...this.#problems.values()]
  }

  create(about: Omit<About, 'createdAt'>): ConversationFiles {
    const files = new ConversationFiles(join(this.#directory, randomUUID()))
    files.about = { ...about, createdAt: Date.now() }
    this.#known.set(files.id, files)
    return files
  }

  /** Throws for one that is deleted, damaged or newer. */
  get(id: string): ConversationFiles {
    const files = this.#known.get(id) ?? this.all().find((other) => other.id === id)
    if (files) return files
    const { key, params } = this.#problems.get(id) ?? phrase('conversation:missing')
    throw new UserError(key, params)
  }

  /** Sub-agents' conversations included. */
  all(): ConversationFiles[] {
    if (!this.#hasScanned) {
      this.#hasScanned = true
      const ids = globSync('*/about.json', { cwd: this.#directory }).map((path) => dirname(path))
      for (const id of ids) if (!this.#known.has(id)) this.#adopt(id)
    }
    return [...this.#known.values()]
  }

  childrenOf(id: string): ConversationFiles[] {
    return this.all().filter(({ about }) => about.parent?.conversationId === id)
  }

  delete(files: ConversationFiles): void {
    removePath(files.directory)
    this.#known.delete(files.id)
  }

  #adopt(id: string): void {
    const files = new ConversationFiles(join(this.#directory, id))
    try {
      if (files.isUntouched) this.delete(files)
      else this.#known.set(id, files)
    } catch (error) {
      // One that is damaged or newer stays on disk as it is, and the others still list.
      this.#problems.set(id, phraseOf(error))
    }
  }
}
