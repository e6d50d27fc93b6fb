import { closeSync, openSync, readFileSync, readSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { whenFree } from '../held.ts'
import type { ResolvedPath } from '../paths.ts'
import {
  explained,
  READ_FLAGS,
  requireSamePlace,
  requireWritable,
  statRegular,
} from '../regular-file.ts'
import { safeWrite } from './safe-write.ts'
import { HASHED_BYTES } from './seen-files.ts'
import { PIECE_SIZE, toTextFile, type TextFile } from '../text/text.ts'
import type { PathLocks } from './path-locks.ts'
import type { WriteJournal } from './write-journal.ts'

const MAX_MEGABYTES = 100

/** A write that is worked out to the last byte, but not made yet. */
export interface PendingWrite {
  path: ResolvedPath
  /** The path as it was asked for, which may go through links. */
  requested: string
  /** The text as it is, line ends included. Null for a new file. */
  before: string | null
  after: string
  /** What must be on disk when the write begins. */
  expected: Buffer | null
  /** `after`, with the bytes that will be written. */
  result: TextFile
  /** Whether the model knows the whole of `after`. */
  isSeen: boolean
  /** Package managers link a dependency's files to a store that other projects share. */
  isDependency: boolean
}

/** The text file that a write would replace, or null if there is none. */
export async function loadForWrite(path: ResolvedPath): Promise<TextFile | null> {
  const stats = statRegular(path)
  if (!stats) return null
  if (stats.size > MAX_MEGABYTES * 1024 * 1024) {
    throw new Error(`${path.display} is over ${MAX_MEGABYTES} MB, too large to change this way.`)
  }
  try {
    requireWritable(path, stats)
    const isSmall = stats.size < HASHED_BYTES
    const bytes = await whenFree(() => (isSmall ? readFileSync(path.real) : readFile(path.real)))
    const file = await toTextFile(bytes)
    if (!file) throw new Error(`${path.display} is a binary file. Only text can be changed.`)
    return file
  } catch (error) {
    throw explained(error, 'write', path)
  }
}

/** It may not yield before the write, and one reused piece is far quicker than a whole copy. */
function beginsWith(path: string, expected: Buffer): boolean {
  const piece = Buffer.allocUnsafe(Math.min(expected.length, PIECE_SIZE))
  const fd = openSync(path, READ_FLAGS)
  try {
    for (let at = 0; at < expected.length;) {
      const read = piece.subarray(0, readSync(fd, piece))
      if (read.length === 0 || !read.equals(expected.subarray(at, at + read.length))) return false
      at += read.length
    }
    return true
  } finally {
    closeSync(fd)
  }
}

function requireUnchanged(root: string, { path, requested, expected }: PendingWrite): void {
  requireSamePlace(root, requested, path)
  const stats = statRegular(path)
  if (stats) requireWritable(path, stats)
  const isSame = expected
    ? stats?.size === expected.length && beginsWith(path.real, expected)
    : !stats
  if (isSame) return
  throw new Error(
    `${path.display} changed on disk after this write was worked out, so nothing was written. Read it again.`,
  )
}

/** Writes exactly the previewed bytes over exactly the previewed file, or changes nothing. */
export function commitWrite(
  { root, journal, locks }: { root: string; journal: WriteJournal; locks: PathLocks },
  write: PendingWrite,
  signal: AbortSignal,
) {
  const { path, requested, result } = write
  const guard = () => {
    signal.throwIfAborted()
    requireUnchanged(root, write)
  }
  return locks.hold(path.real, async () => {
    try {
      requireSamePlace(root, requested, path)
      await safeWrite(path.real, result.bytes, { journal, guard, splitsLinks: write.isDependency })
    } catch (error) {
      throw explained(error, 'write', path)
    }
  })
}
