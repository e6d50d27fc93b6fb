// A merge, rebase or the like that is under way. Git keeps it in plain files, and has no command
// that puts them back.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { GitOperation } from '../../../shared/git-changes.ts'
import { removePath } from '../../files/held.ts'
import { namesIn, statsOf } from '../../files/stat.ts'

/** Its files in base64, by their path in the git folder. */
export type OperationFiles = Record<string, string>

const OWN_NAME =
  /^((MERGE|BISECT)_[A-Z_]+|(CHERRY_PICK|REVERT|REBASE)_HEAD|AUTO_MERGE|SQUASH_MSG|rebase-(merge|apply)|sequencer)$/
const MAX_BYTES = 32 * 1024 ** 2

/** The first of these that exists says what is under way. */
const SIGNS: [string, GitOperation][] = [
  ['rebase-apply/applying', 'am'],
  ['rebase-apply/next', 'rebase'],
  ['rebase-merge/onto', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['SQUASH_MSG', 'merge'],
  ['REVERT_HEAD', 'revert'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['sequencer/todo', 'cherry-pick'],
  ['BISECT_START', 'bisect'],
]

export const kindOf = (files: OperationFiles): GitOperation | null =>
  SIGNS.find(([path]) => path in files)?.[1] ?? null

export const isSameOperation = (one: OperationFiles, other: OperationFiles): boolean =>
  JSON.stringify(one) === JSON.stringify(other)

const ownNames = (gitFolder: string): string[] =>
  namesIn(gitFolder).filter((name) => OWN_NAME.test(name))

/** Empty when nothing is under way, whatever a finished operation has left behind. */
export function readOperation(gitFolder: string): OperationFiles {
  const files: OperationFiles = {}
  let bytes = 0
  function read(path: string): void {
    const place = join(gitFolder, path)
    const stats = statsOf(place)
    if (stats?.isDirectory()) for (const name of namesIn(place).sort()) read(`${path}/${name}`)
    if (!stats?.isFile()) return
    if ((bytes += stats.size) > MAX_BYTES) throw new Error(`${place} is too large to keep.`)
    files[path] = readFileSync(place, 'base64')
  }
  for (const name of ownNames(gitFolder).sort()) read(name)
  return kindOf(files) ? files : {}
}

export function writeOperation(gitFolder: string, files: OperationFiles): void {
  for (const name of ownNames(gitFolder)) removePath(join(gitFolder, name))
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(gitFolder, path)), { recursive: true })
    writeFileSync(join(gitFolder, path), content, { encoding: 'base64', flag: 'wx' })
  }
}

/** The commits that it needs to go on, such as the one being merged and an automatic stash. */
export const commitsOf = (files: OperationFiles): string[] =>
  Object.entries(files)
    .filter(([path]) => /(_HEAD|_AUTOSTASH|\/(autostash|orig-head|onto))$/.test(path))
    .flatMap(([, content]) => atob(content).match(/^[0-9a-f]{40,64}$/gm) ?? [])
