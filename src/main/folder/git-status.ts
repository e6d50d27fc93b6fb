import type { GitMark } from '../../shared/files.ts'
import { git, repositoryOf } from './git.ts'
import { pathFrom } from '../files/paths.ts'

const MAX_MARKS = 20_000

function markOf(code: string): GitMark {
  if (code === '??') return 'untracked'
  if (code.includes('U') || code === 'AA' || code === 'DD') return 'conflicted'
  if (code.includes('D')) return 'deleted'
  return code.includes('A') ? 'added' : 'modified'
}

/** By path within `folder`. A folder that is untracked as a whole has one mark for all it holds. */
export async function gitStatus(folder: string): Promise<[string, GitMark][]> {
  const top = repositoryOf(folder)
  if (top === null) return []
  const prefix = top === folder ? '' : `${pathFrom(top, folder)}/`
  const options = ['--porcelain', '-z', '--no-renames', '--untracked-files=normal']
  // Without git, or in a repository that it refuses, the tree simply has no marks.
  const output = await git(folder, ['status', ...options, '--', '.']).catch(() => '')
  return output
    .split('\0', MAX_MARKS)
    .filter((line) => line !== '' && line.startsWith(prefix, 3))
    .map((line) => [line.slice(3 + prefix.length).replace(/\/$/, ''), markOf(line.slice(0, 2))])
}
