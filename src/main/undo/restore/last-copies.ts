// Undo removes what a command made. If the same command consumed something that does not come back,
// as a move or a conversion does, what it made may be all that is left of it.
import { isSafe } from '../../../shared/changes.ts'
import { nameOf } from '../../../shared/files.ts'
import { isLockFileOrManifest } from '../lock-files.ts'
import { isStoredFile, MAX_DIFF_BYTES, type Step } from '../state.ts'
import type { Blobs } from '../store/blobs.ts'
import type { History, RecordedStep } from '../store/records.ts'
import { chainsOf, obstacleOf } from '../summary.ts'
import type { Move } from './move.ts'

/** Something that the folder held, and will not hold after the undo. */
interface Loss {
  path: string
  /** Its versions, of which an exact copy is known at once. */
  contents?: string[]
  /** The records in which it was taken away whole. Empty if it was merely edited. */
  takenIn: number[]
}

const stemOf = (path: string): string => nameOf(path).replace(/(?<=.)\..*/, '')

/** `data.csv` and `data.csv.gz`, or `dist` and `dist.tgz`. */
const isNamedAlike = (one: string, other: string): boolean => stemOf(one) === stemOf(other)

/** The size in the version of a file that has no copy. */
const sizeIn = (version: string): number => Number(version.split(':')[1])

/** As opposed to edited, or added to. */
function isTakenAway(blobs: Blobs, { before, after }: Step): boolean {
  if (!before || before.type === 'link') return false
  if (before.type !== after?.type) return before.type === 'file' || Boolean(before.skipped)
  if (before.type === 'folder' || before.content === after.content) return false
  if (before.skipped) return sizeIn(before.content) >= (after.skipped ? sizeIn(after.content) : 0)
  const isReadable = (hash: string) => (blobs.sizeOf(hash) ?? Infinity) <= MAX_DIFF_BYTES
  if (!isStoredFile(after) || ![before.content, after.content].every(isReadable)) return true
  const linesOf = (hash: string) => blobs.read(hash).toString('latin1').split('\n').filter(Boolean)
  const [old, kept] = [linesOf(before.content), new Set(linesOf(after.content))]
  return old.filter((line) => kept.has(line)).length * 2 < old.length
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
    (step) => step.before?.skipped && (obstacleOf(step) || !restored.has(step.path)),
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

function mayHold({ path, now, change, steps }: Move, loss: Loss): boolean {
  if (loss.contents?.includes(now!.content)) return true
  if (!change.before) return isTaken(loss) || isNamedAlike(path, loss.path)
  if (isLockFileOrManifest(path)) return false
  // It may have received, by way of another file, what an earlier call took.
  const isAfter = (record: number) =>
    steps.some((step) => isByCommand(step) && step.record >= record)
  return loss.takenIn.some(isAfter)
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
  const suspects = new Set(
    moves.filter(
      (move) =>
        isSafe(move) &&
        move.now?.type === 'file' &&
        move.now.content !== move.target?.content &&
        move.steps.some(isByCommand),
    ),
  )
  const losses = uncopiedLosses(blobs, history, new Set(byPath.keys()))
  // Of a later turn's losses, only a name tells that they have to do with this one.
  for (const { path } of uncopiedLosses(blobs, later, new Set())) losses.push({ path, takenIn: [] })
  const stays = (move: Move): void => {
    if (!isSafe(move)) suspects.delete(move)
    // What the calls themselves made is no loss, unless somebody worked on it in between.
    const isOwn = !move.change.before && chainsOf(move.steps).get(move.path)?.length === 1
    if (isOwn) return
    const loss = lossOf(blobs, move.path, move.steps)
    // A database's bytes change all over while its rows stay.
    const isAlive = move.now && (move.group || move.doubt?.reason === 'in-use')
    losses.push(isAlive ? { ...loss, takenIn: [] } : loss)
  }
  for (const move of moves) if (!isSafe(move) || move.outcome === 'partial') stays(move)
  for (const step of movedInSteps(history)) {
    const move = byPath.get(step.path)
    if (move && suspects.has(move)) {
      move.doubt = { reason: 'moved-in' }
      stays(move)
    }
    const since = stepsByPath.get(step.path)!.filter(({ record }) => record > step.record)
    if (since.length > 0) losses.push(lossOf(blobs, step.path, since))
  }
  // A file that stays is not restored either, so the list grows while it is gone through.
  for (const loss of losses) {
    for (const move of suspects) {
      if (move.path === loss.path || !mayHold(move, loss)) continue
      move.doubt = { reason: 'last-copy', path: loss.path }
      stays(move)
    }
  }
}
