import { join } from 'node:path'
import { z } from 'zod'
import type { Entry } from '../../shared/log.ts'
import { JsonFile } from '../files/json-file.ts'
import { namesIn, orUndefined } from '../files/stat.ts'
import type { ConversationFiles } from '../log/conversation-files.ts'
import type { SavedShell } from '../shell/shell-state.ts'

const FORMAT_VERSION = 1

/**
 * The shell's state as of some of a conversation's entries. It lies beside the log and not in it,
 * since a variable may hold a secret and the log can be exported.
 */
export class SavedShells {
  readonly #folder: string

  constructor(files: ConversationFiles) {
    this.#folder = join(files.directory, 'shell')
  }

  /** The state at the end of a branch. One that cannot be read is a new shell's. */
  at(branch: readonly Entry[]): SavedShell {
    const saved = new Set(namesIn(this.#folder))
    const entry = saved.size > 0 && branch.findLast(({ seq }) => saved.has(`${seq}.json`))
    return (entry && orUndefined(() => this.#fileOf(entry).read())) || {}
  }

  save(branch: readonly Entry[], state: SavedShell): void {
    const last = branch.at(-1)
    if (last && textOf(state) !== textOf(this.at(branch))) this.#fileOf(last).write(state)
  }

  #fileOf({ seq }: Entry): JsonFile<SavedShell> {
    return new JsonFile(join(this.#folder, `${seq}.json`), FORMAT_VERSION, z.custom<SavedShell>())
  }
}

/** What is empty counts as left out, so that a shell that nothing has changed needs no file. */
const textOf = (state: SavedShell): string =>
  JSON.stringify(Object.entries(state).filter(([, value]) => value && !isEmpty(value)))

const isEmpty = (value: unknown): boolean => ['{}', '[]'].includes(JSON.stringify(value))
