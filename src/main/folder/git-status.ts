import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { GitMark } from '../../shared/files.ts'
import { lfsStates } from './git-versions.ts'
import { openGit, repositoryOf } from './git.ts'
import { pathFrom } from '../files/paths.ts'

const MAX_MARKS = 20_000

function markOf(code: string): GitMark {
  if (code === '??') return 'untracked'
  if (code.includes('U') || code === 'AA' || code === 'DD') return 'conflicted'
  if (code.includes('D')) return 'deleted'
  return code.includes('A') ? 'added' : 'modified'
}

/** A line of `--porcelain=v2`: changed, with the index's hash; conflicted; or untracked. */
const ENTRY = /^(?:1 (..) (?:\S+ ){5}(\S+)|u (..)(?: \S+){8}|\?) (.*?)\/?$/s

async function readMarks(folder: string, top: string): Promise<[string, GitMark][]> {
  const prefix = top === folder ? '' : `${pathFrom(top, folder)}/`
  const git = await openGit(folder)
  const options = ['--porcelain=v2', '-z', '--no-renames', '--untracked-files=normal']
  const lines = String(await git(['status', ...options, '--', '.'])).split('\0', MAX_MARKS)
  const entries = lines.flatMap((line) => {
    const [whole, changed, hash = '', conflicted, path = ''] = ENTRY.exec(line) ?? []
    if (!whole || !`${path}/`.startsWith(prefix)) return []
    return { path: path.slice(prefix.length), code: changed ?? conflicted ?? '??', hash }
  })
  const hasAttributes = [top, folder].some((each) => existsSync(join(each, '.gitattributes')))
  const touched = entries.filter(({ code }) => hasAttributes && code === '.M')
  const lfs = await lfsStates(git, folder, touched)
  return entries
    .filter(({ path }) => lfs.get(path) !== 'unchanged')
    .map(({ path, code }) => [path, markOf(code)])
}

/** By path within `folder`. A folder that is untracked as a whole has one mark for all it holds. */
export async function gitStatus(folder: string): Promise<[string, GitMark][]> {
  const top = repositoryOf(folder)
  // Without git, or in a repository that it refuses, the tree simply has no marks.
  return top === null ? [] : readMarks(folder, top).catch(() => [])
}
