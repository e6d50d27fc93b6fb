import { readFileSync, type Stats } from 'node:fs'
import { identityOf, stampOf } from './stamp.ts'
import { namesIn, orUndefined, realOrSame, statsOf } from './stat.ts'

const MAX_TEXT_BYTES = 1024 * 1024

function signatureOf(path: string, stats: Stats | undefined, withContent: boolean): string {
  if (!stats) return ''
  const target = stats.isSymbolicLink() && realOrSame(path)
  return `${identityOf(stats)} ${withContent && stampOf(stats)} ${target}`
}

/** Reads the disk and records each path that it read, to tell later whether any has changed. */
export class StatCache {
  readonly #seen = new Map<string, { signature: string; withContent: boolean; inode?: number }>()

  /** With `withContent`, a write to the file counts as a change too, not only replacing it. */
  stat(path: string, withContent = false): Stats | undefined {
    const stats = statsOf(path)
    const seen = this.#seen.get(path)
    // A path that was missing at first stays recorded as missing, so that its arrival is noticed.
    if (!seen || (withContent && !seen.withContent && seen.inode !== undefined)) {
      const signature = signatureOf(path, stats, withContent)
      this.#seen.set(path, { signature, withContent, inode: seen?.inode ?? stats?.ino })
    }
    return stats
  }

  /** The inode that the path had when it was first read. */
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
      if (signatureOf(path, statsOf(path), withContent) !== signature) return false
    }
    return true
  }
}
