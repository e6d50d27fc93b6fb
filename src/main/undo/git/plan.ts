// Works out how one repository goes back, or why it cannot. It changes nothing.
import { type Checkout, shortHash } from '../../../shared/git-changes.ts'
import { type Phrase, phrase } from '../../../shared/phrase.ts'
import type { Git } from '../../folder/git.ts'
import { type Delta, isSameCheckout } from './delta.ts'
import { gitLines, reachedOnlyBy } from './lines.ts'
import { commitsOf, isSameOperation, type OperationFiles } from './operation.ts'
import { BRANCHES, hashOfStash, tipsOf } from './refs.ts'
import type { Snapshot } from './repository.ts'
import { blobsOf, entriesOf } from './staging.ts'
import { type Step, takeBack } from './steps.ts'

/** From the repository as it is now to what it should be. What is left out stays. */
export interface Moves {
  refs: Step[]
  index: Step[]
  checkout?: Checkout
  operation?: OperationFiles
  stash?: string[]
}

export const hasMoves = ({ refs, index, checkout, operation, stash }: Moves): boolean =>
  refs.length + index.length > 0 || Boolean(checkout ?? operation ?? stash)

const nameOf = (ref: string): string => ref.replace(/^refs\/\w+\//, '')

/** Entries that were made since stay, and those that come back take their old places. */
function stashBefore(deltas: Delta[], now: string[]): string[] {
  let entries = now
  for (const [before, after] of deltas.flatMap(({ stash }) => (stash ? [stash] : [])).reverse()) {
    entries = entries.filter((entry) => before.includes(entry) || !after.includes(entry))
    for (const [place, entry] of before.entries()) {
      if (!after.includes(entry) && !entries.includes(entry)) entries.splice(place, 0, entry)
    }
  }
  return entries
}

function movedOn(left: Checkout, found: Checkout): Phrase {
  if (left.branch === found.branch) {
    return phrase('git:obstacle.committed', { name: found.branch ?? 'HEAD' })
  }
  return phrase('git:obstacle.switched', { name: found.branch ?? shortHash(found.hash ?? '') })
}

/** Whether anybody else has committed, switched or begun a merge, between the deltas or since. */
function workObstacle(deltas: Delta[], now: Snapshot): Phrase | undefined {
  const works = deltas.flatMap(({ work }) => work ?? [])
  const [first, last] = [works[0], works.at(-1)]
  if (!first || !last) return undefined
  const [start, end] = [first.checkout[0], last.checkout[1]]
  // As an undo that was cut short leaves it: the branch is back, and HEAD still on it.
  const step = deltas.flatMap(({ refs }) => refs).find(({ key }) => key === BRANCHES + end.branch)
  const halfway = step ? { branch: end.branch, hash: step.before ?? undefined } : start
  if (![start, halfway].some((checkout) => isSameCheckout(checkout, now.checkout))) {
    for (const [index, { checkout }] of works.entries()) {
      const found = works[index + 1]?.checkout[0] ?? now.checkout
      if (!isSameCheckout(checkout[1], found)) return movedOn(checkout[1], found)
    }
  }
  const known = [first.operation[0], last.operation[1]]
  const isKnown = known.some((operation) => isSameOperation(operation, now.operation))
  return isKnown ? undefined : phrase('git:obstacle.operation')
}

async function pushedObstacle(git: Git, deltas: Delta[], now: Snapshot) {
  const made = deltas.flatMap(({ commits }) => commits).map(({ hash }) => hash)
  if (made.length === 0 || now.remotes.size === 0) return undefined
  const list = ['rev-list', '--ignore-missing', '--stdin']
  const local = new Set(await gitLines(git, list, reachedOnlyBy(made, now.remotes.values())))
  const gone = await missingOf(git, made)
  const pushed = made.find((hash) => !local.has(hash) && !gone.includes(hash))
  if (!pushed) return undefined
  const holders = ['for-each-ref', '--format=%(refname)', '--contains', pushed, 'refs/remotes/']
  const remote = (await gitLines(git, holders)).find((name) => now.remotes.has(name)) ?? ''
  return phrase('git:obstacle.pushed', { hash: shortHash(pushed), remote: nameOf(remote) })
}

export async function missingOf(git: Git, hashes: string[]): Promise<string[]> {
  if (hashes.length === 0) return []
  const answers = await gitLines(git, ['cat-file', '--batch-check=%(objecttype)'], hashes)
  return hashes.filter((_, index) => answers[index]?.endsWith(' missing'))
}

/** Whether git has these objects, and all of the history behind them. */
function isWhole(git: Git, hashes: string[], now: Snapshot): Promise<boolean> {
  const walk = ['rev-list', '--objects', '--quiet', '--missing=allow-promisor', '--stdin']
  return gitLines(git, walk, reachedOnlyBy(hashes, tipsOf(now))).then(
    () => true,
    () => false,
  )
}

export const objectsOf = ({
  refs,
  index,
  checkout,
  operation = {},
  stash = [],
}: Moves): string[] => [
  ...refs.flatMap(({ after }) => after ?? []),
  ...index.flatMap(({ after }) => blobsOf(after)),
  ...(checkout?.hash ? [checkout.hash] : []),
  ...commitsOf(operation),
  ...stash.map(hashOfStash),
]

function movesBack(deltas: Delta[], now: Snapshot): { moves: Moves; changedRef?: string } {
  const refSteps = deltas.flatMap(({ refs }) => refs)
  const indexSteps = deltas.flatMap(({ index }) => index)
  const refs = takeBack(refSteps, now.refs)
  // What the person has staged since stays staged.
  const index = indexSteps.length > 0 ? takeBack(indexSteps, entriesOf(now.index)).moves : []
  const moves: Moves = { refs: refs.moves, index }
  const stash = stashBefore(deltas, now.stash)
  if (stash.join('\n') !== now.stash.join('\n')) moves.stash = stash
  const work = deltas.find((delta) => delta.work)?.work
  if (work) {
    const [[checkout], [operation]] = [work.checkout, work.operation]
    const isThere = checkout.branch
      ? checkout.branch === now.checkout.branch
      : isSameCheckout(checkout, now.checkout)
    if (!isThere) moves.checkout = checkout
    if (!isSameOperation(operation, now.operation)) moves.operation = operation
  }
  return { moves, changedRef: refs.changedSince[0] }
}

export async function planRepository(
  git: Git,
  deltas: Delta[],
  now: Snapshot,
): Promise<{ moves: Moves; obstacle?: Phrase }> {
  const { moves, changedRef } = movesBack(deltas, now)
  async function findObstacle(): Promise<Phrase | undefined> {
    const inWork = workObstacle(deltas, now)
    if (inWork) return inWork
    if (changedRef) return phrase('git:obstacle.changed', { name: nameOf(changedRef) })
    if (!hasMoves(moves)) return undefined
    const home = moves.checkout?.branch && BRANCHES + moves.checkout.branch
    const taken = [home, ...moves.refs.map(({ key }) => key)].find((ref) =>
      now.elsewhere.has(ref ?? ''),
    )
    if (taken) return phrase('git:obstacle.elsewhere', { name: nameOf(taken) })
    const own = moves.refs.find(({ key }) => key === BRANCHES + now.checkout.branch)
    // The branch was not checked out when it changed, and is now.
    if (own && !deltas.some(({ work }) => work)) {
      return phrase('git:obstacle.switched', { name: nameOf(own.key) })
    }
    const isHomeKept = home && !moves.refs.some(({ key }) => key === home)
    if (isHomeKept && now.refs.get(home) !== moves.checkout?.hash) {
      return phrase('git:obstacle.changed', { name: nameOf(home) })
    }
    if (!(await isWhole(git, objectsOf(moves), now))) return phrase('git:obstacle.pruned')
    return pushedObstacle(git, deltas, now)
  }
  return { moves, obstacle: await findObstacle() }
}
