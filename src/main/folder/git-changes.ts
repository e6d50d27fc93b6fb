import { join } from 'node:path'
import { nameOf } from '../../shared/files.ts'
import type { LineCounts, ReviewFile } from '../../shared/review.ts'
import { statsOf } from '../files/stat.ts'
import { commitOf } from './git-branch.ts'
import { lfsStates, splitAtNul } from './git-versions.ts'
import type { Git } from './git.ts'
import { mayHoldSecrets } from './kinds.ts'

export const LINK_MODE = 0o120000

const KINDS: Record<string, ReviewFile['kind']> = { A: 'created', D: 'deleted', R: 'renamed' }

export function stampOf(root: string, { path, base }: Pick<ReviewFile, 'path' | 'base'>): string {
  const stats = statsOf(join(root, path))
  return [base?.hash, stats?.size, stats?.mtimeMs, stats?.mode].join(':')
}

type Listed = Omit<ReviewFile, 'stamp'>

/** Reads `--raw --numstat`. A file that was only touched has a line in the first, and none in the second. */
function parseDiff(items: string[]): Listed[] {
  const files: Listed[] = []
  const counted = new Map<string, LineCounts | undefined>()
  for (let at = 0; at < items.length;) {
    const item = items[at++]!
    if (item.startsWith(':')) {
      const [before = '', after = '', hash = '', , status = ''] = item.slice(1).split(' ')
      const renamedFrom = status.startsWith('R') ? items[at++] : undefined
      const [oldMode, newMode] = [parseInt(before, 8), parseInt(after, 8)]
      files.push({
        path: items[at++]!,
        kind: KINDS[status[0]!] ?? 'modified',
        type: (newMode || oldMode) === LINK_MODE ? 'link' : 'file',
        renamedFrom,
        base: oldMode ? { hash, mode: oldMode } : undefined,
      })
    } else {
      const [, added, removed, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(item)!
      const counts = added === '-' ? undefined : { added: Number(added), removed: Number(removed) }
      counted.set(path || items[(at += 2) - 1]!, counts)
    }
  }
  return files
    .filter(({ path, kind }) => kind !== 'modified' || counted.has(path))
    .map((file) => ({ ...file, counts: counted.get(file.path) }))
}

/** How the files in `root` differ from a commit, or from HEAD. Untracked files are included. */
export async function changesSince(git: Git, root: string, commit?: string): Promise<ReviewFile[]> {
  const compare = async () => {
    const options = ['--raw', '--numstat', '--no-abbrev', '-z', '-M', '--relative']
    const diff = (from: string) => git(['diff', ...options, from, '--', '.'])
    const output = await diff(commit ?? 'HEAD').catch(async (error) => {
      if (commit ?? (await commitOf(git, 'HEAD'))) throw error
      // Before the first commit, everything is compared with the empty tree.
      return diff(String(await git(['hash-object', '-t', 'tree', '--stdin'])).trim())
    })
    const files = parseDiff(splitAtNul(output))
    const modified = files.flatMap(({ kind, path, base }) =>
      kind === 'modified' && base ? { path, hash: base.hash } : [],
    )
    const lfs = await lfsStates(git, root, modified)
    return files
      .filter(({ path }) => lfs.get(path) !== 'unchanged')
      .map((file) => (lfs.has(file.path) ? { ...file, counts: undefined } : file))
  }
  const [tracked, others] = await Promise.all([
    compare(),
    git(['ls-files', '--others', '--exclude-standard', '-z']),
  ])
  const files = new Map(tracked.map((file) => [file.path, file]))
  // A name that ends in a slash is a repository of its own.
  for (const path of splitAtNul(others).filter((name) => !name.endsWith('/'))) {
    const base = files.get(path)?.base
    const type = statsOf(join(root, path))?.isSymbolicLink() ? 'link' : 'file'
    const kind = base ? 'modified' : 'created'
    files.set(path, { path, kind, type, base, mayHoldSecrets: mayHoldSecrets(nameOf(path)) })
  }
  return [...files.keys()]
    .sort()
    .map((path) => files.get(path)!)
    .map((file) => ({ ...file, stamp: stampOf(root, file) }))
}
