import { randomUUID } from 'node:crypto'
import type { ChangeSummary, UndoChoice, UndoOutcome } from '../../../shared/changes.ts'
import { choiceKeyOf, isSafeInGit, type PlannedGitChange } from '../../../shared/git-changes.ts'
import { phrase, phraseOf, UserError } from '../../../shared/phrase.ts'
import { unlessAborted } from '../../files/abort.ts'
import { Queue } from '../../files/queue.ts'
import type { Folder } from '../../folder/folder.ts'
import { type Delta, describe } from './delta.ts'
import { type GitRecord, GitRecords } from './records.ts'
import { Repositories } from './repositories.ts'
import { Reversal } from './reversal.ts'

interface Captured<T> {
  value: T
  changes: ChangeSummary | null
}

interface RunningCall {
  conversationId: string
  isShared: boolean
}

const noFiles = (): ChangeSummary => ({ id: randomUUID(), files: [], total: 0, uncovered: [] })

/** Adds repositories to undo. It only reads them, until the person asks for an undo. */
export class GitUndo {
  readonly records: GitRecords
  readonly #root: string
  readonly #repositories: Repositories
  readonly #running = new Set<RunningCall>()
  readonly #undos = new Queue()
  #warmUp: Promise<unknown> | undefined

  constructor(folder: Folder) {
    this.records = new GitRecords(folder.dataDir)
    this.#root = folder.root
    this.#repositories = new Repositories(folder)
  }

  /** Reads the repositories ahead of the command that would wait for it. */
  warmUp(): void {
    this.#warmUp = this.#repositories.survey().catch(() => {})
  }

  /** Runs a command through `captureFiles`, and adds to its summary what it did in git. */
  async capture<T>(
    { conversationId, signal }: { conversationId: string; signal: AbortSignal },
    run: () => Promise<T>,
    captureFiles: (run: () => Promise<T>) => Promise<Captured<T>>,
  ): Promise<Captured<T>> {
    const repositories = this.#repositories
    // Linking objects raises file events, which must not count as the command's.
    if (!this.#warmUp) this.warmUp()
    await unlessAborted(this.#warmUp!, signal)
    const call = this.#enter(conversationId)
    let deltas: Promise<Delta[] | null> | undefined
    try {
      const { value, changes } = await captureFiles(async () => {
        // Only now, after the first copy: what the person did while it was made is not the call's.
        const before = repositories.survey()
        await unlessAborted(before, signal).catch(() => {})
        signal.throwIfAborted()
        const result = await run()
        deltas = Promise.all([before, repositories.survey()])
          .then((surveys) => repositories.changesBetween(...surveys))
          .catch(() => null)
        return result
      })
      const record = { owners: [conversationId], isShared: call.isShared }
      return { value, changes: this.#record(changes, (await deltas) ?? null, record) }
    } finally {
      this.#running.delete(call)
    }
  }

  /** Leaves out the changes that touched no file, of which the file store knows nothing. */
  withFiles(ids: string[]): string[] {
    return ids.filter((id) => this.records.get(id)?.hasFiles !== false)
  }

  async plan(ids: string[]): Promise<PlannedGitChange[]> {
    return (await this.#undos.run(() => this.#plan(ids))).map(({ change }) => change)
  }

  /** Git goes first: if it refuses, no file has changed. */
  undo(
    conversationId: string,
    ids: string[],
    { only }: UndoChoice,
    undoFiles: () => Promise<UndoOutcome>,
    areFilesBack: () => Promise<boolean>,
  ): Promise<UndoOutcome> {
    return this.#undos.run(async () => {
      const planned = await this.#plan(ids)
      const chosen = planned
        .filter(({ change }) => (only ? only.includes(choiceKeyOf(change)) : isSafeInGit(change)))
        .map(({ reversal }) => reversal)
      if (chosen.length === 0) return undoFiles()
      for (const reversal of chosen) {
        if (reversal.obstacle) throw new UserError(reversal.obstacle.key, reversal.obstacle.params)
        reversal.check()
      }
      let outcome: UndoOutcome = { changes: null, conflicts: [] }
      try {
        for (const reversal of chosen) await reversal.begin()
        outcome = await undoFiles()
        for (const reversal of chosen) await reversal.finish(areFilesBack)
      } catch (error) {
        outcome = { ...outcome, problem: phraseOf(error) }
      }
      const deltas = (await Promise.all(chosen.map((reversal) => reversal.result()))).flat()
      const isWhole = !outcome.problem && chosen.length === planned.length
      const reverses = isWhole ? [...this.#inEffect(ids).keys()] : undefined
      const changes = this.#record(outcome.changes, deltas, { owners: [conversationId], reverses })
      return { ...outcome, changes }
    })
  }

  #enter(conversationId: string): RunningCall {
    const call = { conversationId, isShared: false }
    for (const other of this.#running) {
      if (other.conversationId !== conversationId) other.isShared = call.isShared = true
    }
    this.#running.add(call)
    return call
  }

  /** If the deltas could not be read (null) or saved, the summary says that git is not covered. */
  #record(
    files: ChangeSummary | null,
    deltas: Delta[] | null,
    about: Omit<GitRecord, 'deltas' | 'hasFiles'>,
  ): ChangeSummary | null {
    if (deltas?.length === 0) return files
    const summary = files ?? noFiles()
    const uncovered = [...summary.uncovered, { path: '.git', reason: 'unavailable' as const }]
    try {
      this.records.set(summary.id, { ...about, hasFiles: files !== null, deltas: deltas ?? [] })
    } catch {
      return { ...summary, uncovered }
    }
    if (!deltas) return { ...summary, uncovered }
    return { ...summary, git: deltas.map((delta) => describe([delta])) }
  }

  /** The records in their order. An undo and all that it took back cancel out. */
  #inEffect(ids: string[]): Map<string, GitRecord> {
    const records = new Map<string, GitRecord>()
    for (const id of ids) {
      const record = this.records.get(id)
      if (record) records.set(id, record)
    }
    for (const [id, { reverses }] of [...records].reverse()) {
      if (!records.has(id) || !reverses?.every((each) => records.has(each))) continue
      for (const each of [id, ...reverses]) records.delete(each)
    }
    return records
  }

  async #plan(ids: string[]): Promise<{ reversal: Reversal; change: PlannedGitChange }[]> {
    const records = [...this.#inEffect(ids).values()]
    const all = records.flatMap(({ deltas }) => deltas)
    const shared = new Set(records.flatMap(({ isShared, deltas }) => (isShared ? deltas : [])))
    const planned = []
    for (const [path, deltas] of Map.groupBy(all, ({ repository }) => repository)) {
      const reversal = await Reversal.plan(this.#repositories.at(path), this.#root, deltas)
      if (!reversal.isNeeded) continue
      const doubt = deltas.some((delta) => shared.has(delta)) ? phrase('git:shared') : undefined
      planned.push({
        reversal,
        change: { ...describe(deltas), obstacle: reversal.obstacle, doubt },
      })
    }
    return planned
  }
}
