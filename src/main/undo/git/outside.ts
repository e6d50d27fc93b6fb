// When the folder is part of a larger working tree, a switch of branch also rewrites files beyond
// it. Undo has no copy of those, but git has.
import { dirname, join } from 'node:path'
import { removeFile } from '../../files/held.ts'
import { isWithin } from '../../files/paths.ts'
import { realOrSame, statsOf } from '../../files/stat.ts'
import type { Git } from '../../folder/git.ts'
import type { Delta } from './delta.ts'
import { gitLines } from './lines.ts'
import { hashOfStash } from './refs.ts'
import { asInput, asText, itemsIn } from './staging.ts'
import type { Step } from './steps.ts'

/** A file's timestamps come from a clock that lags by up to a tick. */
const CLOCK_SLACK_MS = 20

export interface Subfolder {
  worktree: string
  root: string
}

const placeOf = ({ worktree }: Subfolder, path: string): string => join(worktree, asText(path))

function changedAt(path: string): number {
  return statsOf(path)?.ctimeMs ?? (dirname(path) === path ? 0 : changedAt(dirname(path)))
}

/** What a new commit took in may hold the person's own edits, so then nothing counts. */
export function rewrittenOutside(place: Subfolder, delta: Delta, since: number): string[] {
  const [before, after] = delta.work?.checkout ?? []
  if (delta.commits.length > 0 || before?.hash === after?.hash) return []
  return delta.index
    .map(({ key }) => key)
    .filter((path) => !isWithin(place.root, placeOf(place, path)))
    .filter((path) => changedAt(placeOf(place, path)) > since - CLOCK_SLACK_MS)
}

/** The moves whose files are just as the index has them, and that git writes without a filter. */
export async function replaceableOutside(
  git: Git,
  place: Subfolder,
  moves: Step[],
): Promise<Step[]> {
  if (moves.length === 0) return []
  const compare = ['diff', '--name-only', '--no-renames', '--no-relative', '-z']
  const edited = new Set(itemsIn(await git(compare)))
  const paths = asInput(moves.map(({ key }) => key))
  const answers = itemsIn(await git(['check-attr', '-z', '--stdin', 'filter'], paths))
  return moves.filter(({ key, before }, index) => {
    const path = placeOf(place, key)
    const isPlain =
      answers[index * 3 + 2] === 'unspecified' && realOrSame(dirname(path)) === dirname(path)
    return isPlain && (before ? !edited.has(key) && !statsOf(path)?.isDirectory() : !statsOf(path))
  })
}

/** Makes these files what the index, which has been moved, now says. */
export async function checkOutOutside(git: Git, place: Subfolder, moves: Step[]): Promise<void> {
  for (const { key, before } of moves) if (before) removeFile(placeOf(place, key))
  const paths = moves.filter(({ after }) => after).map(({ key }) => key)
  if (paths.length > 0) await git(['checkout-index', '-u', '-z', '--stdin'], asInput(paths))
}

/** Whether a stash entry holds work on files that undo does not put back. */
export async function stashesOutside(git: Git, place: Subfolder, entry: string): Promise<boolean> {
  const hash = hashOfStash(entry)
  const [untracked] = await gitLines(git, ['rev-parse', '-q', '--verify', `${hash}^3`]).catch(
    () => [],
  )
  const list = ['diff-tree', '-r', '--root', '--no-commit-id', '--name-only', '-z']
  const paths = [
    ...itemsIn(await git([...list, `${hash}^`, hash])),
    ...(untracked ? itemsIn(await git([...list, untracked])) : []),
  ]
  return paths.some((path) => !isWithin(place.root, placeOf(place, path)))
}
