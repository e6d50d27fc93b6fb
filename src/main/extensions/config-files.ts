import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf, type Phrase, phrase } from '../../shared/phrase.ts'
import { stampOf } from '../files/stamp.ts'
import { orUndefined } from '../files/stat.ts'
import { resolvePath } from '../files/paths.ts'
import { decodeText } from '../files/text/text.ts'

const MAX_BYTES = 256 * 1024
const MAX_DEPTH = 4

/** A file that sets something up. One from a project has `within`, which it may not lead out of. */
export interface Place {
  path: string
  within?: string
}

export interface Loaded<Value> {
  values: Value[]
  problems: Phrase[]
  /** What is in order, but has no effect here. Each names its file as `path`. */
  unused?: Phrase[]
}

/** A mistake at a known line of such a file. */
export class ConfigError extends Error {
  readonly line: number

  constructor(line: number, message: string) {
    super(message)
    this.line = line
  }
}

export function problemIn(path: string, error: unknown): Phrase {
  const line = error instanceof ConfigError ? error.line : 1
  return phrase('extensions:badFile', { path, line, detail: messageOf(error) })
}

/** A link loop or a closed folder holds nothing to load. */
const statOf = (path: string) => orUndefined(() => statSync(path, { throwIfNoEntry: false }))

export const exists = ({ path }: Place): boolean => statOf(path) !== undefined

/** The same for a file and for every link to it. */
export function identityOf({ path }: Place): string | undefined {
  const stats = orUndefined(() => statSync(path, { bigint: true }))
  return stats && `${stats.dev} ${stats.ino}`
}

export const isFolder = (path: string): boolean => statOf(path)?.isDirectory() ?? false

/** What a folder holds, in a fixed order. */
export function placesIn({ path, within }: Place): Place[] {
  try {
    const names = isFolder(path) ? readdirSync(path).sort() : []
    return names.map((name) => ({ path: join(path, name), within }))
  } catch {
    return [] // a folder that may not be read must not end every turn
  }
}

/** The Markdown files in a folder and below it. A folder that a link leads back to counts once. */
export function markdownIn(folder: Place): Place[] {
  const entered = new Set<string | undefined>()
  function visit(place: Place, depth: number): Place[] {
    if (!isFolder(place.path)) return /\.mdc?$/i.test(place.path) ? [place] : []
    const identity = identityOf(place)
    if (entered.has(identity) || depth > MAX_DEPTH) return []
    entered.add(identity)
    return placesIn(place).flatMap((child) => visit(child, depth + 1))
  }
  return visit(folder, 0)
}

/** Parses files of one kind, and each again only when it has changed. */
export class ConfigFiles<Value> {
  readonly #parse: (text: string, path: string) => Value | Promise<Value>
  readonly #cache = new Map<string, { stamp: string; loaded: Loaded<Value> }>()

  constructor(parse: (text: string, path: string) => Value | Promise<Value>) {
    this.#parse = parse
  }

  /** A missing file is passed over. A bad one gives a problem, and the others still load. */
  async load(places: readonly Place[]): Promise<Loaded<Value>> {
    const all: Loaded<Value> = { values: [], problems: [] }
    for (const place of places) {
      const stats = statOf(place.path)
      if (!stats?.isFile()) continue
      const stamp = stampOf(stats)
      const cached = this.#cache.get(place.path)
      const loaded = cached?.stamp === stamp ? cached.loaded : await this.#read(place, stats.size)
      this.#cache.set(place.path, { stamp, loaded })
      all.values.push(...loaded.values)
      all.problems.push(...loaded.problems)
    }
    return all
  }

  async #read({ path, within }: Place, size: number): Promise<Loaded<Value>> {
    const failure = (key: string, params = {}): Loaded<Value> => ({
      values: [],
      problems: [phrase(key, { path, ...params })],
    })
    try {
      // A cloned project could otherwise link its AGENTS.md to a private key.
      if (within && !resolvePath(within, path).isInside) return failure('extensions:leadsOutside')
      if (size > MAX_BYTES) return failure('extensions:tooLarge', { limit: MAX_BYTES / 1024 })
      const decoded = await decodeText(readFileSync(path))
      if (!decoded) return failure('extensions:notText')
      return {
        values: [await this.#parse(decoded.text.replaceAll(/\r\n?/g, '\n'), path)],
        problems: [],
      }
    } catch (error) {
      return { values: [], problems: [problemIn(path, error)] }
    }
  }
}
