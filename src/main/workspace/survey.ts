import { readFileSync, type Stats } from 'node:fs'
import { namesIn, orUndefined, statsOf } from '../../workspace/look.ts'
import { realOrSame } from '../protected-paths.ts'

const MAX_TEXT_BYTES = 1024 * 1024

const signatureOf = (stats: Stats | undefined, withContent: boolean) =>
  stats ? `${stats.ino} ${stats.birthtimeMs} ${withContent && stats.ctimeMs}` : ''

/**
 * Reads the disk and remembers what it saw. A mount holds only while the file under it is the
 * same one, and git and editors save by replacing, so this is checked before every command.
 */
export class Survey {
  readonly #seen = new Map<string, { signature: string; withContent: boolean; inode?: number }>()

  stat(path: string, withContent = false): Stats | undefined {
    const stats = statsOf(path)
    const seen = this.#seen.get(path)
    if (!seen || (withContent && !seen.withContent)) {
      const inode = seen?.inode ?? stats?.ino
      this.#seen.set(path, { signature: signatureOf(stats, withContent), withContent, inode })
    }
    return stats
  }

  /** As it was first seen. */
  inodeOf = (path: string): number | undefined => this.#seen.get(path)?.inode

  /** The real path, if anything is there. */
  resolve(path: string): string | undefined {
    if (!this.stat(path)) return undefined
    const real = realOrSame(path)
    return this.stat(real)?.isSymbolicLink() === false ? real : undefined
  }

  /** Empty unless it is a small, regular file. */
  text(path: string): string {
    const real = this.resolve(path)
    const stats = real ? this.stat(real, true) : undefined
    if (!stats?.isFile() || stats.size > MAX_TEXT_BYTES) return ''
    return orUndefined(() => readFileSync(path, 'utf8')) ?? ''
  }

  list(folder: string): string[] {
    if (!this.stat(folder, true)?.isDirectory()) return []
    return namesIn(folder)
  }

  isCurrent(): boolean {
    for (const [path, { signature, withContent }] of this.#seen) {
      if (signatureOf(statsOf(path), withContent) !== signature) return false
    }
    return true
  }
}
