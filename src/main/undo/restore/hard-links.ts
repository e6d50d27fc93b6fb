import { identityOf, versionIn, versionOf } from '../../files/stamp.ts'
import { statAt } from '../../folder/disk.ts'
import { isSame } from '../state.ts'
import type { Entries } from '../store/entries.ts'
import type { Move } from './move.ts'

/**
 * The hard-linked paths to rewrite in place, so that their other names follow. That is wrong for a
 * file that is not the one it was, that has gained a name which this undo is not about, or whose
 * names are to differ.
 */
export function pathsToRewriteInPlace(moves: Move[]): Set<string> {
  const past = Map.groupBy(moves, ({ target }) => target?.inode)
  const paths = [...Map.groupBy(moves, ({ now }) => now?.inode)].flatMap(([inode, has]) => {
    const staying = has.filter(({ target }) => inode && target?.inode === inode)
    const { now, target } = staying[0] ?? {}
    if (!now || !target) return []
    const hasNewName = now.links! - has.length > target.links! - past.get(inode)!.length
    const isAgreed = staying.every((move) => isSame(move.target, target))
    return isAgreed && !hasNewName ? staying.map(({ path }) => path) : []
  })
  return new Set(paths)
}

/**
 * For restored files that were hard links, a file to link each to again: one of the same inode that
 * is still there with that content, or else the first of its group.
 */
export function linkSources(root: string, entries: Entries, restored: Move[]): Map<string, string> {
  const linked = restored.filter(({ target }) => target?.inode)
  if (linked.length === 0) return new Map()
  const identityAt = (path: string) => {
    const found = statAt(root, path)
    return typeof found === 'object' && identityOf(found)
  }
  const keyOf = (inode: unknown, { content, mode }: { content: string; mode: number }) =>
    JSON.stringify([inode, content, mode])
  const moved = new Map(restored.map(({ path, target }) => [path, target!]))
  const others = entries.holding(linked.map(({ target }) => target!.content))
  const anchors = new Map<string, string>()
  for (const [path, { state, stamp }] of others) {
    const found = statAt(root, path)
    const isAsKnown = typeof found === 'object' && versionOf(found) === versionIn(stamp)
    if (isAsKnown && !moved.has(path)) anchors.set(keyOf(identityAt(path), state), path)
  }
  for (const [path, target] of moved) anchors.set(keyOf(identityAt(path), target), path)

  const sources = new Map<string, string>()
  for (const { path, target } of linked) {
    const key = keyOf(target!.inode, target!)
    const anchor = anchors.get(key) ?? path
    anchors.set(key, anchor)
    if (identityAt(anchor) !== identityAt(path)) sources.set(path, anchor)
  }
  return sources
}
