import type { Checkout } from '../../../shared/git-changes.ts'
import type { Git } from '../../folder/git.ts'
import { gitLines } from './lines.ts'

export const BRANCHES = 'refs/heads/'
export const TAGS = 'refs/tags/'
export const STASH = 'refs/stash'
const REMOTES = 'refs/remotes/'
/** A bisection, and a rebase that keeps merges, have refs of their own. */
const RESTORED = [BRANCHES, TAGS, 'refs/bisect/', 'refs/rewritten/']

export interface Refs {
  checkout: Checkout
  /** Those that undo puts back, by their full name. */
  refs: Map<string, string>
  remotes: Map<string, string>
  /** The branches that are checked out in another working tree. */
  elsewhere: Set<string>
  /** `HASH MESSAGE`, oldest first. */
  stash: string[]
}

export const hashOfStash = (entry: string): string => entry.split(' ', 1)[0]!
export const messageOfStash = (entry: string): string => entry.slice(entry.indexOf(' ') + 1)

/** Every commit that a branch, a tag or HEAD names. */
export const tipsOf = ({ refs, checkout }: Pick<Refs, 'refs' | 'checkout'>): string[] => [
  ...refs.values(),
  ...(checkout.hash ? [checkout.hash] : []),
]

/** On a branch without commits, or detached. */
async function unlistedCheckout(git: Git): Promise<Checkout> {
  const [name] = await gitLines(git, ['symbolic-ref', '-q', 'HEAD']).catch(() => [])
  if (name) return { branch: name.slice(BRANCHES.length) }
  return { hash: (await gitLines(git, ['rev-parse', '--verify', 'HEAD']))[0] }
}

export async function readRefs(git: Git): Promise<Refs> {
  const format = '%(refname)%00%(objectname)%00%(HEAD)%00%(symref)%00%(worktreepath)'
  const listed = ['for-each-ref', `--format=${format}`, ...RESTORED, REMOTES, STASH]
  const [refs, remotes] = [new Map<string, string>(), new Map<string, string>()]
  const elsewhere = new Set<string>()
  let checkout: Checkout | undefined
  let stash: string[] = []
  for (const line of await gitLines(git, listed)) {
    const [name = '', hash, mark, alias, worktree] = line.split('\0')
    if (alias || !hash) continue
    if (name === STASH) stash = await gitLines(git, ['log', '-g', '--format=%H %gs', STASH, '--'])
    else (name.startsWith(REMOTES) ? remotes : refs).set(name, hash)
    if (mark === '*') checkout = { branch: name.slice(BRANCHES.length), hash }
    else if (worktree) elsewhere.add(name)
  }
  checkout ??= await unlistedCheckout(git)
  return { checkout, refs, remotes, elsewhere, stash: stash.reverse() }
}
