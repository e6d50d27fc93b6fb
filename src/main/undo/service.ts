import type {
  CaptureStatus,
  NetChanges,
  UndoOutcome,
  ChangeSummary,
  Uncovered,
  UndoChoice,
  UndoPlan,
} from '../../shared/changes.ts'
import { ancestorsOf } from '../../shared/files.ts'
import { codeOf, phraseOf, UserError } from '../../shared/phrase.ts'
import { statAt } from '../folder/disk.ts'
import type { Changes } from '../folder/subscription.ts'
import { withBuiltLast } from './capture/build-folders.ts'
import type { WatchSource } from './capture/folder-watches.ts'
import { Recorder } from './capture/recorder.ts'
import { type FolderOptions, Tracker } from './capture/tracker.ts'
import { Queue } from '../files/queue.ts'
import { isSame, MAX_DIFF_BYTES, type Side, type State, type Step } from './state.ts'
import { Store } from './store/store.ts'
import {
  chainsOf,
  describe,
  FILES_IN_SUMMARY,
  MAX_UNCOVERED,
  netOf,
  summarise,
  withStamps,
} from './summary.ts'
import { Plan } from './restore/plan.ts'
import { Restorer } from './restore/restorer.ts'
import { revertAsFarAsPossible } from './restore/revert.ts'
import { isLockFile } from './lock-files.ts'
import { Quota } from './store/quota.ts'

/** As opposed to somebody's file being in the way. */
const isFault = (error: unknown): boolean =>
  error instanceof UserError || !['ENOTEMPTY', 'EEXIST', undefined].includes(codeOf(error))

/** What the worker does for one folder. Paths are relative to it. */
export class UndoService {
  readonly #options: FolderOptions
  readonly #store: Store
  readonly #tracker: Tracker
  readonly #recorder: Recorder
  readonly #quota: Quota
  /** An undo holds merged content that nothing refers to yet, so collecting waits its turn. */
  readonly #undos = new Queue()
  /** The open records that are commands'. What a file tool writes is never build output. */
  readonly #commands = new Set<string>()

  constructor(options: FolderOptions, source: WatchSource) {
    this.#options = options
    this.#store = new Store(options.dataDir)
    this.#tracker = new Tracker(options, this.#store, source)
    this.#recorder = new Recorder(options.root, this.#store, this.#tracker)
    this.#quota = new Quota(options.root, this.#store, options.limits.quotaBytes)
  }

  start(onProgress: (status: CaptureStatus) => void): Promise<void> {
    return this.#recorder.start(onProgress)
  }

  commit(): void {
    this.#store.database.commit()
  }

