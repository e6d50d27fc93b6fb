import type { Checkout, Commit, GitChange, RefChange } from '../../../shared/git-changes.ts'
import { clip } from '../../../shared/text.ts'
import type { Git } from '../../folder/git.ts'
import { gitLines, reachedOnlyBy } from './lines.ts'
import { isSameOperation, kindOf, type OperationFiles } from './operation.ts'
import { BRANCHES, messageOfStash, TAGS, tipsOf } from './refs.ts'
import type { Snapshot } from './repository.ts'
import { listingSteps } from './staging.ts'
import { netOf, type Step, stepsBetween } from './steps.ts'

type Pair<Value> = [before: Value, after: Value]

/** All that one call, or one undo, changed in one repository. */
export interface Delta {
  repository: string
  refs: Step[]
  index: Step[]
  stash?: Pair<string[]>
  /** Set if HEAD, its branch, the index or an operation changed, since those belong together. */
  work?: { checkout: Pair<Checkout>; operation: Pair<OperationFiles> }
  commits: Commit[]
  dropped: Commit[]
  /** The paths beyond the folder that a switch of branch rewrote. */
  outside?: string[]
  /** For an undo: the id of the pack that keeps what it took away. */
  pack?: string
}

const MAX_COMMITS = 10_000
const LISTED = 50
const SUBJECT_LENGTH = 200

export const isSameCheckout = (one: Checkout, other: Checkout): boolean =>
  one.branch === other.branch && one.hash === other.hash

export const isEmpty = ({ refs, stash, work }: Delta): boolean =>
  refs.length === 0 && !stash && !work

async function commitsIn(git: Git, tips: string[], others: string[]): Promise<Commit[]> {
  if (tips.length === 0) return []
  const options = ['--ignore-missing', '--encoding=UTF-8', `--max-count=${MAX_COMMITS}`]
  const log = ['log', ...options, '--format=%H%x00%S%x00%s', '--stdin', '--']
  return (await gitLines(git, log, reachedOnlyBy(tips, others))).map((line) => {
    const [hash = '', source = '', subject = ''] = line.split('\0')
    const branch = source.startsWith(BRANCHES) ? source.slice(BRANCHES.length) : undefined
    return { hash, subject: clip(subject, SUBJECT_LENGTH), branch }
  })
}

/** The new tips of remote branches, except those that a push from here moved. */
async function fetchedTips(git: Git, before: Snapshot, after: Snapshot): Promise<string[]> {
  const moved = stepsBetween(before.remotes, after.remotes).filter((step) => step.after)
  if (moved.length === 0) return []
  const log = ['log', '-g', '--ignore-missing', '--format=%H %gs', '--stdin', '--']
  const names = moved.map(({ key }) => key)
  const updates = new Set(await gitLines(git, log, names))
  return moved.map((step) => step.after!).filter((hash) => !updates.has(`${hash} update by push`))
}

const detachedAt = ({ checkout: { branch, hash } }: Snapshot): string[] =>
  hash && !branch ? [hash] : []

export async function deltaBetween(
  { repository, worktree }: { repository: string; worktree: string },
  before: Snapshot,
  after: Snapshot,
): Promise<Delta> {
  // A branch that another working tree has checked out is moved by whoever works there.
  const refs = (before.refs === after.refs ? [] : stepsBetween(before.refs, after.refs)).filter(
    ({ key }) => !after.elsewhere.has(key),
  )
  const index = listingSteps(before.index, after.index)
  const delta: Delta = { repository, refs, index, commits: [], dropped: [] }
  if (before.stash.join('\n') !== after.stash.join('\n')) delta.stash = [before.stash, after.stash]
  const hasMoved = !isSameCheckout(before.checkout, after.checkout)
  if (hasMoved || index.length > 0 || !isSameOperation(before.operation, after.operation)) {
    delta.work = {
      checkout: [before.checkout, after.checkout],
      operation: [before.operation, after.operation],
    }
  }
  if (refs.length === 0 && !hasMoved) return delta

  const git = await after.held.reader(worktree)
  const fetched = await fetchedTips(git, before, after)
  const known = [...tipsOf(before), ...before.remotes.values(), ...fetched]
  const arrived = [...refs.flatMap((step) => (step.after ? step.key : [])), ...detachedAt(after)]
  const left = [...refs.flatMap((step) => step.before ?? []), ...detachedAt(before)]
  const [commits, dropped] = await Promise.all([
    commitsIn(git, arrived, known),
    commitsIn(git, left, tipsOf(after)),
  ])
  return { ...delta, commits, dropped }
}

function refChangeOf({ key, before: from, after: to }: Step): RefChange | [] {
  if (key.startsWith(BRANCHES))
    return { type: 'branch', name: key.slice(BRANCHES.length), from, to }
  return key.startsWith(TAGS) ? { type: 'tag', name: key.slice(TAGS.length), from, to } : []
}

const without = (entries: string[], others: string[]): string[] =>
  entries.filter((entry) => !others.includes(entry))

/** What the deltas added and did not take away again. */
function netCommits(deltas: Delta[], added: 'commits' | 'dropped'): Commit[] {
  const opposite = added === 'commits' ? 'dropped' : 'commits'
  const cancelled = new Set(deltas.flatMap((delta) => delta[opposite]).map(({ hash }) => hash))
  return deltas
    .toReversed()
    .flatMap((delta) => delta[added])
    .filter(({ hash }) => !cancelled.has(hash))
}

/** The net effect of one repository's deltas, as the person reads it. */
export function describe(deltas: Delta[]): GitChange {
  const [commits, dropped] = [netCommits(deltas, 'commits'), netCommits(deltas, 'dropped')]
  const refs = netOf(deltas.flatMap((delta) => delta.refs)).flatMap(refChangeOf)
  const change: GitChange = {
    repository: deltas[0]!.repository,
    commits: commits.slice(0, LISTED),
    commitCount: commits.length,
    dropped: dropped.slice(0, LISTED),
    droppedCount: dropped.length,
    refs: refs.slice(0, LISTED),
    refCount: refs.length,
    indexed: netOf(deltas.flatMap(({ index }) => index)).length,
  }
  const stashes = deltas.flatMap(({ stash }) => stash ?? [])
  if (stashes.length > 0) {
    const [first, last] = [stashes[0]!, stashes.at(-1)!]
    const messages = (entries: string[]) => entries.slice(0, LISTED).map(messageOfStash)
    change.stash = {
      added: messages(without(last, first)),
      removed: messages(without(first, last)),
    }
  }
  const works = deltas.flatMap(({ work }) => work ?? [])
  if (works.length === 0) return change
  const [from, to] = [works[0]!.checkout[0], works.at(-1)!.checkout[1]]
  if (from.branch !== to.branch || (!to.branch && from.hash !== to.hash)) {
    change.switched = { from, to }
  }
  const [began, ended] = [works[0]!.operation[0], works.at(-1)!.operation[1]]
  if (!isSameOperation(began, ended)) change.operation = { from: kindOf(began), to: kindOf(ended) }
  return change
}
