import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { removeFile, removePath } from '../../files/held.ts'
import { JsonFile } from '../../files/json-file.ts'
import { namesIn, orUndefined } from '../../files/stat.ts'
import type { Delta } from './delta.ts'
import { heldObjectsFolder } from './held-objects.ts'
import { dropPacks, keptPacksFolder } from './kept-packs.ts'

const FORMAT_VERSION = 1

const record = z.object({
  /** The conversations that can undo it. */
  owners: z.array(z.string()),
  /** Whether the file store has a record under the same id. */
  hasFiles: z.boolean(),
  /** Epoch milliseconds. */
  at: z.number(),
  /** Why it may be somebody else's work. */
  doubt: z.enum(['shared', 'background', 'afterCrash']).optional(),
  /** For an undo: the records that it took back in all of its repositories. */
  reverses: z.array(z.string()).optional(),
  deltas: z.array(z.custom<Delta>()),
})
export type GitRecord = z.infer<typeof record>

/** One file for each change of a repository, named by the id in its summary. */
export class GitRecords {
  readonly lastStartPath: string
  readonly #folder: string
  readonly #dataDir: string

  constructor(folderDataDir: string) {
    this.#folder = join(folderDataDir, 'git-undo')
    this.lastStartPath = join(folderDataDir, 'git-start.json')
    this.#dataDir = folderDataDir
  }

  get(id: string): GitRecord | undefined {
    const file = this.#fileOf(id)
    return existsSync(file.path) ? file.read() : undefined
  }

  set(id: string, value: GitRecord): void {
    this.#fileOf(id).write(value)
  }

  share(fromConversationId: string, toConversationId: string): void {
    for (const [id, owned] of this.#ownedBy(fromConversationId)) {
      this.set(id, { ...owned, owners: [...owned.owners, toConversationId] })
    }
  }

  forget(conversationId: string): void {
    for (const [id, owned] of this.#ownedBy(conversationId)) {
      const owners = owned.owners.filter((owner) => owner !== conversationId)
      if (owners.length > 0) this.set(id, { ...owned, owners })
      else this.#remove(id, owned)
    }
    if (namesIn(this.#folder).length > 0) return
    for (const folderOf of [heldObjectsFolder, keptPacksFolder]) {
      removePath(folderOf(this.#dataDir))
    }
  }

  #remove(id: string, { deltas }: GitRecord): void {
    removeFile(this.#fileOf(id).path)
    for (const { pack } of deltas) if (pack) dropPacks(this.#dataDir, pack)
  }

  *#ownedBy(conversationId: string): Iterable<[string, GitRecord]> {
    for (const name of namesIn(this.#folder)) {
      const id = name.replace(/\.json$/, '')
      const found = orUndefined(() => this.get(id))
      if (found?.owners.includes(conversationId)) yield [id, found]
    }
  }

  #fileOf(id: string): JsonFile<GitRecord> {
    return new JsonFile(join(this.#folder, `${id}.json`), FORMAT_VERSION, record)
  }
}
