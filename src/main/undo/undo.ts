import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import {
  type CaptureStatus,
  type ChangeDiff,
  type NetChanges,
  type UndoOutcome,
  type ChangeSummary,
  type Uncovered,
  UNDO_LIMITS,
  type UndoChoice,
  type UndoLimits,
  type UndoPlan,
} from '../../shared/changes.ts'
import { UserError } from '../../shared/phrase.ts'
import { unlessAborted } from '../files/abort.ts'
import { isWithin, pathFrom } from '../files/paths.ts'
import type { Folder } from '../folder/folder.ts'
import readerPath from './capture/read-ahead.worker.ts?modulePath'
import type { FolderOptions } from './capture/tracker.ts'
import { Connection } from './connection.ts'
import { databasePathOf } from './layout.ts'
import { diffSides } from './side-diff.ts'

export interface CapturedCall {
  conversationId: string
  callId: string
  /** The real paths that a file tool writes. Left out for a command. */
  paths?: string[]
  signal: AbortSignal
}

/** Unless a call comes sooner, the window gets this head start over the first copy. */
const START_DELAY_MS = 800
const UNAVAILABLE: Uncovered[] = [{ path: '.', reason: 'unavailable' }]

/** Records what calls change in a folder, and takes it back. The work is done in a worker. */
export class Undo {
  readonly #options: FolderOptions
  readonly #databasePath: string
  readonly #startTimer: NodeJS.Timeout
  readonly #listeners = new Set<(status: CaptureStatus) => void>()
  #status: CaptureStatus = { isCopying: true, files: 0 }
  #connection: Connection | undefined
  #isDisposed = false

  constructor(
    { root, dataDir }: Pick<Folder, 'root' | 'dataDir'>,
    limits: UndoLimits = UNDO_LIMITS,
  ) {
    this.#options = { root, dataDir, limits, readerPath }
    this.#databasePath = databasePathOf(dataDir)
    this.#startTimer = setTimeout(() => this.#connect(), START_DELAY_MS)
  }

  get status(): CaptureStatus {
    return this.#status
  }

  onStatus(listener: (status: CaptureStatus) => void): void {
    this.#listeners.add(listener)
  }

  /**
   * Saves what a call may change, runs it, and says what it changed. With a broken store the call
   * still runs, since it may be the one that frees the disk, and its summary says so.
   */
  async capture<T>(
    { conversationId, callId, paths, signal }: CapturedCall,
    run: () => Promise<T>,
  ): Promise<{ value: T; changes: ChangeSummary | null }> {
    signal.throwIfAborted()
    const connection = this.#connect()
    const { inside, outside } = this.#split(paths ?? [])
    const begun = connection.call('begin', conversationId, callId, paths && inside)
    const end = (written: string[]) => begun.then((id) => connection.call('end', id, written))
    try {
      await unlessAborted(begun, signal).catch(() => {})
      signal.throwIfAborted()
      const value = await run()
      const unrecorded = () => ({ id: randomUUID(), files: [], total: 0, uncovered: UNAVAILABLE })
      return { value, changes: await end(outside).catch(unrecorded) }
    } catch (error) {
      end([]).catch(() => {})
      throw error
    }
  }

  /** What a call that a crash interrupted had changed. */
  async recover(conversationId: string, callId: string): Promise<ChangeSummary | null> {
    return this.#connect().call('recover', conversationId, callId)
  }

  /** What the turn's commands changed without the watcher seeing it. */
  async endTurn(conversationId: string): Promise<ChangeSummary | null> {
    const connection = this.#connection
    return connection && !connection.isBroken ? connection.call('endTurn', conversationId) : null
  }

  /** Of these paths and all below them, what undo cannot restore. A file tool's reach is wider. */
  async beyondUndo(realPaths: string[], isByFileTool = false): Promise<Uncovered[]> {
    if (realPaths.length === 0) return this.#status.problem ? UNAVAILABLE : []
    const { inside, outside } = this.#split(realPaths)
    const holdsFolder = outside.some((path) => isWithin(path, this.#options.root))
    const uncovered = await this.#connect()
      .call('beyondUndo', holdsFolder ? [''] : inside, isByFileTool)
      .catch(() => UNAVAILABLE)
    return [...outside.map((path): Uncovered => ({ path, reason: 'outside' })), ...uncovered]
  }

  async changedFiles(ids: string[]): Promise<NetChanges> {
    return this.#connect().call('changedFiles', ids)
  }

  /** One file's net change over these records. */
  async diff(ids: string[], path: string, renamedFrom?: string): Promise<ChangeDiff> {
    return diffSides(path, await this.#connect().call('versions', ids, path, renamedFrom))
  }

  async plan(ids: string[]): Promise<UndoPlan> {
    return this.#connect().call('plan', ids)
  }

  /** What undoing these records would do to one file. */
  async plannedDiff(ids: string[], path: string): Promise<ChangeDiff> {
    return diffSides(path, await this.#connect().call('plannedVersions', ids, path))
  }

  async undo(conversationId: string, ids: string[], choice: UndoChoice = {}): Promise<UndoOutcome> {
    return this.#connect().call('undo', conversationId, ids, choice)
  }

  /** A fork keeps the original's records alive. */
  async share(fromConversationId: string, toConversationId: string): Promise<void> {
    return this.#connect().call('share', fromConversationId, toConversationId)
  }

  async forget(conversationId: string): Promise<void> {
    return this.#connect().call('forget', conversationId)
  }

  async dispose(): Promise<void> {
    this.#isDisposed = true
    this.#listeners.clear()
    clearTimeout(this.#startTimer)
    await this.#connection?.close()
  }

  /** Starts a worker if there is none, if the last one failed, or if its data has been deleted. */
  #connect(): Connection {
    if (this.#isDisposed) throw new UserError('undo:folderClosed')
    const current = this.#connection
    const isOrphaned = current?.isEstablished && !existsSync(this.#databasePath)
    if (current && !current.isBroken && !isOrphaned) return current
    void current?.abandon()
    clearTimeout(this.#startTimer)
    return (this.#connection = new Connection(this.#options, (status) => {
      this.#status = status
      for (const listener of this.#listeners) listener(status)
    }))
  }

  #split(realPaths: string[]): { inside: string[]; outside: string[] } {
    const { root } = this.#options
    const { inside = [], outside = [] } = Object.groupBy(realPaths, (path) =>
      isWithin(root, path) ? 'inside' : 'outside',
    )
    return { inside: inside.map((path) => pathFrom(root, path)), outside }
  }
}
