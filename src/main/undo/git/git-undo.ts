import type { UndoChoice, UndoOutcome } from '../../../shared/changes.ts'
import { choiceKeyOf, isSafeInGit, type PlannedGitChange } from '../../../shared/git-changes.ts'
import { phrase, phraseOf, UserError } from '../../../shared/phrase.ts'
import { Queue } from '../../files/queue.ts'
import type { Folder } from '../../folder/folder.ts'
import { describe } from './delta.ts'
import { LastStart } from './last-start.ts'
import { GitRecorder } from './recorder.ts'
import { type GitRecord, GitRecords } from './records.ts'
import { Repositories } from './repositories.ts'
import { Reversal } from './reversal.ts'

/** Adds repositories to undo. It only reads them, until the person asks for an undo. */
export class GitUndo {
  readonly records: GitRecords
  readonly recorder: GitRecorder
  readonly #root: string
  readonly #repositories: Repositories
  readonly #undos = new Queue()

  constructor(folder: Folder) {
    this.records = new GitRecords(folder.dataDir)
    this.#root = folder.root
    this.#repositories = new Repositories(folder)
    const lastStart = new LastStart(this.records.lastStartPath)
    this.recorder = new GitRecorder(this.#repositories, this.records, lastStart)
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
    undoFiles: (planned: PlannedGitChange[]) => Promise<UndoOutcome>,
    areFilesBack: () => Promise<boolean>,
  ): Promise<UndoOutcome> {
    const carryOut = async (): Promise<UndoOutcome> => {
      const planned = await this.#plan(ids)
      const chosen = planned
        .filter(({ change }) => (only ? only.includes(choiceKeyOf(change)) : isSafeInGit(change)))
        .map(({ reversal }) => reversal)
      const described = planned.map(({ change }) => change)
      if (chosen.length === 0) return undoFiles(described)
      for (const reversal of chosen) {
        if (reversal.obstacle) throw new UserError(reversal.obstacle.key, reversal.obstacle.params)
        reversal.check()
      }
      let outcome: UndoOutcome = { changes: null, conflicts: [] }
      try {
        for (const reversal of chosen) await reversal.begin()
        outcome = await undoFiles(described)
        for (const reversal of chosen) await reversal.finish(areFilesBack)
      } catch (error) {
        outcome = { ...outcome, problem: phraseOf(error) }
      }
      const deltas = (await Promise.all(chosen.map((reversal) => reversal.result()))).flat()
      const isWhole = !outcome.problem && chosen.length === planned.length
      const reverses = isWhole ? [...this.#inEffect(ids).keys()] : undefined
      const changes = this.recorder.record(outcome.changes, deltas, {
        owners: [conversationId],
        reverses,
      })
      return { ...outcome, changes }
    }
    return this.#undos.run(() => this.recorder.apart(conversationId, carryOut))
  }

  /** The records in their order. An undo and all that it took back cancel out. */
  #inEffect(ids: string[]): Map<string, GitRecord> {
    const found = ids.flatMap((id) => {
      const record = this.records.get(id)
      return record ? [[id, record] as const] : []
    })
    // What a background process did may be logged after a later command's result.
    const records = new Map(found.sort(([, one], [, other]) => one.at - other.at))
    for (const [id, { reverses }] of [...records].reverse()) {
      if (!records.has(id) || !reverses?.every((each) => records.has(each))) continue
      for (const each of [id, ...reverses]) records.delete(each)
    }
    return records
  }

  async #plan(ids: string[]): Promise<{ reversal: Reversal; change: PlannedGitChange }[]> {
    const records = [...this.#inEffect(ids).values()]
    const all = records.flatMap(({ deltas, doubt }) => deltas.map((delta) => ({ delta, doubt })))
    const planned = []
    for (const [path, found] of Map.groupBy(all, ({ delta }) => delta.repository)) {
      // Beside what a command certainly did, the rest counts as the person's.
      const certain = found.filter(({ doubt }) => doubt === undefined || doubt === 'shared')
      const counted = certain.length > 0 ? certain : found
      const deltas = counted.map(({ delta }) => delta)
      const reversal = await Reversal.plan(this.#repositories.at(path), this.#root, deltas)
      if (!reversal.isNeeded) continue
      const reason = counted.find(({ doubt }) => doubt)?.doubt
      const doubt = reason && phrase(`git:doubt.${reason}`)
      planned.push({
        reversal,
        change: { ...describe(deltas), obstacle: reversal.obstacle, doubt },
      })
    }
    return planned
  }
}
