// Carries out the moves through git. Whatever they would leave unreachable is first kept elsewhere.
import { existsSync } from 'node:fs'
import { join, relative } from 'node:path'
import { UserError } from '../../../shared/phrase.ts'
import { isWithin, resolvePath } from '../../files/paths.ts'
import { statsOf } from '../../files/stat.ts'
import type { Git } from '../../folder/git.ts'
import { gitLines, reachedOnlyBy } from './lines.ts'
import { commitsOf, writeOperation } from './operation.ts'
import { missingOf, type Moves, objectsOf } from './plan.ts'
import { BRANCHES, hashOfStash, messageOfStash, STASH, tipsOf } from './refs.ts'
import type { Snapshot } from './repository.ts'
import { blobsOf, itemsIn, moveIndex } from './staging.ts'

const REASON = ['-m', 'Countersign: undo or redo']

async function updateRefs(git: Git, commands: string[]): Promise<void> {
  if (commands.length === 0) return
  await gitLines(git, ['update-ref', ...REASON, '--no-deref', '--stdin'], commands)
}

/** Throws while another git is at work, or if a command has left a link for git to write through. */
export function checkWritable({ folders, checkout }: Snapshot, moves: Moves): void {
  const refs = [STASH, BRANCHES + checkout.branch, ...moves.refs.map(({ key }) => key)]
  const names = ['HEAD', 'index', 'packed-refs', 'objects/pack', ...refs]
  for (const folder of new Set([folders.own, folders.common])) {
    const lock = names.map((name) => join(folder, `${name}.lock`)).find(existsSync)
    if (lock) throw new UserError('git:locked', { path: lock })
    for (const name of names.flatMap((each) => [each, `logs/${each}`])) {
      const path = join(folder, name)
      if (statsOf(path)?.isSymbolicLink() || !isWithin(folder, resolvePath(folder, path).real)) {
        throw new UserError('git:linked', { path: relative(folder, path) })
      }
    }
  }
}

/** Packs back into the repository what the moves need and gc has taken. */
export async function returnPruned(
  git: Git,
  reader: Git,
  now: Snapshot,
  moves: Moves,
): Promise<void> {
  const pruned = await missingOf(git, objectsOf(moves))
  if (pruned.length === 0) return
  const target = join(now.folders.common, 'objects', 'pack', 'pack')
  const pack = ['pack-objects', '--quiet', '--revs', '--missing=allow-promisor', target]
  await gitLines(reader, pack, reachedOnlyBy(pruned, tipsOf(now)))
}

/** The staged contents that are about to leave the index and are in no commit. */
async function stagedBlobs(git: Git, now: Snapshot, { index }: Moves): Promise<string[]> {
  const { hash } = now.checkout
  if (index.length === 0) return []
  const list = ['diff-index', '--cached', '--ignore-submodules=all', '--name-only', '-z']
  const staged = hash && new Set(itemsIn(await git([...list, hash, '--'])))
  const leaving = index.filter(({ key }) => !staged || staged.has(key))
  return leaving.flatMap(({ before }) => blobsOf(before))
}

function tipsAfter(now: Snapshot, { refs, checkout }: Moves): string[] {
  const staying = new Map(now.refs)
  for (const { key, after } of refs) {
    if (after) staying.set(key, after)
    else staying.delete(key)
  }
  const { branch, hash } = checkout ?? now.checkout
  return tipsOf({ refs: staying, checkout: branch ? {} : { hash } })
}

/** Revisions for all that the moves would leave to a reflog, or to nothing. Empty if that is none. */
export async function whatLeaves(git: Git, now: Snapshot, moves: Moves): Promise<string[]> {
  const leaving = new Set([
    ...moves.refs.flatMap(({ before }) => before ?? []),
    ...(moves.checkout && now.checkout.hash ? [now.checkout.hash] : []),
    ...(moves.operation ? commitsOf(now.operation) : []),
    ...(moves.stash ? now.stash.map(hashOfStash) : []),
    ...(await stagedBlobs(git, now, moves)),
  ])
  const staying = new Set(tipsAfter(now, moves))
  for (const hash of await missingOf(git, [...leaving])) leaving.delete(hash)
  return leaving.isSubsetOf(staying) ? [] : reachedOnlyBy(leaving.difference(staying), staying)
}

/** All but the stash. Git refuses to move a ref that is no longer where the plan found it. */
export async function moveRepository(git: Git, now: Snapshot, moves: Moves): Promise<void> {
  const { refs, index, checkout, operation } = moves
  // Deletions go first and alone, since `a/b` stands in the way of `a`.
  const deletions = refs.flatMap(({ key, before, after }) =>
    after ? [] : `delete ${key} ${before}`,
  )
  const updates = refs.flatMap(({ key, before, after }) => {
    if (!after) return []
    return before ? `update ${key} ${after} ${before}` : `create ${key} ${after}`
  })
  await updateRefs(git, deletions)
  await updateRefs(git, updates)
  if (checkout?.branch) await git(['symbolic-ref', ...REASON, 'HEAD', BRANCHES + checkout.branch])
  else if (checkout) await updateRefs(git, [`update HEAD ${checkout.hash}`])
  if (index.length > 0) await moveIndex(git, index)
  if (operation) writeOperation(now.folders.own, operation)
}

/** The stash is a reflog, which grows at one end only, so it is rebuilt from the first difference. */
export async function moveStash(git: Git, now: string[], target: string[]): Promise<void> {
  let shared = 0
  while (shared < now.length && now[shared] === target[shared]) shared++
  for (let left = now.length; left > shared; left--) await git(['stash', 'drop', '--quiet'])
  for (const entry of target.slice(shared)) {
    const message = ['-m', messageOfStash(entry) || 'Stash']
    await git(['update-ref', '--create-reflog', ...message, STASH, hashOfStash(entry)])
  }
}
