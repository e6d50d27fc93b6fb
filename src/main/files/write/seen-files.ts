import { hash } from 'node:crypto'
import { statSync } from 'node:fs'
import { versionOf as statVersionOf } from '../stamp.ts'

/** A smaller file is known by its content, a larger one by its size and time. */
export const HASHED_BYTES = 512 * 1024

/** Names the file's present version. `bytes` is all of it, or at least its first HASHED_BYTES. */
export function versionOf(path: string, bytes: Buffer): string {
  if (bytes.length < HASHED_BYTES) return hash('sha256', bytes, 'base64')
  return statVersionOf(statSync(path))
}

/** Which version of each file the model knows, so that it never overwrites one it has not seen. */
export class SeenFiles {
  #versions = new Map<string, string>()

  note(path: string, version: string): void {
    this.#versions.set(path, version)
  }

  forget(path: string): void {
    this.#versions.delete(path)
  }

  save(): ReadonlyMap<string, string> {
    return new Map(this.#versions)
  }

  /** Forgets all that was seen since `saved`. */
  restore(saved?: ReadonlyMap<string, string>): void {
    this.#versions = new Map(saved)
  }

  knowledgeOf(path: string, version: string): 'current' | 'stale' | 'none' {
    const seen = this.#versions.get(path)
    if (seen === undefined) return 'none'
    return seen === version ? 'current' : 'stale'
  }
}
