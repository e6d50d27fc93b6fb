// Undo removes what a command made. If the same command consumed something that does not come back,
// as a move or a conversion does, what it made may be all that is left of it.
import { isSafe } from '../../../shared/changes.ts'
import { nameOf } from '../../../shared/files.ts'
import { isLockFileOrManifest } from '../lock-files.ts'
import { isStoredFile, MAX_DIFF_BYTES, type State, type Step } from '../state.ts'
import type { Blobs } from '../store/blobs.ts'
import type { History, RecordedStep } from '../store/records.ts'
import { isScratch } from '../capture/touched.ts'
import { chainsOf, EMPTY_FILE, obstacleOf } from '../summary.ts'
import type { Move } from './move.ts'

/** Something that the folder held, and will not hold after the undo. */
interface Loss {
  path: string
  /** Its versions, of which an exact copy is known at once. */
  contents?: string[]
  /** The records in which it was taken away whole. Empty if it was merely edited. */
  takenIn: number[]
  /** Whether the calls left a file at its path. */
  isThere?: boolean
}

/** The same for `data.csv` and `data.csv.gz`, or `dist` and `dist.tgz`. */
const stemOf = (path: string): string => nameOf(path).replace(/(?<=.)\..*/, '')

/** The size in the version of a file that has no copy. */
const sizeIn = (version: string): number => Number(version.split(':')[1])

/** Undefined unless it is a stored file that is small enough to compare. */
function linesOf(blobs: Blobs, state: State): string[] | undefined {
  if (!isStoredFile(state) || (blobs.sizeOf(state.content) ?? Infinity) > MAX_DIFF_BYTES) return
  return blobs.read(state.content).toString('latin1').split('\n').filter(Boolean)
}

function sharedCount(lines: string[], others: string[]): number {
  const known = new Set(others)
  return lines.filter((line) => known.has(line)).length
}

/** As opposed to edited, or added to. */
function isTakenAway(blobs: Blobs, { before, after }: Step): boolean {
  if (!before || before.type === 'link') return false
  if (before.type !== after?.type) return before.type === 'file' || Boolean(before.skipped)
  if (before.type === 'folder' || before.content === after.content) return false
  if (before.skipped) return sizeIn(before.content) >= (after.skipped ? sizeIn(after.content) : 0)
  const [old, kept] = [linesOf(blobs, before), linesOf(blobs, after)]
  return !old || !kept || sharedCount(old, kept) * 2 < old.length
}

/** As opposed to an edit, which takes lines out and leaves the file mostly as it was. */
function isFilled(blobs: Blobs, { before, after }: Step): boolean {
  const [old, now] = [linesOf(blobs, before), linesOf(blobs, after)]
  if (!old || !now) return true
  const isOnlyAddedTo = sharedCount(old, now) === old.length
  return isOnlyAddedTo || sharedCount(now, old) * 2 <= now.length
}

const isByCommand = ({ during }: RecordedStep): boolean => during !== 'file-tool'

function lossOf(blobs: Blobs, path: string, steps: RecordedStep[]): Loss {
  const isLikelyTheirs = ({ during, after }: RecordedStep) =>
    after !== null && (during === 'background' || after.isUnseen)
  const taking = steps.filter(
    (step) => isByCommand(step) && !isLikelyTheirs(step) && isTakenAway(blobs, step),
  )
  const contents = steps.flatMap(({ before }) => (before?.type === 'file' ? before.content : []))
  return { path, contents, takenIn: taking.map(({ record }) => record) }
}

/** What commands took from where undo keeps no copy. */
function uncopiedLosses(blobs: Blobs, { steps, touched }: History, restored: Set<string>): Loss[] {
  const uncopied = steps.filter(
    (step) =>
      step.before?.skipped &&
      !isScratch({ path: step.path, reason: step.before.skipped }) &&
      (obstacleOf(step) || !restored.has(step.path)),
  )
  return [
    ...uncopied.map((step) => lossOf(blobs, step.path, [step])).filter(isTaken),
    ...touched.flatMap(({ vanished = [], isRemoved, record }) =>
      vanished.map((path) => ({ path, takenIn: isRemoved ? [record] : [] })),
    ),
  ]
}

const isTaken = ({ takenIn }: Loss): boolean => takenIn.length > 0

