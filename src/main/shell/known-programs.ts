import { statSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'
import { stampOf } from '../files/stamp.ts'
import { namesIn, orUndefined } from '../files/stat.ts'
import { pathFolders, type Environment } from './environment.ts'

const stampAt = (folder: string) => orUndefined(() => stampOf(statSync(folder)))

/**
 * The programs on PATH at one moment. A command that is not confined can write to folders such as
 * ~/.local/bin, and what it puts there must not take over a name that a rule allows.
 */
export class KnownPrograms {
  readonly #folders: { path: string; stamp: string | undefined; names: Set<string> }[]

  constructor(env: Environment) {
    this.#folders = pathFolders(env)
      .filter((path) => isAbsolute(path))
      .map((path) => ({ path, stamp: stampAt(path), names: new Set(namesIn(path)) }))
  }

  /** For each name that has since appeared in another folder too, the program that it first meant. */
  shadowed(): Record<string, string> {
    const programs = this.#folders
      .filter(({ path, stamp }) => stampAt(path) !== stamp)
      .flatMap(({ path, names }) => namesIn(path).filter((name) => !names.has(name)))
      .flatMap((name) => {
        const first = this.#folders.find(({ names }) => names.has(name))
        return first ? [[name, join(first.path, name)] as const] : []
      })
    return Object.fromEntries(programs)
  }
}
