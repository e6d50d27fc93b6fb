import { readlinkSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { UserError } from '../../../shared/phrase.ts'
import type { FileRef } from '../../../shared/review.ts'
import { isWithin, resolvePath } from '../../files/paths.ts'
import { READ_FLAGS } from '../../files/regular-file.ts'
import { statsOf } from '../../files/stat.ts'
import { LINK_MODE } from '../../folder/git-changes.ts'
import { checkedOut } from '../../folder/git-versions.ts'
import type { Git } from '../../folder/git.ts'
import { isInGit } from '../../folder/kinds.ts'
import { MAX_DIFF_BYTES, type Side } from '../../undo/state.ts'

export type Sides = [before: Side, after: Side]

export const bytesOf = (side: Side): Buffer | null => (side?.bytes ? Buffer.from(side.bytes) : null)

/** Undefined if the way there leads through a link, out of the folder or into git's own data. */
function plainPlace(root: string, path: string): string | undefined {
  const place = join(root, path)
  const isPlain = isWithin(root, place) && resolvePath(root, dirname(place)).real === dirname(place)
  return isPlain && !isInGit(path) ? place : undefined
}

export function placeIn(root: string, path: string): string {
  const place = plainPlace(root, path)
  if (!place) throw new UserError('files:outside', { path })
  return place
}

/** As in undo, a link's content is its target on a line. */
const linkSide = (target: string): Side => ({
  type: 'link',
  mode: 0o777,
  bytes: Buffer.from(`${target}\n`),
})

export async function sideOnDisk(root: string, path: string, maxBytes = MAX_DIFF_BYTES) {
  const place = plainPlace(root, path)
  const stats = place === undefined ? undefined : statsOf(place)
  if (!place || !stats) return null
  if (stats.isSymbolicLink()) return linkSide(readlinkSync(place))
  const isRead = stats.isFile() && stats.size <= maxBytes
  const side: Side = {
    type: stats.isDirectory() ? 'folder' : 'file',
    mode: stats.mode & 0o777,
    bytes: isRead ? await readFile(place, { flag: READ_FLAGS }) : null,
  }
  return side
}

export const isExecutable = (mode: number): boolean => (mode & 0o100) !== 0

/** Git knows only whether a file can be run, so the rest of its mode is the present one. */
function modeLike(present: Side, gitMode: number): number {
  const mode = present?.type === 'file' ? present.mode : 0o644
  if (process.platform === 'win32' || isExecutable(mode) === isExecutable(gitMode)) return mode
  return isExecutable(gitMode) ? mode | ((mode & 0o444) >> 2) : mode & ~0o111
}

/** Each file as git holds it, and as it is on disk. */
export async function sidesInGit(
  git: Git,
  root: string,
  files: Omit<FileRef, 'stamp'>[],
  maxBytes = MAX_DIFF_BYTES,
): Promise<Sides[]> {
  const present = await Promise.all(files.map(({ path }) => sideOnDisk(root, path, maxBytes)))
  const wanted = files.flatMap(({ path, base }, at) =>
    base ? { path, hash: base.hash, present: bytesOf(present[at]!) } : [],
  )
  const contents = await checkedOut(git, wanted, maxBytes)
  return files.map(({ base }, at): Sides => {
    const after = present[at]?.type === 'folder' ? null : present[at]!
    if (!base) return [null, after]
    const bytes = contents.shift() ?? null
    if (base.mode === LINK_MODE) return [linkSide(String(bytes)), after]
    return [{ type: 'file', mode: modeLike(after, base.mode), bytes }, after]
  })
}

/** False where either side's content is unknown. Modes are not compared. */
export function isSameContent(one: Side, other: Side): boolean {
  if (!one || !other) return one === other
  if (one.type !== other.type) return false
  if (!one.bytes || !other.bytes) return one.type === 'folder'
  return Buffer.compare(one.bytes, other.bytes) === 0
}
