import { readFileSync, type Stats } from 'node:fs'
import { foldersAbove } from './paths.ts'
import { identityOf, stampOf } from './stamp.ts'
import { isRacy, namesIn, orUndefined, realOrSame, statsOf } from './stat.ts'

const MAX_TEXT_BYTES = 1024 * 1024

function signatureOf(path: string, stats: Stats | undefined, withContent: boolean): string {
  if (!stats) return ''
  const target = stats.isSymbolicLink() && realOrSame(path)
  return `${identityOf(stats)} ${withContent && stampOf(stats)} ${target}`
}

/**
 * Undefined if nothing is there, and empty if a new entry might leave it as it is: FAT and network
 * drives, which count in hundredths of a second at best, need not keep a folder's times.
 */
function folderStamp(folder: string): string | undefined {
  const stats = statsOf(folder)
  const target = stats?.isSymbolicLink() ? statsOf(realOrSame(folder)) : stats
  if (!stats) return undefined
  return target?.isDirectory() && target.ctimeMs % 10 !== 0 && !isRacy(target)
    ? stampOf(target)
    : ''
}

interface Seen {
  signature: string
  withContent: boolean
  inode?: number
  /** For a missing path, the nearest folder that was there when it was last looked for. */
  above?: { folder: string; stamp?: string }
}

/** Reads the disk and records each path that it read, to tell later whether any has changed. */
export class StatCache {
  readonly #seen = new Map<string, Seen>()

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
    const stamps = new Map<string, string | undefined>()
    const stampAt = (folder: string) =>
      stamps.has(folder) ? stamps.get(folder) : stamps.set(folder, folderStamp(folder)).get(folder)
    for (const [path, seen] of this.#seen) {
      // Most paths are missing, and stay so for as long as the folder above them is unchanged.
      if (seen.above?.stamp && seen.above.stamp === stampAt(seen.above.folder)) continue
      const folder = !seen.signature && foldersAbove(path).find((at) => stampAt(at) !== undefined)
      seen.above = folder ? { folder, stamp: stampAt(folder) } : undefined
      if (signatureOf(path, statsOf(path), seen.withContent) === seen.signature) continue
      seen.above = undefined
      return false
    }
    return true
  }
}

/** Keeps the last thing that was worked out from the disk, for as long as the disk agrees. */
export class LastReading<Value> {
  #last: { key: string; disk: StatCache; value: Value } | undefined

  /** `inputs` are all that `read` depends on besides what it reads through `disk`. */
  get(inputs: unknown[], read: (disk: StatCache) => Value): Value {
    const key = JSON.stringify(inputs)
    if (this.#last?.key === key && this.#last.disk.isCurrent()) return this.#last.value
    const disk = new StatCache()
    return (this.#last = { key, disk, value: read(disk) }).value
  }
}
