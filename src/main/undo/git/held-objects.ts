// A command can drop a branch and have gc destroy its commits. Git never changes an object's file,
// so a hard link to each keeps them at no cost in space until git deletes its own.
import { hash } from 'node:crypto'
import { existsSync, linkSync, mkdirSync, type Stats } from 'node:fs'
import { join } from 'node:path'
import { removeFile } from '../../files/held.ts'
import { Queue } from '../../files/queue.ts'
import { stampOf } from '../../files/stamp.ts'
import { entriesIn, isRacy, namesIn, orUndefined, statsOf } from '../../files/stat.ts'
import { type Git, openGit } from '../../folder/git.ts'
import { Pacer } from '../../folder/pacer.ts'
import { alternatesOf, keepPack, keptPacksFolder } from './kept-packs.ts'

const KEPT_MS = 7 * 24 * 60 * 60 * 1000
const KEPT_BYTES = 1024 ** 3
const OBJECT_FOLDER = /^([0-9a-f]{2}|pack)$/
const OBJECT_FILE = /^([0-9a-f]{38,62}|[\w-]+\.(pack|idx))$/

export const heldObjectsFolder = (folderDataDir: string): string =>
  join(folderDataDir, 'git-objects')

/** Second names for the objects of one repository. Where links fail, as across disks, it is empty. */
export class HeldObjects {
  readonly #source: string
  readonly #folder: string
  readonly #kept: string
  readonly #updates = new Queue()
  readonly #stamps = new Map<string, string>()
  /** The files that git has deleted, and that take space only here. */
  readonly #orphans = new Map<string, Stats>()

  constructor(folderDataDir: string, commonGitFolder: string) {
    const name = hash('sha256', commonGitFolder).slice(0, 16)
    this.#source = join(commonGitFolder, 'objects')
    this.#folder = join(heldObjectsFolder(folderDataDir), name)
    this.#kept = join(keptPacksFolder(folderDataDir), name)
  }

  get exists(): boolean {
    return existsSync(this.#folder)
  }

  update(): Promise<void> {
    return this.#updates.run(async () => {
      if (!this.exists) this.#stamps.clear()
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 })
      if (statsOf(this.#folder)?.dev !== statsOf(this.#source)?.dev) return
      const pacer = new Pacer()
      for (const name of new Set([...namesIn(this.#source), ...namesIn(this.#folder)])) {
        if (OBJECT_FOLDER.test(name)) await this.#updateFolder(name, pacer)
      }
      this.#dropOldOrphans()
    })
  }

  /** A git that also finds the held and the kept objects. It is for reading: a ref must not point at them. */
  reader(worktree: string): Promise<Git> {
    return openGit(worktree, alternatesOf([this.#folder, this.#kept]))
  }

  /** Keeps what the revisions reach until the pack `id` is dropped. */
  keep(worktree: string, id: string, revisions: string[]): Promise<void> {
    const sources = [this.#source, this.#folder]
    return keepPack({ worktree, folder: this.#kept, sources }, id, revisions)
  }

  async #updateFolder(name: string, pacer: Pacer): Promise<void> {
    const [source, held] = [join(this.#source, name), join(this.#folder, name)]
    const stats = statsOf(source)
    const stamp = stats ? stampOf(stats) : ''
    if (this.#stamps.get(name) === stamp) return
    const unmatched = new Set(namesIn(held))
    mkdirSync(held, { recursive: true })
    for (const entry of stats?.isDirectory() ? entriesIn(source) : []) {
      if (unmatched.delete(entry.name) || !entry.isFile() || !OBJECT_FILE.test(entry.name)) continue
      orUndefined(() => linkSync(join(source, entry.name), join(held, entry.name)))
      if (pacer.isDue) await pacer.pause()
    }
    for (const path of Array.from(unmatched, (file) => join(held, file))) {
      const orphan = statsOf(path)
      if (orphan) this.#orphans.set(path, orphan)
    }
    if (!stats || !isRacy(stats)) this.#stamps.set(name, stamp)
  }

  /** A file's ctime tells when it lost its other name. */
  #dropOldOrphans(): void {
    let bytes = 0
    const newestFirst = [...this.#orphans].sort(([, one], [, other]) => other.ctimeMs - one.ctimeMs)
    for (const [path, { size, ctimeMs }] of newestFirst) {
      if (bytes + size <= KEPT_BYTES && Date.now() - ctimeMs < KEPT_MS) bytes += size
      else if (this.#orphans.delete(path)) removeFile(path)
    }
  }
}
