import { basename, join } from 'node:path'
import { statsOf } from '../../files/stat.ts'
import type { FileUse } from './behaviour.ts'
import { type Budget, pathsOf, realPathOf } from './targets.ts'

/** The real paths that this use of a file would touch now. Null where that cannot be known. */
export function touchedBy(use: FileUse, cwd: string | null, budget: Budget): string[] | null {
  const { action, target, sources } = use
  const followsLast = (action !== 'deletes' && action !== 'moves') || /\/\.?$/.test(target.text)
  const named = pathsOf(target, cwd, budget)
  if (!named) return null
  const paths = named.map((path) => (budget.spend() ? realPathOf(path, followsLast) : path))
  const [folder] = paths
  if (!sources || !folder || !statsOf(folder)?.isDirectory()) return paths
  return sources.flatMap((source) => {
    // `cp -r a/. b` copies what is in `a`.
    const glob = source.text.endsWith('/.') ? source.text.slice(0, -1) : undefined
    const words = glob ? ['*', '.*'].map((end) => ({ ...source, glob: glob + end })) : [source]
    return words
      .flatMap((word) => pathsOf(word, cwd, budget) ?? [word.text])
      .map((path) => join(folder, basename(path)))
  })
}
