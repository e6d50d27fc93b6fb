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
import { phraseOf, UserError } from '../../shared/phrase.ts'
import { unlessAborted } from '../files/abort.ts'
import { isWithin, pathFrom } from '../files/paths.ts'
import { WorkerClient } from '../files/worker.ts'
import { type Changes, Subscription } from '../folder/subscription.ts'
import type { Folder } from '../folder/folder.ts'
import readerPath from './capture/read-ahead.worker.ts?modulePath'
import type { FolderOptions } from './capture/tracker.ts'
import { databasePathOf } from './layout.ts'
import { diffSides } from './side-diff.ts'
import type { Side } from './state.ts'
import { throttled } from './throttle.ts'
import type { UndoApi, UndoHost } from './undo.worker.ts'
import workerPath from './undo.worker.ts?modulePath'

export interface CapturedCall {
  conversationId: string
  callId: string
  /** The real paths that a file tool writes. Left out for a command. */
  paths?: string[]
  signal: AbortSignal
}

/** Unless a call comes sooner, the window gets this head start over the first copy. */
const START_DELAY_MS = 800
/** A command would notice the wait for a copy of this many files. */
const MANY_FILES = 2000
const UNAVAILABLE: Uncovered[] = [{ path: '.', reason: 'unavailable' }]

class FolderClosed extends UserError {
  constructor() {
    super('undo:folderClosed')
  }
}

/** Records what calls change in a folder, and takes it back. The work is done in a worker. */
export class Undo {
  readonly #folder: Folder
  readonly #options: FolderOptions
  readonly #databasePath: string
  readonly #startTimer: NodeJS.Timeout
  readonly #listeners = new Set<(status: CaptureStatus) => void>()
  #status: CaptureStatus = { isCopying: true, files: 0 }
  #nextReport = Promise.withResolvers<void>()
  #worker: WorkerClient<UndoApi> | undefined
  /** Whether the worker has opened the store, which then must be on disk. */
  #hasStore = false
  #subscription: Subscription | undefined
  #runningCommands = 0
  #isDisposed = false

  constructor(folder: Folder, limits: UndoLimits = UNDO_LIMITS) {
    const { root, dataDir } = folder
    this.#folder = folder
    this.#options = { root, dataDir, limits, readerPath, searches: folder.index.searches }
    this.#databasePath = databasePathOf(dataDir)
    this.#startTimer = setTimeout(() => this.#connect(), START_DELAY_MS)
  }

  get status(): CaptureStatus {
    return this.#status
  }

  onStatus(listener: (status: CaptureStatus) => void): void {
    this.#listeners.add(listener)
  }

