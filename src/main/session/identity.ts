// A project is its folder on the disk, not that folder's path. A rename keeps the folder's inode and
// time of birth, and a copy or clone has its own, so nothing has to be written into the project.
import { hash } from 'node:crypto'
import { globSync, readdirSync, statSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { removeFile } from '../files/held.ts'
import { JsonFile } from '../files/json-file.ts'
import { orUndefined } from '../files/stat.ts'
import { StatCache } from '../files/stat-cache.ts'
import { outerRepository, worktreeAround } from '../shell/sandbox/git-paths.ts'

const mark = z.object({ inode: z.string(), born: z.string() })
type Mark = z.infer<typeof mark>

const place = z.object({
  root: z.string(),
  mark,
  /** Other folders that have lain at this path. */
  earlier: z.array(mark),
})
type Place = z.infer<typeof place>

const MAX_EARLIER = 8

export const folderDataDir = (dataDir: string, root: string): string =>
  join(dataDir, 'folders', hash('sha256', root).slice(0, 16))

const placeFile = (ownDataDir: string) => new JsonFile(join(ownDataDir, 'place.json'), 1, place)

function markOf(folder: string): Mark | undefined {
  const stats = orUndefined(() => statSync(folder, { bigint: true }))
  return stats && { inode: `${stats.ino}`, born: `${stats.birthtimeNs}` }
}

/** Disks reuse inodes at once, so where they keep no time of birth nothing is taken for a move. */
const isSameFolder = (known: Mark, found: Mark | undefined): boolean =>
  known.born !== '0' && known.born === found?.born && known.inode === found.inode

/** The folder in the main working tree that `root` stands for, if it lies in a linked worktree. */
export function mainFolderOf(root: string): string {
  const disk = new StatCache()
  const worktree = worktreeAround(root, disk)
  if (!worktree || !disk.stat(join(worktree, '.git'))?.isFile()) return root
  const gitFolder = outerRepository(root, disk)?.gitFolder
  if (!gitFolder || basename(gitFolder) !== '.git') return root
  return join(dirname(gitFolder), relative(worktree, root))
}

/** Which folder lay at each path that the app has opened. */
export class Identities {
  readonly #dataDir: string

  constructor(dataDir: string) {
    this.#dataDir = dataDir
  }

  /** Notes the folder that lies at `root`, after calling `onReplaced` if another lay there before. */
  note(root: string, onReplaced: () => void = () => {}): void {
    const file = placeFile(folderDataDir(this.#dataDir, root))
    const [known, found] = [file.read(), markOf(root)]
    if (!found || isDeepStrictEqual(known?.mark, found)) return
    // Some disks number their inodes anew at each mount, so only the time of birth counts here.
    const replaced = known && known.mark.born !== found.born ? [known.mark] : []
    if (replaced.length > 0) onReplaced()
    const earlier = [...replaced, ...(known?.earlier ?? [])].slice(0, MAX_EARLIER)
    file.write({ root, mark: found, earlier })
  }

  /** Whether another folder lies at `root` than when it was last opened. */
  isReplaced(root: string): boolean {
    const known = this.#placeOf(root)
    return known !== undefined && known.mark.born !== markOf(root)?.born
  }

  forget(root: string): void {
    removeFile(placeFile(folderDataDir(this.#dataDir, root)).path)
  }

  /** Where the folder at `root` lay before. `isTaken` if another project has been opened there since. */
  formerPlaceOf(root: string): { root: string; isTaken: boolean } | undefined {
    const found = markOf(root)
    if (this.#placeOf(root) && !this.isReplaced(root)) return undefined
    const others = globSync('folders/*/place.json', { cwd: this.#dataDir })
      .flatMap(
        (name) => orUndefined(() => placeFile(join(this.#dataDir, dirname(name))).read()) ?? [],
      )
      // One folder can also be mounted in two places.
      .filter((other) => !(found && isSameFolder(found, markOf(other.root))))
    const left = others.find((other) => isSameFolder(other.mark, found))
    const taken = others.find((other) => other.earlier.some((each) => isSameFolder(each, found)))
    const former = left ?? taken
    return former && { root: former.root, isTaken: !left }
  }

  /** Looks for a missing folder under a new name: its own, or that of a folder above it. */
  findRenamed(root: string): string | undefined {
    const known = this.#placeOf(root)
    let gone = root
    while (gone !== dirname(gone) && !markOf(dirname(gone))) gone = dirname(gone)
    return (orUndefined(() => readdirSync(dirname(gone))) ?? [])
      .map((name) => join(dirname(gone), name, relative(gone, root)))
      .find((candidate) => known && isSameFolder(known.mark, markOf(candidate)))
  }

  #placeOf(root: string): Place | undefined {
    return placeFile(folderDataDir(this.#dataDir, root)).read()
  }
}