  /**
   * Without `paths` it is a command. Resolves once what it may change is safe. Here and below,
   * `sent` are the watcher's changes up to now, which the worker would otherwise have to ask for.
   */
  async begin(conversationId: string, callId: string, paths?: string[], sent?: Changes) {
    const uncovered = (paths ?? []).flatMap((path) => this.#forbidden(path))
    const allowed = paths?.filter((path) => !uncovered.some((each) => each.path === path))
    const record = await (allowed
      ? this.#recorder.beginWrite(conversationId, callId, allowed)
      : this.#recorder.beginCommand(conversationId, callId, sent))
    for (const { path, reason } of uncovered) record.touched.set(path, { path, reason })
    if (!paths) this.#commands.add(record.id)
    return record.id
  }

  /** `outside` are the paths beyond the folder that the call wrote. */
  async end(id: string, outside: string[], sent?: Changes): Promise<ChangeSummary | null> {
    const ended = await this.#recorder.end(id, outside, sent)
    const changes = this.#commands.delete(id) ? await this.#withBuiltLast(ended) : ended
    await this.#tidy(this.#recorder.oldestInUse)
    return changes
  }

  /** Notes what the commands under way have changed so far, in case the app dies. */
  noteChanges(): Promise<void> {
    return this.#recorder.noteChanges()
  }

  beginTurn(): void {
    this.#recorder.beginTurn()
  }

  /** Ends the record of what changed while an agent's processes ran, and begins one if they go on. */
  cutBackground(agentId: string, conversationId: string, goesOn: boolean) {
    return this.#recorder.cutBackground(agentId, conversationId, goesOn)
  }

  async backgroundNews(agentId: string): Promise<ChangeSummary | null> {
    const news = await this.#withBuiltLast(await this.#recorder.backgroundNews(agentId))
    await this.#tidy(this.#recorder.oldestInUse)
    return news
  }

  /** What any command could delete for good. */
  async exposed(sent?: Changes): Promise<Uncovered[]> {
    return (await this.#recorder.exposed(sent)).slice(0, MAX_UNCOVERED)
  }

  async endTurn(conversationId: string): Promise<ChangeSummary | null> {
    const { oldestInUse } = this.#recorder
    const swept = await this.#recorder.endTurn(conversationId)
    await this.#tidy(oldestInUse)
    await this.#undos.run(() => this.#recorder.releaseIfIdle())
    this.#store.database.flush()
    return swept
  }

  async recover(conversationId: string, callId: string): Promise<ChangeSummary | null> {
    const { records } = this.#store
    await this.#recorder.refresh()
    const id = records.idOfCall(conversationId, callId)
    return id ? summarise(id, records.history([id])) : null
  }

  /** What of these paths, and of all below them, is not kept. */
  async beyondUndo(paths: string[], isByFileTool: boolean): Promise<Uncovered[]> {
    const beyond = (path: string): Uncovered[] => {
      const forbidden = this.#forbidden(path)
      if (forbidden.length > 0) return forbidden
      const found = statAt(this.#options.root, path)
      if (typeof found === 'string') return []
      if (found.size > this.#options.limits.fileBytes) return [{ path, reason: 'too-large' }]
      return isByFileTool ? [] : this.#skippedAround(path)
    }
    if (!isByFileTool) await this.#recorder.refresh()
    return paths.flatMap(beyond).slice(0, MAX_UNCOVERED)
  }

  /** The net change of these records. Those that are no longer kept are left out. */
  async changedFiles(ids: string[], isStamped = false): Promise<NetChanges> {
    const kept = ids.filter((id) => this.#store.records.has(id))
    const steps = this.#netSteps(kept)
    const files = isStamped ? withStamps(describe(steps), steps) : describe(steps)
    const isComplete = kept.length === ids.length
    return { files: await withBuiltLast(this.#options.root, files), isComplete }
  }

  async #withBuiltLast(changes: ChangeSummary | null): Promise<ChangeSummary | null> {
    if (!changes) return null
    const { id, files, total } = changes
    const all = total > files.length ? describe(this.#netSteps([id])) : files
    const ordered = await withBuiltLast(this.#options.root, all)
    return { ...changes, files: ordered.slice(0, FILES_IN_SUMMARY) }
  }

  /** Both sides of one file's net change. */
  versions(ids: string[], path: string, renamedFrom = path): [Side, Side] {
    const kept = ids.filter((id) => this.#store.records.has(id))
    const steps = this.#netSteps(kept.length > 0 ? kept : ids, [path, renamedFrom])
    const stepOf = (wanted: string) => steps.find((step) => step.path === wanted)
    return [this.#sideOf(stepOf(renamedFrom)?.before), this.#sideOf(stepOf(path)?.after)]
  }

  plan(ids: string[]): Promise<UndoPlan> {
    return this.#withPlan(ids, (plan) => plan.describe())
  }

  /** One file as it is now, and as the undo would leave it. */
  plannedVersions(ids: string[], path: string): Promise<[Side, Side]> {
    const sidesIn = (plan: Plan): [Side, Side] => {
      const move = plan.moveOf(path)
      return [this.#sideOf(move?.now), this.#sideOf(move?.target)]
    }
    return this.#withPlan(ids, sidesIn, [path])
  }

  /** The undo is a record like any other, so it can be undone, and a crash in it loses nothing. */
  undo(conversationId: string, ids: string[], choice: UndoChoice): Promise<UndoOutcome> {
    return this.#withPlan(ids, async (plan) => {
      const { moves, conflicts } = plan.choose(choice)
      this.#recorder.sealBackground(ids)
      const paths = moves.map(({ path }) => path)
      const record = this.#recorder.claim(conversationId, '', paths)
      this.#store.database.flush()
      const failures = await new Restorer(this.#options, this.#store).apply(moves)
      const summary = await this.#recorder.end(record.id, [])
      const lockFiles = paths.filter((path) => isLockFile(path) && !failures.has(path))
      const changes = summary && lockFiles.length > 0 ? { ...summary, lockFiles } : summary
      const fault = failures.values().find(isFault)
      const problem = fault === undefined ? undefined : phraseOf(fault)
      return { changes, conflicts: [...conflicts, ...failures.keys()], problem }
    })
  }

  share(fromConversationId: string, toConversationId: string): void {
    this.#store.records.share(fromConversationId, toConversationId)
  }

  forget(conversationId: string): Promise<void> {
    return this.#undos.run(() => this.#store.forget(conversationId))
  }

  /** Breaks off a scan, but lets an undo finish. */
  async close(): Promise<void> {
    this.#tracker.dispose()
    await this.#undos.run(() => this.#recorder.dispose())
    await this.#undos.run(() => this.#store.database.close())
  }

  /** A plan holds the files that have no copy, until `use` is over. */
  #withPlan<T>(ids: string[], use: (plan: Plan) => T | Promise<T>, paths?: string[]): Promise<T> {
    return this.#undos.run(async () => {
      if (this.#recorder.hasBackground) await this.#recorder.refresh()
      else await this.#tracker.watches.sync()
      const history = this.#store.records.history(ids, paths)
      const parts = { root: this.#options.root, store: this.#store, recorder: this.#recorder }
      return this.#recorder.holding(async () =>
        use(await Plan.of(history, parts, this.#tracker.pacer())),
      )
    })
  }

  async #tidy(keepFrom: number): Promise<void> {
    if (this.#quota.isDue) await this.#undos.run(() => this.#quota.tidy(keepFrom))
  }

  /** What others did between the steps is no part of the net change, where it can be told apart. */
  #netSteps(ids: string[], paths?: string[]): Step[] {
    const { steps } = this.#store.records.history(ids, paths)
    return Array.from(chainsOf(steps).values(), (chain) => {
      const net = netOf(chain)
      if (chain.length === 1) return net
      const { state, isWhole } = revertAsFarAsPossible(this.#store.blobs, chain, net.after)
      return isWhole ? { ...net, before: state } : net
    }).filter(({ before, after }) => !isSame(before, after))
  }

  #sideOf(state: State | undefined): Side {
    if (!state) return null
    const { type, mode, content, skipped } = state
    if (type === 'link') return { type, mode, bytes: Buffer.from(`${content}\n`) }
    const { blobs } = this.#store
    const isShown = type === 'file' && !skipped && (blobs.sizeOf(content) ?? 0) <= MAX_DIFF_BYTES
    return { type, mode, bytes: isShown ? blobs.read(content) : null }
  }

  #forbidden(path: string): Uncovered[] {
    const reason = path ? this.#tracker.coverage.forbidsAlong(path) : undefined
    return reason ? [{ path, reason }] : []
  }

  #skippedAround(path: string): Uncovered[] {
    const { entries } = this.#store
    const along = [...ancestorsOf(path), path].map((part) => entries.get(part)?.state.skipped)
    const reason = along.find(Boolean)
    if (reason) return [{ path, reason }]
    return entries
      .skippedBelow(path, MAX_UNCOVERED)
      .map(([below, { state }]) => ({ path: below, reason: state.skipped! }))
  }
}
