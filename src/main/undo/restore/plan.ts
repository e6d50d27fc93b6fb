import {
  isConflict,
  isSafe,
  type PlannedFile,
  type UndoChoice,
  type UndoPlan,
} from '../../../shared/changes.ts'
import { ancestorsOf } from '../../../shared/files.ts'
import { UserError } from '../../../shared/phrase.ts'
import { onDisk } from '../../files/raw-names.ts'
import { versionIn } from '../../files/stamp.ts'
import type { Pacer } from '../../folder/pacer.ts'
import type { Recorder } from '../capture/recorder.ts'
import { isSame, isStoredFile, type State, type Step } from '../state.ts'
import { canBeHeld } from '../store/held-files.ts'
import type { History, RecordedStep } from '../store/records.ts'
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
import { markInUse } from './in-use.ts'
import { markLastCopies } from './last-copies.ts'
import type { Move } from './move.ts'
import { revertAsFarAsPossible } from './revert.ts'
import { namesakeOf } from './spelling.ts'

export interface PlanParts {
  root: string
  store: Store
  recorder: Recorder
}

const DOUBT: PlannedFile['during'][] = [
  'file-tool',
  'command',
  'background',
  'after-crash',
  'several-commands',
]
const HINDRANCE: PlannedFile['outcome'][] = [
  'restore',
  'merge',
  'partial',
  'conflict',
  'unsaved',
  'blocked',
]

const worstOf = <T>(order: T[], values: T[]): T => order.findLast((each) => values.includes(each))!

/** Where a call is known to have changed a path, what may be the person's edits of it is kept. */
function stepsToTakeBack(steps: RecordedStep[]): RecordedStep[] {
  const mayBeTheirs = ({ during, after }: RecordedStep) =>
    after !== null && (during === 'background' || during === 'after-crash')
  const isSure = ({ during }: RecordedStep) => during === 'file-tool' || during === 'command'
  // What was deleted comes back as it last was.
  const isDeleted = steps[0]!.before !== null && steps.at(-1)!.after === null
  return steps.some(isSure) || isDeleted ? steps.filter((step) => !mayBeTheirs(step)) : steps
}

/** Works out an undo from the records and the folder as it is now. It changes no file. */
export class Plan {
  readonly #moves = new Map<string, Move>()
  readonly #history: History
  readonly #root: string
  readonly #store: Store
  /** The paths whose earlier version was held, and is no longer. */
  readonly #lost = new Set<string>()

  private constructor(history: History, { root, store }: PlanParts) {
    this.#history = history
    this.#root = root
    this.#store = store
  }

  static async of(history: History, parts: PlanParts, pacer: Pacer): Promise<Plan> {
    const plan = new Plan(history, parts)
    const present: [RecordedStep[], Step[], State, boolean][] = []
    for (const [path, all] of Map.groupBy(history.steps, (step) => step.path)) {
      const steps = stepsToTakeBack(all)
      const chain = chainsOf(steps).get(path)
      if (!chain || obstacleOf(netOf(chain))) continue
      const now = parts.recorder.inspect(path)
      // First of all, since a file that was moved is its own earlier version.
      if (now && canBeHeld(now)) parts.store.held.hold(onDisk(parts.root, path), now)
      present.push([steps, chain, now, steps.every((step, index) => step === all[index])])
      if (pacer.isDue) await pacer.pause()
    }
    for (const each of present) {
      plan.#add(...each)
      if (pacer.isDue) await pacer.pause()
    }
    await plan.#weigh()
    return plan
  }

  moveOf(path: string): Move | undefined {
    return this.#moves.get(path)
  }

