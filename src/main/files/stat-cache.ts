import { readFileSync, type Stats } from 'node:fs'
import { dirname } from 'node:path'
import { isRacy, namesIn, orUndefined, realOrSame, statsOf } from './stat.ts'

const MAX_TEXT_BYTES = 1024 * 1024
/** A few file systems leave a folder's times alone when an entry is made, so they vouch only this long. */
const VOUCHES_MS = 2000

function signatureOf(path: string, stats: Stats | undefined, withContent: boolean): string {
  if (!stats) return ''
  const target = stats.isSymbolicLink() && realOrSame(path)
  return `${stats.ino} ${stats.birthtimeMs} ${withContent && stats.ctimeMs} ${target}`
}

/** Changes whenever an entry is made in the folder. Undefined where that cannot be relied on. */
function entriesStampOf(folder: string): string | undefined {
  const stats = statsOf(folder)
  const isReliable = stats?.isDirectory() && !isRacy(stats)
  return isReliable ? `${stats?.dev} ${stats?.ino} ${stats?.ctimeMs}` : undefined
}

/** Reads the disk and remembers what it saw, so that it can tell cheaply whether that still holds. */
export class StatCache {
  readonly #seen = new Map<string, { signature: string; withContent: boolean; inode: number }>()
  /** By the nearest folder that exists, so that one look at it vouches for them all. */
  readonly #missing = new Map<string, { paths: Set<string>; stamp?: string }>()
  #vouchesUntil = 0

  stat(path: string, withContent = false): Stats | undefined {
    const stats = statsOf(path)
    const seen = this.#seen.get(path)
    if (!stats) this.#noteMissing(path)
    else if (!seen || (withContent && !seen.withContent)) {
      const signature = signatureOf(path, stats, withContent)
      this.#seen.set(path, { signature, withContent, inode: seen?.inode ?? stats.ino })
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
      if (signatureOf(path, statsOf(path), withContent) !== signature) return false
    }
    const mayVouch = performance.now() < this.#vouchesUntil
    for (const [folder, missing] of this.#missing) {
      const stamp = entriesStampOf(folder)
      if (mayVouch && stamp && stamp === missing.stamp) continue
      if (missing.paths.values().some(statsOf)) return false
      missing.stamp = stamp
    }
    if (!mayVouch) this.#vouchesUntil = performance.now() + VOUCHES_MS
    return true
  }

  #noteMissing(path: string): void {
    const folder = dirname(path)
    if (folder !== path && !this.#missing.has(folder) && !statsOf(folder)) {
      return this.#noteMissing(folder)
    }
    const paths = this.#missing.get(folder)?.paths ?? new Set()
    this.#missing.set(folder, { paths: paths.add(path) })
  }
}
