import { randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { ancestorsOf, parentPath } from '../../../shared/files.ts'
import { codeOf, UserError } from '../../../shared/phrase.ts'
import { removeFile, renamePath, whenFree, whenFreeSync } from '../../files/held.ts'
import { onDisk, rawName } from '../../files/raw-names.ts'
import { safeWrite } from '../../files/write/safe-write.ts'
import { WriteJournal } from '../../files/write/write-journal.ts'
import { versionIn, versionOf } from '../../files/stamp.ts'
import { inodeOf, isFolder, statAt } from '../../folder/disk.ts'
import type { FolderOptions } from '../capture/tracker.ts'
import { byPath, isSame, type PathState } from '../state.ts'
import type { Store } from '../store/store.ts'
import { linkSources, pathsToRewriteInPlace } from './hard-links.ts'
import type { Move } from './move.ts'
import { foldCase, namesakeOf, requireRespellable } from './spelling.ts'

/** Each write waits for the disk, so several go side by side, while their content fits in memory. */
const WRITES_AT_ONCE = 16
const BYTES_AT_ONCE = 32 * 1024 ** 2
const OWNER_ALL = 0o700
const OWNER_WRITE = 0o200

/** A removal is `late` unless it makes room, or takes a name from a file that may be rewritten. */
function groupByUrgency(moves: Move[]): Partial<Record<'early' | 'late', Move[]>> {
  const needed = new Set(moves.flatMap(({ path, target }) => (target ? foldCase(path) : [])))
  return Object.groupBy(moves, ({ path, now }) => {
    const isInTheWay = [...ancestorsOf(path), path].some((part) => needed.has(foldCase(part)))
    return isInTheWay || now?.inode ? 'early' : 'late'
  })
}

/** Carries moves out. It never follows a link, and leaves alone what changed since the plan. */
export class Restorer {
  readonly #options: FolderOptions
  readonly #store: Store
  readonly #journal: WriteJournal
  /** The version that each path must still have. Where there is none, nothing may lie. */
  readonly #expected = new Map<string, string>()
  /** The modes to give folders at the end: their old ones, or their own after being opened up. */
  readonly #folderModes = new Map<string, number>()
  /** The hard-linked files that were rewritten, each with its content. */
  readonly #rewritten = new Map<string, string>()
  readonly #failures = new Map<string, unknown>()

  constructor(options: FolderOptions, store: Store) {
    this.#options = options
    this.#store = store
    this.#journal = new WriteJournal(options.dataDir)
  }

  /** Gives the paths that stayed as they were, each with the error if there was one. */
  async apply(unordered: Move[]): Promise<Map<string, unknown>> {
    const moves = unordered.toSorted(byPath)
    for (const { path, now } of moves) {
      const entry = this.#store.entries.get(path)
      if (!isSame(entry?.state ?? null, now)) this.#failures.set(path, undefined)
      else if (entry && entry.state.type !== 'folder')
        this.#expected.set(path, versionIn(entry.stamp))
    }
    this.#sparePinnedFolders(moves)
    const { early = [], late = [] } = groupByUrgency(moves)
    for (const move of early.toReversed()) await this.#attempt(move, () => this.#clear(move))
    const writes = moves.filter(({ target }) => target?.type === 'file')
    for (const move of moves) {
      if (move.target && move.target.type !== 'file') {
        await this.#attempt(move, () => this.#make(move))
      }
    }
    await this.#writeAll(writes, pathsToRewriteInPlace(moves))
    const written = writes.filter(({ path }) => !this.#failures.has(path))
    for (const [path, source] of linkSources(this.#options.root, this.#store.entries, written)) {
      // The content is back either way, so a file system without hard links is no failure.
      await this.#replace(path, (staged) => fs.linkSync(this.#placeOf(source), staged)).catch(
        () => {},
      )
    }
    // What the agent made may be the only copy of a file that could not be written.
    const isAllBack = moves.every(({ path, target }) => !target || !this.#failures.has(path))
    for (const move of late.toReversed()) {
      if (isAllBack) await this.#attempt(move, () => this.#clear(move))
      else if (move.now?.type !== 'folder') this.#failures.set(move.path, undefined)
    }
    for (const path of [...this.#folderModes.keys()].sort().reverse()) {
      await this.#attempt({ path }, () => this.#settleMode(path), true)
    }
    return this.#failures
  }

  /** To get its old spelling back a folder is emptied first, so one that will not move is left alone. */
  #sparePinnedFolders(moves: Move[]): void {
    for (const { path, target } of moves) {
      if (target?.type !== 'folder') continue
      try {
        requireRespellable(this.#options.root, path)
      } catch (error) {
        const inside = `${foldCase(path)}/`
        for (const move of moves) {
          if (`${foldCase(move.path)}/`.startsWith(inside)) this.#failures.set(move.path, error)
        }
      }
    }
  }

  async #attempt({ path }: { path: string }, work: () => unknown, isDue = false): Promise<void> {
    try {
      if (isDue || !this.#failures.has(path)) await work()
    } catch (error) {
      this.#failures.set(path, error)
    }
  }

  /** A name leaves a file that it should not share before that file is rewritten. */
  async #writeAll(writes: Move[], inPlace: Set<string>): Promise<void> {
    for (const isInPlace of [false, true]) {
      const some = writes.filter(({ path }) => inPlace.has(path) === isInPlace)
      for (const batch of this.#batches(some)) {
        await Promise.all(
          batch.map((move) => this.#attempt(move, () => this.#write(move, isInPlace))),
        )
      }
    }
  }

  *#batches(writes: Move[]): Generator<Move[]> {
    let batch: Move[] = []
    let bytes = 0
    for (const move of writes) {
      batch.push(move)
      bytes += this.#store.blobs.sizeOf(move.target!.content) ?? 0
      // Two hard links to one file must not be written at once.
      if (batch.length < WRITES_AT_ONCE && bytes < BYTES_AT_ONCE && !move.now?.inode) continue
      yield batch
      ;[batch, bytes] = [[], 0]
    }
    yield batch
  }

  /** Removes what has to go, or to become something else. */
  #clear({ path, now, target }: Move): void {
    if (!now || (now.type === target?.type && now.type !== 'link')) return
    this.#openFolders(path, false)
    if (now.type !== 'folder') {
      whenFreeSync(() => {
        this.#requireUnchanged(path)
        fs.unlinkSync(this.#placeOf(path))
      })
      this.#expected.delete(path)
      return
    }
    if (!isFolder(statAt(this.#options.root, path))) throw new Error('It is no longer a folder.')
    try {
      whenFreeSync(() => fs.rmdirSync(this.#placeOf(path)))
      this.#folderModes.delete(path)
    } catch (error) {
      // A new folder stays for as long as it holds somebody's files.
      if (target || codeOf(error) !== 'ENOTEMPTY') throw error
    }
  }

  #make({ path, target }: Move): void {
    const { type, content, mode } = target!
    this.#openFolders(path, true)
    if (type === 'link') return fs.symlinkSync(rawName(content), this.#placeOf(path))
    // The folder's other spelling is still there if it holds somebody's files. They come along.
    const namesake = namesakeOf(this.#options.root, path)
    if (namesake && isFolder(statAt(this.#options.root, namesake))) {
      renamePath(this.#placeOf(namesake), this.#placeOf(path))
    }
    if (!isFolder(statAt(this.#options.root, path))) fs.mkdirSync(this.#placeOf(path), OWNER_ALL)
    this.#folderModes.set(path, mode)
  }

  async #write({ path, now, target }: Move, isInPlace: boolean): Promise<void> {
    const { root } = this.#options
    const journal = this.#journal
    const { content, mode, inode } = target as PathState
    this.#openFolders(path, true)
    const place = this.#placeOf(path)
    const found = statAt(root, path)
    const linkedAs = typeof found === 'object' ? inodeOf(found) : undefined
    if (isInPlace && linkedAs && this.#rewritten.get(linkedAs) === content) return
    const guard = () => this.#requireUnchanged(path)
    guard()
    if (target!.skipped) return this.#bringBackHeld(path, target!)
    // A hard link that was not there before leads to somebody else's file.
    const isForeign = linkedAs !== undefined && (linkedAs !== inode || !isInPlace)
    if (now?.type === 'file' && now.content === content && !isForeign)
      return fs.chmodSync(place, mode)
    const bytes = this.#store.blobs.read(content)
    // Windows neither replaces nor removes a read-only file, a temporary one included.
    const options = { journal, mode: mode | OWNER_WRITE }
    if (typeof place === 'string' && !isForeign) {
      const lockedMode = now?.type === 'file' && !(now.mode & OWNER_WRITE) ? now.mode : undefined
      if (lockedMode !== undefined) fs.chmodSync(place, lockedMode | OWNER_WRITE)
      await safeWrite(place, bytes, { ...options, guard }).catch((error: unknown) => {
        if (lockedMode !== undefined) fs.chmodSync(place, lockedMode)
        throw error
      })
      if (linkedAs) this.#rewritten.set(linkedAs, content)
    } else await this.#replace(path, (staged) => safeWrite(staged, bytes, options), guard)
    if (mode !== options.mode) fs.chmodSync(place, mode)
  }

  async #bringBackHeld(path: string, target: PathState): Promise<void> {
    const { held } = this.#store
    if (!held.has(target)) throw new UserError('undo:dataMissing')
    await this.#replace(
      path,
      (staged) => fs.linkSync(held.placeOf(target), staged),
      () => this.#requireUnchanged(path),
    )
    fs.chmodSync(this.#placeOf(path), target.mode)
  }

  /** Puts a file that was made under a name of our own in the path's place. */
  async #replace(
    path: string,
    make: (staged: string) => unknown,
    guard?: () => void,
  ): Promise<void> {
    const staged = join(this.#options.root, `.countersign-${randomUUID()}.tmp`)
    try {
      await make(staged)
      await whenFree(() => {
        guard?.()
        fs.renameSync(staged, this.#placeOf(path))
      })
    } finally {
      removeFile(staged)
    }
  }

  #requireUnchanged(path: string): void {
    const { root } = this.#options
    const found = statAt(root, path)
    const version = typeof found === 'object' ? versionOf(found) : undefined
    const isInPlace = isFolder(statAt(root, parentPath(path)))
    const isTaken = found === 'absent' && namesakeOf(root, path) !== undefined
    if (!isInPlace || isTaken || version !== this.#expected.get(path))
      throw new Error('It has changed.')
  }

  /** Makes sure that real folders lead to the path, and that we may write in the last. */
  #openFolders(path: string, shouldCreate: boolean): void {
    const { root } = this.#options
    for (const folder of ['', ...ancestorsOf(path)]) {
      const found = statAt(root, folder)
      if (found === 'absent' && shouldCreate) {
        if (folder) this.#openFolders(folder, false)
        fs.mkdirSync(this.#placeOf(folder))
      } else if (!isFolder(found)) throw new Error('Its folder is no longer one.')
      else if (folder === parentPath(path) && (found.mode & OWNER_ALL) !== OWNER_ALL) {
        fs.chmodSync(this.#placeOf(folder), found.mode | OWNER_ALL)
        if (!this.#folderModes.has(folder)) this.#folderModes.set(folder, found.mode & 0o7777)
      }
    }
  }

  #settleMode(folder: string): void {
    if (!isFolder(statAt(this.#options.root, folder))) return
    fs.chmodSync(this.#placeOf(folder), this.#folderModes.get(folder)!)
  }

  #placeOf(path: string): string | Buffer {
    return onDisk(this.#options.root, path)
  }
}
