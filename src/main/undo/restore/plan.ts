import {
  isConflict,
  type PlannedFile,
  type UndoChoice,
  type UndoPlan,
} from '../../../shared/changes.ts'
import { ancestorsOf } from '../../../shared/files.ts'
import { UserError } from '../../../shared/phrase.ts'
import type { Recorder } from '../capture/recorder.ts'
import type { Pacer } from '../../folder/pacer.ts'
import { isSame, isStoredFile, type State, type Step } from '../state.ts'
import type { History } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import {
  chainsOf,
  describe,
  impliedFolders,
  netOf,
  netStepsOf,
  obstacleOf,
  uncoveredIn,
} from '../summary.ts'
import { revert } from './revert.ts'

/** What undo would do to one path: take it from `now` to `target`. */
export interface Move extends Pick<PlannedFile, 'path' | 'outcome' | 'during'> {
  /** The agent's net change. */
  change: Step
  now: State
  target: State
}

const DOUBT: PlannedFile['during'][] = ['file-tool', 'command', 'several-commands']
const HINDRANCE: PlannedFile['outcome'][] = ['restore', 'merge', 'conflict', 'unsaved']

const worstOf = <T>(order: T[], values: T[]): T => order.findLast((each) => values.includes(each))!

/** Works out an undo from the records and the folder as it is now. It changes no file. */
export class Plan {
  readonly #moves = new Map<string, Move>()
  readonly #history: History
  readonly #store: Store

  private constructor(history: History, store: Store) {
    this.#history = history
    this.#store = store
  }

  static async of(history: History, store: Store, recorder: Recorder, pacer: Pacer): Promise<Plan> {
    const plan = new Plan(history, store)
    const stepsByPath = Map.groupBy(history.steps, ({ path }) => path)
    for (const [path, chain] of chainsOf(history.steps)) {
      if (obstacleOf(netOf(chain))) continue
      const doubts = stepsByPath.get(path)!.map(({ during }) => during)
      plan.#add(chain, recorder.inspect(path), worstOf(DOUBT, doubts))
      if (pacer.isDue) await pacer.pause()
    }
    for (const move of plan.#moves.values()) if (plan.#isBlocked(move)) move.outcome = 'conflict'
    return plan
  }

  moveOf(path: string): Move | undefined {
    return this.#moves.get(path)
  }

  describe(): UndoPlan {
    const net = netStepsOf(this.#history.steps)
    return { files: this.#files(), uncovered: uncoveredIn(net, this.#history.touched) }
  }

  /** The moves to make, and the conflicts that stay as they are. */
  choose({ only, overwrite = [] }: UndoChoice): { moves: Move[]; conflicts: string[] } {
    const [wanted, forced] = [only && new Set(only), new Set(overwrite)]
    const files = this.#files()
    const isKept = (file: PlannedFile) => isConflict(file) && !forced.has(file.path)
    const isWanted = ({ path, renamedFrom = path }: PlannedFile) =>
      !wanted || wanted.has(path) || wanted.has(renamedFrom)
    const chosen = files.filter((file) => isWanted(file) && !isKept(file))
    const paths = new Set(chosen.flatMap(({ path, renamedFrom = path }) => [path, renamedFrom]))
    const implied = impliedFolders(this.#changes())
    for (const folder of [...paths].flatMap(ancestorsOf)) {
      if (implied.has(folder) && !isConflict(this.#moves.get(folder)!)) paths.add(folder)
    }
    return {
      moves: Array.from(paths, (path) => this.#moves.get(path)!),
      conflicts: files.filter((file) => isWanted(file) && isKept(file)).map(({ path }) => path),
    }
  }

  #changes(): Step[] {
    return Array.from(this.#moves.values(), ({ change }) => change)
  }

  #files(): PlannedFile[] {
    return describe(this.#changes()).map((file) => {
      const moves = [file.path, file.renamedFrom ?? file.path].map((path) => this.#moves.get(path)!)
      const outcomes = moves.map(({ outcome }) => outcome)
      const doubts = moves.map(({ during }) => during)
      return { ...file, outcome: worstOf(HINDRANCE, outcomes), during: worstOf(DOUBT, doubts) }
    })
  }

  #add(chain: Step[], now: State, during: Move['during']): void {
    const { blobs } = this.#store
    const change = netOf(chain)
    const reverted = now?.skipped ? undefined : revert(blobs, chain, now)
    const target = reverted === undefined ? change.before : reverted
    if (isSame(now, target)) return
    if (isStoredFile(target) && blobs.sizeOf(target.content) === undefined) {
      throw new UserError('undo:dataMissing')
    }
    let outcome: Move['outcome'] = isSame(target, change.before) ? 'restore' : 'merge'
    if (reverted === undefined) outcome = now?.skipped ? 'unsaved' : 'conflict'
    this.#moves.set(change.path, { path: change.path, change, now, target, outcome, during })
  }

  /** Whether something that stays, such as a link, stands where the path needs a folder. */
  #isBlocked({ path, target }: Move): boolean {
    const finalStateOf = (folder: string): State | undefined => {
      const move = this.#moves.get(folder)
      return move && !isConflict(move) ? move.target : this.#store.entries.get(folder)?.state
    }
    const isInTheWay = (folder: string) => (finalStateOf(folder)?.type ?? 'folder') !== 'folder'
    return target !== null && ancestorsOf(path).some(isInTheWay)
  }
}
