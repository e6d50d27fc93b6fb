import { childPath } from '../../../shared/files.ts'
import { stampOf } from '../../files/stamp.ts'
import { isRacy, statsOf } from '../../files/stat.ts'
import { contentOf } from '../search/encodings.ts'
import type { FileEntry, FileGroup } from './directory.ts'
import { filterOf, NO_TEXT } from './grams.ts'
import type { LiveTree } from './live-tree.ts'
import type { Pacer } from '../pacer.ts'

/** Up to this many files, ripgrep alone is quick enough. */
const FEW_FILES = 20_000
const BUDGET_BYTES = 128 * 1024 * 1024

export const areMany = (groups: readonly FileGroup[]): boolean =>
  groups.reduce((count, { files }) => count + files.length, 0) > FEW_FILES

/** Whether a file's size and times show that its filter still holds. */
export function isCurrent({ stamp }: FileEntry, path: string): boolean {
  const stats = stamp ? statsOf(path) : undefined
  return stats !== undefined && stampOf(stats) === stamp
}

async function sign(file: FileEntry, path: string, hasRoom: boolean): Promise<void> {
  const stats = statsOf(path)
  file.filter = undefined
  // Without a stamp, the next sweep reads it again.
  file.stamp = stats && !isRacy(stats) ? stampOf(stats) : ''
  // A write through another name of the file would raise no event here.
  if (!hasRoom || stats?.nlink !== 1) return
  const content = await contentOf(path).catch(() => 'large' as const)
  if (content === 'binary') file.filter = NO_TEXT
  else if (content !== 'large' && !content.isDoubtful) file.filter = filterOf(content.utf8)
}

/** In a large folder, gives each file a filter of its text, which tells most searches to pass it by. */
export class ContentIndex {
  readonly #root: string
  readonly #tree: LiveTree
  #doubts = 0
  /** How many doubts had been raised when the last finished update began. */
  #settledDoubts = -1

  constructor(root: string, tree: LiveTree) {
    this.#root = root
    this.#tree = tree
  }

  /** Only then may a filter be believed. A file that changed with an event has none. */
  get isWarm(): boolean {
    return this.#settledDoubts === this.#doubts
  }

  /** Something has run that may have written without an event, as through `mmap`. */
  doubt(): void {
    this.#doubts++
  }

  /** Signs the files that are new, and after a doubt those whose size or times have changed. */
  async update(pacer: Pacer): Promise<void> {
    const doubts = this.#doubts
    const isSweep = !this.isWarm
    await this.#tree.refresh()
    const groups = this.#tree.below('') ?? []
    if (!areMany(groups)) return
    let room = BUDGET_BYTES
    for (const { files } of groups) for (const { filter } of files) room -= filter?.byteLength ?? 0
    for (const group of groups) {
      for (const file of group.files) {
        if (file.isLink || (file.stamp !== undefined && !isSweep)) continue
        const path = `${this.#root}/${childPath(group.path, file.name)}`
        if (!isCurrent(file, path)) {
          await sign(file, path, room > 0)
          room -= file.filter?.byteLength ?? 0
        }
        if (pacer.isDue) await pacer.pause()
      }
    }
    this.#settledDoubts = doubts
  }
}
