import { hash } from 'node:crypto'
import { join } from 'node:path'
import { z } from 'zod'
import { JsonFile } from '../files/json-file.ts'
import { namesIn } from '../files/stat.ts'

const MAX_CHANGES = 5000

const parts = z.array(z.object({ root: z.string(), id: z.string() }))
export type Parts = z.infer<typeof parts>

/** The undo stores of a project's added folders. */
export const addedDataDirs = (dataDir: string): string[] =>
  namesIn(join(dataDir, 'added')).map((name) => join(dataDir, 'added', name))

export const addedDataDir = (dataDir: string, root: string): string =>
  join(dataDir, 'added', hash('sha256', root).slice(0, 16))

/** For each change that reached beyond the project, its record in each folder's own store. */
export class AddedChanges {
  readonly #file: JsonFile<{ changes: [string, Parts][] }>
  #changes: Map<string, Parts> | undefined

  constructor(dataDir: string) {
    const schema = z.object({ changes: z.array(z.tuple([z.string(), parts])) })
    this.#file = new JsonFile(join(dataDir, 'added.json'), 1, schema)
  }

  get #all(): Map<string, Parts> {
    return (this.#changes ??= new Map(this.#file.read()?.changes))
  }

  get roots(): string[] {
    return [...new Set([...this.#all.values()].flat().map(({ root }) => root))]
  }

  partsOf = (id: string): Parts | undefined => this.#all.get(id)

  add(id: string, records: Parts): void {
    this.#all.set(id, records)
    this.#file.write({ changes: [...this.#all].slice(-MAX_CHANGES) })
  }
}
