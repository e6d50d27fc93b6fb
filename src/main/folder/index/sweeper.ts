import { childPath } from '../../../shared/files.ts'
import { type FileGroup, UNSIGNED } from './directory.ts'
import type { LiveTree } from './live-tree.ts'
import type { Pacer } from './pacer.ts'
import type { Signatures } from './signatures.ts'

/** Up to this many files, a look at each is cheap enough to take before every grep. */
const FEW_FILES = 5000

/** Finds, by their sizes and times, the files that changed without an event, as through `mmap`. */
export class Sweeper {
  readonly #root: string
  readonly #tree: LiveTree
  readonly #signatures: Signatures
  /** How many doubts had been raised when each directory was last swept. */
  readonly #swept = new WeakMap<FileGroup, number>()
  #doubts = 0

  constructor(root: string, tree: LiveTree, signatures: Signatures) {
    this.#root = root
    this.#tree = tree
    this.#signatures = signatures
  }

  /** Something has run that may have written in such a way. */
  doubt(): void {
    this.#doubts++
  }

  /** Sweeps what is in doubt below a path, or all of it if that is little. */
  async sweep(path: string, pacer: Pacer): Promise<void> {
    await this.#tree.refresh()
    const directories = this.#tree.below(path) ?? []
    let count = 0
    const areFew = directories.every(({ files }) => (count += files.length) <= FEW_FILES)
    for (const directory of directories) {
      const doubts = this.#doubts
      if (!areFew && (this.#swept.get(directory) ?? 0) === doubts) continue
      const isSigned = directory.files.every(({ signature }) => signature !== UNSIGNED)
      for (const file of directory.files) {
        if (file.signature < 0) continue
        const inside = childPath(directory.path, file.name)
        const isCurrent = this.#signatures.isCurrent(file, `${this.#root}/${inside}`)
        if (!isCurrent) this.#tree.noteChanges([inside])
        if (pacer.isDue) await pacer.pause()
      }
      // A file that is being signed may have been read before the write that is in doubt.
      if (isSigned) this.#swept.set(directory, doubts)
    }
  }
}