  /** Starts the first copy now, since a command is likely to follow. */
  warmUp(): void {
    if (!this.#isDisposed && !this.#worker) this.#connect()
  }

  /** Whether a command would have to wait for the first copy of a large folder. */
  async isCopyingMany(): Promise<boolean> {
    if (this.#status.isCopying) this.#connect()
    while (this.#status.isCopying && this.#status.files < MANY_FILES && !this.#isDisposed) {
      await this.#nextReport.promise
    }
    return this.#status.isCopying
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
    const worker = this.#connect()
    const { inside, outside } = this.#split(paths ?? [])
    const begin = (sent?: Changes) =>
      worker.call('begin', conversationId, callId, paths && inside, sent)
    // The inventory's watches tell when a command touches a folder that undo leaves out.
    const begun = paths
      ? begin()
      : this.#folder.inventory.refresh().then(() => this.#withChanges(worker, begin))
    const end = async (written: string[]) => {
      const id = await begun
      const call = (sent?: Changes) => worker.call('end', id, written, sent)
      return paths ? call() : this.#withChanges(worker, call)
    }
    if (!paths) this.#runningCommands++
    try {
      await unlessAborted(begun, signal).catch(() => {})
      signal.throwIfAborted()
      const value = await run()
      const unrecorded = () => ({ id: randomUUID(), files: [], total: 0, uncovered: UNAVAILABLE })
      return { value, changes: await end(outside).catch(unrecorded) }
    } catch (error) {
      end([]).catch(() => {})
      throw error
    } finally {
      if (!paths) this.#runningCommands--
    }
  }

  /** What a call that a crash interrupted had changed. */
  async recover(conversationId: string, callId: string): Promise<ChangeSummary | null> {
    return this.#connect().call('recover', conversationId, callId)
  }

  /** Takes in what the person has changed without the watcher seeing it. */
  beginTurn(): void {
    this.#worker?.call('beginTurn').catch(() => {})
  }

  /** Ends the record of what changed while an agent's processes ran, and begins one if they go on. */
  async cutBackground(agentId: string, conversationId: string, goesOn: boolean) {
    return this.#connect().call('cutBackground', agentId, conversationId, goesOn)
  }

  /** That record's summary so far, if it has changed. */
  async backgroundNews(agentId: string): Promise<ChangeSummary | null> {
    return this.#connect().call('backgroundNews', agentId)
  }

  /** What any command could destroy for good, since it has no copy. */
  exposed(): Promise<Uncovered[]> {
    const worker = this.#connect()
    const call = (sent?: Changes) => worker.call('exposed', sent)
    return this.#withChanges(worker, call).catch(() => UNAVAILABLE)
  }

  /** What the turn's commands changed without the watcher seeing it. */
  async endTurn(conversationId: string): Promise<ChangeSummary | null> {
    const worker = this.#worker
    return worker && !worker.hasEnded ? worker.call('endTurn', conversationId) : null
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

  async changedFiles(ids: string[], isStamped?: boolean): Promise<NetChanges> {
    return this.#connect().call('changedFiles', ids, isStamped)
  }

  /** One file before and after these records. */
  async sides(ids: string[], path: string, renamedFrom?: string): Promise<[Side, Side]> {
    return this.#connect().call('versions', ids, path, renamedFrom)
  }

  /** One file's net change over these records. */
  async diff(ids: string[], path: string, renamedFrom?: string): Promise<ChangeDiff> {
    return diffSides(path, await this.sides(ids, path, renamedFrom))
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
    this.#nextReport.resolve()
    clearTimeout(this.#startTimer)
    await this.#worker?.call('close').catch(() => {})
    await this.#worker?.stop(new FolderClosed())
  }

  /** Sends the watcher's changes along with a call, which saves the worker a round trip. */
  async #withChanges<T>(worker: WorkerClient<UndoApi>, call: (sent?: Changes) => Promise<T>) {
    const { watcher, index } = this.#folder
    await watcher.sync()
    const send = () => call(worker === this.#worker ? this.#subscription?.take() : undefined)
    // A command waits for the first copy, and nobody for the index.
    return this.#status.isCopying ? index.restDuring(send) : send()
  }

  /** Starts a worker if there is none, if the last one failed, or if its data has been deleted. */
  #connect(): WorkerClient<UndoApi> {
    if (this.#isDisposed) throw new FolderClosed()
    const isOrphaned = this.#hasStore && !existsSync(this.#databasePath)
    if (this.#worker && !this.#worker.hasEnded && !isOrphaned) return this.#worker
    // The store survives this as it would a crash.
    void this.#worker?.stop(new FolderClosed())
    clearTimeout(this.#startTimer)
    this.#hasStore = false
    return (this.#worker = this.#startWorker())
  }

  #startWorker(): WorkerClient<UndoApi> {
    // A note that fails only leaves more in doubt after a crash.
    const note = throttled(() => void worker.call('noteChanges').catch(() => {}), 5, 50)
    const onChange = () => this.#runningCommands > 0 && note()
    const subscription = (this.#subscription = new Subscription(this.#folder.watcher, onChange))
    const host: UndoHost = {
      watch: (folders) => {
        this.#hasStore = true
        subscription.watch(folders)
      },
      unwatch: subscription.unwatch,
      changes: subscription.changes,
      report: (status) => this.#report(status),
      fail: ({ key, params }) => void worker.stop(new UserError(key, params)),
    }
    const worker = new WorkerClient<UndoApi>(workerPath, {
      workerData: this.#options,
      execArgv: ['--disable-warning=ExperimentalWarning'], // about node:sqlite
      // What a scan reads is garbage at once; a small nursery keeps it from piling up.
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
      host,
      onEnd: (reason) => {
        subscription.dispose()
        if (reason instanceof FolderClosed) return
        this.#report({ isCopying: false, files: 0, problem: phraseOf(reason) })
      },
    })
    return worker
  }

  #report(status: CaptureStatus): void {
    this.#status = status
    this.#nextReport.resolve()
    this.#nextReport = Promise.withResolvers()
    for (const listener of this.#listeners) listener(status)
  }

  #split(realPaths: string[]): { inside: string[]; outside: string[] } {
    const { root } = this.#options
    const { inside = [], outside = [] } = Object.groupBy(realPaths, (path) =>
      isWithin(root, path) ? 'inside' : 'outside',
    )
    return { inside: inside.map((path) => pathFrom(root, path)), outside }
  }
}
