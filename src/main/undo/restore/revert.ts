import { isSame, isStoredFile, type PathState, type State, type Step } from '../state.ts'
import type { Blobs } from '../store/blobs.ts'
import { merge } from './merge.ts'

const MAX_MERGED_BYTES = 16 * 1024 ** 2

function mergedContent(blobs: Blobs, after: string, before: string, now: string) {
  if (now === after || now === before) return before
  if (before === after) return now
  if ([after, before, now].some((hash) => blobs.sizeOf(hash)! > MAX_MERGED_BYTES)) return undefined
  const merged = merge(blobs.read(after), blobs.read(before), blobs.read(now))
  return merged ? blobs.put(merged) : undefined
}

function revertStep(blobs: Blobs, { before, after }: Step, now: State): State | undefined {
  if (isSame(now, after) || isSame(now, before)) return before
  // A folder that came is removed if it ends up empty, whatever its mode; one that went is back.
  if (now?.type === 'folder' && after?.type === 'folder') {
    return before?.type === 'folder' ? now : before
  }
  if (now?.type === 'folder' && before?.type === 'folder') return now
  if (!isStoredFile(before) || !isStoredFile(after) || !isStoredFile(now)) return undefined
  const content = mergedContent(blobs, after.content, before.content, now.content)
  const mode = now.mode === after.mode ? before.mode : now.mode
  return content === undefined ? undefined : ({ ...now, content, mode } satisfies PathState)
}

/**
 * What a path becomes when these steps, latest first, are taken out of its present state and
 * everybody else's changes stay. It stops at a step that cannot be told apart from theirs.
 */
export function revertAsFarAsPossible(
  blobs: Blobs,
  chain: Step[],
  now: State,
): { state: State; isWhole: boolean } {
  let state = now
  for (const step of isSame(now, chain[0]!.before) ? [] : chain.toReversed()) {
    const earlier = revertStep(blobs, step, state)
    if (earlier === undefined) return { state, isWhole: false }
    state = earlier
  }
  return { state, isWhole: true }
}
