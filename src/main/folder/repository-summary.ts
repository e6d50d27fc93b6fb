import { readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { shorten } from '../../shared/text.ts'
import { orUndefined, statsOf } from '../files/stat.ts'
import { gitStatus } from './git-status.ts'
import { repositoryOf } from './git.ts'

const BRANCH_LENGTH = 80
const UNFINISHED = {
  'rebase-merge': 'a rebase',
  'rebase-apply': 'a rebase',
  MERGE_HEAD: 'a merge',
  CHERRY_PICK_HEAD: 'a cherry-pick',
  REVERT_HEAD: 'a revert',
  BISECT_LOG: 'a bisect',
}

const textOf = (path: string): string =>
  (statsOf(path)?.isFile() && orUndefined(() => readFileSync(path, 'utf8').trim())) || ''

/** The branch and state of a folder's repository in one line. Changes are left out after `giveUp`. */
export async function repositorySummary(folder: string, giveUp: Promise<void>): Promise<string> {
  const top = repositoryOf(folder)
  if (top === null) return 'not a repository'
  const gitDir = resolve(top, /^gitdir: (.+)/.exec(textOf(join(top, '.git')))?.[1] ?? '.git')
  const branch = /^ref: refs\/heads\/(\S+)/.exec(textOf(join(gitDir, 'HEAD')))?.[1]
  const unfinished = Object.entries(UNFINISHED).find(([name]) => statsOf(join(gitDir, name)))

  const marks = await Promise.race([gitStatus(folder), giveUp])
  const counts = [...Map.groupBy(marks ?? [], ([, mark]) => mark)]
  return [
    branch ? `branch ${shorten(branch, BRANCH_LENGTH)}` : 'detached HEAD',
    ...(unfinished ? [`in the middle of ${unfinished[1]}`] : []),
    ...(marks?.length === 0 ? ['clean'] : counts.map(([mark, all]) => `${all.length} ${mark}`)),
  ].join(', ')
}