/** The steps that brought a file from a place that the record does not cover. */
function movedInSteps({ steps }: History): RecordedStep[] {
  const departed = new Set(steps.map(({ record, before }) => `${record} ${before?.fileNumber}`))
  return steps.filter(
    ({ record, after }) =>
      after?.movedIn && !after.links && !departed.has(`${record} ${after.movedIn}`),
  )
}

const takesContent = ({ now, target }: Move): boolean =>
  now?.type === 'file' && now.content !== target?.content && now.content !== EMPTY_FILE

/** The moves that would take away content that a command wrote, indexed by what makes them suspect. */
class Suspects {
  readonly #blobs: Blobs
  readonly #all: Move[]
  readonly #byContent: Map<string, Move[]>
  readonly #createdByStem: Map<string, Move[]>
  #firstTakenIn = Infinity

  constructor(blobs: Blobs, moves: Move[]) {
    this.#blobs = blobs
    this.#all = moves.filter((move) => takesContent(move) && move.steps.some(isByCommand))
    const created = this.#all.filter(({ change }) => !change.before)
    this.#byContent = Map.groupBy(this.#all, ({ now }) => now!.content)
    this.#createdByStem = Map.groupBy(created, ({ path }) => stemOf(path))
  }

  /** Those that may hold it. Some that were given for an earlier loss are left out. */
  of({ path, contents = [], takenIn, isThere }: Loss): Move[] {
    const copies = contents.flatMap((content) => this.#byContent.get(content) ?? [])
    // Beside a file that is still there, `a.ts.bak` may be its past, but `a.test.ts` is not.
    const namesakes = (this.#createdByStem.get(stemOf(path)) ?? []).filter(
      (move) => !isThere || nameOf(move.path).startsWith(nameOf(path)),
    )
    const first = Math.min(...takenIn)
    if (first >= this.#firstTakenIn) return [...copies, ...namesakes]
    this.#firstTakenIn = first
    // A file that was there may have received it in that call, or later by way of another file.
    const mayHaveReceived = (move: Move) =>
      !move.change.before ||
      (!isLockFileOrManifest(move.path) &&
        move.steps.some(
          (step) => isByCommand(step) && step.record >= first && isFilled(this.#blobs, step),
        ))
    return [...copies, ...namesakes, ...this.#all.filter(mayHaveReceived)]
  }
}

/** `later` is what the calls after these did to files without a copy. */
export function markLastCopies(
  blobs: Blobs,
  moves: Move[],
  history: History,
  later: History,
): void {
  const stepsByPath = Map.groupBy(history.steps, ({ path }) => path)
  const byPath = new Map(moves.map((move) => [move.path, move]))
  const losses = uncopiedLosses(blobs, history, new Set(byPath.keys()))
  // Of a later turn's losses, only a name tells that they have to do with this one.
  for (const { path } of uncopiedLosses(blobs, later, new Set())) losses.push({ path, takenIn: [] })
  const stays = (move: Move): void => {
    // What the calls themselves made is no loss, unless somebody worked on it in between.
    const isOwn = !move.change.before && chainsOf(move.steps).get(move.path)?.length === 1
    if (isOwn) return
    const loss = { ...lossOf(blobs, move.path, move.steps), isThere: Boolean(move.change.after) }
    // A database's bytes change all over while its rows stay.
    const isAlive = move.now && (move.group || move.doubt?.reason === 'in-use')
    losses.push(isAlive ? { ...loss, takenIn: [] } : loss)
  }
  for (const move of moves) if (!isSafe(move) || move.outcome === 'partial') stays(move)
  for (const step of movedInSteps(history)) {
    const move = byPath.get(step.path)
    if (move && isSafe(move) && takesContent(move)) {
      move.doubt = { reason: 'moved-in' }
      stays(move)
    }
    const since = stepsByPath.get(step.path)!.filter(({ record }) => record > step.record)
    if (since.length > 0) losses.push(lossOf(blobs, step.path, since))
  }
  // A file that stays is not restored either, so the list grows while it is gone through.
  const suspects = new Suspects(blobs, moves)
  for (const loss of losses) {
    for (const move of suspects.of(loss)) {
      if (move.path === loss.path || !isSafe(move)) continue
      move.doubt = { reason: 'last-copy', path: loss.path }
      stays(move)
    }
  }
}