  describe(): UndoPlan {
    const net = netStepsOf(this.#history.steps).map((step) =>
      this.#lost.has(step.path) ? { ...step, before: { ...step.before!, isHeld: false } } : step,
    )
    return { files: this.#files(), uncovered: uncoveredIn(net, this.#history.touched) }
  }

  /** The moves to make, and the files in conflict or in doubt, which stay as they are. */
  choose({ only, overwrite = [] }: UndoChoice): { moves: Move[]; conflicts: string[] } {
    const [wanted, forced] = [only && new Set(only), new Set(overwrite)]
    const files = this.#files()
    const isWanted = ({ path, renamedFrom = path }: PlannedFile) =>
      !wanted || wanted.has(path) || wanted.has(renamedFrom)
    const mayGo = (file: PlannedFile) =>
      isWanted(file) && file.outcome !== 'blocked' && (isSafe(file) || forced.has(file.path))
    const broken = new Set(files.filter((file) => !mayGo(file)).map(({ group }) => group))
    const goes = (file: PlannedFile) => mayGo(file) && !(file.group && broken.has(file.group))
    const chosen = files.filter(goes)
    const paths = new Set(chosen.flatMap(({ path, renamedFrom = path }) => [path, renamedFrom]))
    const implied = impliedFolders(this.#changes())
    for (const folder of [...paths].flatMap(ancestorsOf)) {
      if (implied.has(folder) && !isConflict(this.#moves.get(folder)!)) paths.add(folder)
    }
    return {
      moves: Array.from(paths, (path) => this.#moves.get(path)!),
      conflicts: files.filter((file) => isWanted(file) && !goes(file)).map(({ path }) => path),
    }
  }

  #changes(): Step[] {
    return Array.from(this.#moves.values(), ({ change }) => change)
  }

  #files(): PlannedFile[] {
    return describe(this.#changes()).map((file) => {
      const moves = [file.path, file.renamedFrom ?? file.path].map((path) => this.#moves.get(path)!)
      const outcomes = moves.map(({ outcome }) => outcome)
      const during = moves.map((move) => move.during)
      return {
        ...file,
        outcome: worstOf(HINDRANCE, outcomes),
        during: worstOf(DOUBT, during),
        doubt: moves[0]!.doubt ?? moves[1]!.doubt,
        group: moves[0]!.group ?? moves[1]!.group,
      }
    })
  }

  /** Unless `isFromStart`, a step before or between these is left as it is. */
  #add(steps: RecordedStep[], recorded: Step[], now: State, isFromStart: boolean): void {
    const { blobs, held, entries } = this.#store
    const change = netOf(recorded)
    const { path } = change
    // A version that had no room for a copy may have got one since.
    const version = versionIn(entries.get(path)?.stamp ?? '')
    const renewed = (state: State): State =>
      state?.skipped && now && state.content === version ? { ...now, mode: state.mode } : state
    const chain = recorded.map(({ before, after }) => ({
      path,
      before: renewed(before),
      after: renewed(after),
    }))
    const first = chain[0]!.before
    const isKept = (state: State) => !state?.skipped || held.has(state)
    const reverted = revertAsFarAsPossible(blobs, chain, now)
    const isConflicting =
      !reverted.isWhole &&
      (isSame(reverted.state, now) || !reverted.state || !isKept(reverted.state))
    const target = isConflicting ? first : reverted.state
    if (isSame(now, target)) return
    if (!isKept(target)) return void this.#lost.add(path)
    if (target && isStoredFile(target) && blobs.sizeOf(target.content) === undefined) {
      throw new UserError('undo:dataMissing')
    }
    let outcome: Move['outcome'] = isSame(target, first) ? 'restore' : 'merge'
    if (!reverted.isWhole || !isFromStart) outcome = isConflicting ? 'conflict' : 'partial'
    if (!isKept(now)) outcome = 'unsaved'
    const during = worstOf(
      DOUBT,
      steps.map((step) => step.during),
    )
    const doubt = doubtAbout(during, now)
    this.#moves.set(path, { path, change, steps, now, target, outcome, during, doubt })
  }

  /** Decides by what belongs together which moves could leave the person with less. */
  async #weigh(): Promise<void> {
    const { blobs, records } = this.#store
    const moves = [...this.#moves.values()]
    for (const move of moves) this.#checkSpelling(move)
    await markInUse(this.#root, moves)
    const last = this.#history.steps.at(-1)?.record
    const later = records.uncopiedAfter(last ?? Number.MAX_SAFE_INTEGER)
    // A file that stays may stand in the way of another, which then stays too.
    let going: number
    do {
      going = moves.filter(isSafe).length
      for (const move of moves) if (isSafe(move) && this.#isBlocked(move)) move.outcome = 'conflict'
      this.#keepPairsTogether()
      markLastCopies(blobs, moves, this.#history, later)
    } while (moves.filter(isSafe).length < going)
  }

  /** Both ends of a rename, and all of a group, stay if one does. */
  #keepPairsTogether(): void {
    const files = this.#files().filter((file) => !isSafe(file))
    const groups = new Map(files.map(({ group, path }) => [group, path]))
    const keep = (move: Move, path: string | undefined): void => {
      if (path && isSafe(move)) move.doubt = { reason: 'together', path }
    }
    for (const { path, renamedFrom = path } of files) {
      keep(this.#moves.get(path)!, renamedFrom)
      keep(this.#moves.get(renamedFrom)!, path)
    }
    for (const move of this.#moves.values()) if (move.group) keep(move, groups.get(move.group))
  }

  #checkSpelling(move: Move): void {
    const namesake = move.target && !move.now && namesakeOf(this.#root, move.path)
    const leaving = namesake && this.#moves.get(namesake)
    if (!namesake || (leaving && !leaving.target && !isConflict(leaving))) return
    move.outcome = 'blocked'
    move.doubt = { reason: 'namesake', path: namesake }
  }

  /**
   * Whether something that stays, such as a link, stands where the path needs a folder, or a folder
   * with something that stays stands where it needs a file.
   */
  #isBlocked({ path, now, target }: Move): boolean {
    const { entries } = this.#store
    const finalStateOf = (other: string): State | undefined => {
      const move = this.#moves.get(other)
      return move && isSafe(move) ? move.target : entries.get(other)?.state
    }
    if (!target) return false
    const needsRoom = now?.type === 'folder' && target.type !== 'folder'
    if (needsRoom && entries.below(path).some(([below]) => finalStateOf(below))) return true
    return ancestorsOf(path).some((folder) => (finalStateOf(folder)?.type ?? 'folder') !== 'folder')
  }
}

/** Bringing back what vanished while a process ran takes nothing from anybody. */
function doubtAbout(during: Move['during'], now: State): Move['doubt'] {
  const isSure = during === 'file-tool' || during === 'command' || (during === 'background' && !now)
  return isSure ? undefined : { reason: during }
}
