import type { BranchStatus } from '../../shared/review.ts'
import type { Git } from './git.ts'

const USUAL_BASES = ['main', 'master', 'trunk', 'develop']

/** A command's one-line answer, or undefined where it has none. */
export const answerOf = (git: Git, ...args: string[]): Promise<string | undefined> =>
  git(args).then(
    (output) => String(output).trim() || undefined,
    () => undefined,
  )

export const commitOf = (git: Git, name: string): Promise<string | undefined> =>
  answerOf(git, 'rev-parse', '-q', '--verify', '--end-of-options', `${name}^{commit}`)

/** Where git keeps something of this working tree's, such as its index. */
export const gitPathOf = async (git: Git, name: string): Promise<string> =>
  String(await git(['rev-parse', '--path-format=absolute', '--git-path', name])).trim()

export const shortRef = (ref: string): string => ref.replace(/^refs\/(heads|remotes)\//, '')

/** The branches of a repository, as seen from the one that is checked out. */
export async function readBranches(git: Git) {
  const format = '--format=%(refname) %(objectname) %(symref) %(upstream) %(upstream:remotename)'
  const [ref, head, listing, remoteNames] = await Promise.all([
    answerOf(git, 'symbolic-ref', '-q', 'HEAD'),
    commitOf(git, 'HEAD'),
    git(['for-each-ref', format, 'refs/heads', 'refs/remotes']),
    answerOf(git, 'remote'),
  ])
  const refs = new Map(
    String(listing)
      .split('\n')
      .map((line) => line.split(' '))
      .map(([name, hash, target, upstream, remote]) => [name, { hash, target, upstream, remote }]),
  )
  const own = refs.get(ref ?? 'HEAD')
  const remotes = remoteNames?.split('\n') ?? []
  const remote = [own?.remote, 'origin', remotes[0]].find((name) => name && remotes.includes(name))
  const existing = (names: (string | undefined)[]) => names.find((name) => name && refs.has(name))
  const trunk = existing([
    refs.get(`refs/remotes/${remote}/HEAD`)?.target,
    ...USUAL_BASES.flatMap((name) => [`refs/remotes/${remote}/${name}`, `refs/heads/${name}`]),
  ])
  const name = ref && shortRef(ref)
  const upstream = existing([own?.upstream])
  return {
    name,
    head,
    remote,
    upstream,
    /** The ref that this branch grew from. */
    base: trunk && trunk !== ref ? trunk : upstream,
    /** The main branch, by its name alone. */
    trunk: trunk?.replace(`refs/remotes/${remote}/`, '').replace('refs/heads/', ''),
    /** Where the remote has this branch. */
    pushed: refs.get(`refs/remotes/${remote}/${name}`)?.hash,
  }
}

export interface Base {
  label: string
  commit: string
}

/** Where the branch left its base. */
export async function findBase(git: Git): Promise<Base | undefined> {
  const { base } = await readBranches(git)
  const commit = base && (await answerOf(git, 'merge-base', base, 'HEAD'))
  return base && commit ? { label: shortRef(base), commit } : undefined
}

/** `start` is given for a worktree, whose branch grew from its project. */
export async function branchStatus(git: Git, start?: Base): Promise<BranchStatus> {
  const { name, head, remote, upstream, base, trunk, pushed } = await readBranches(git)
  const named = (ref?: string) => (ref ? { label: shortRef(ref), commit: ref } : undefined)
  const against = named(upstream) ?? start ?? named(base)
  const counts =
    against &&
    (await answerOf(git, 'rev-list', '--left-right', '--count', `${against.commit}...HEAD`, '--'))
  const [behind = 0, ahead = 0] = counts?.split('\t').map(Number) ?? []
  return {
    name: name ?? null,
    head: head ?? null,
    against: against?.label,
    ahead,
    behind,
    remote,
    isPushed: head !== undefined && pushed === head,
    mergesInto: trunk === name ? undefined : trunk,
  }
}
