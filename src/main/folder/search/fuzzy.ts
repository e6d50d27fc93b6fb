import { childPath } from '../../../shared/files.ts'
import type { FileGroup } from '../index/directory.ts'

const LIMIT = 100

/** How much of `query` from `from` on is found in `text`, in order. */
function advance(query: string, from: number, text: string): number {
  let at = -1
  let found = from
  while (found < query.length && (at = text.indexOf(query[found]!, at + 1)) !== -1) found++
  return found
}

/** How well a path fits, given that it holds the query's letters in order. Higher is better. */
function rank(query: string, directory: string, name: string): number {
  if (name === query) return 7
  if (name.startsWith(query)) return name[query.length] === '.' ? 6 : 5
  if (name.includes(query)) return 4
  if (childPath(directory, name).includes(query)) return 3
  if (advance(query, 0, name) === query.length) return 2
  const tail = query.slice(query.lastIndexOf('/') + 1)
  return name.includes(tail) ? 1 : 0
}

/** The best paths that hold the query's letters in order. Among equals the shorter comes first. */
export function findFuzzy(directories: readonly FileGroup[], written: string): string[] {
  const query = written
    .toLowerCase()
    .replaceAll('\\', '/')
    .replaceAll(/^\.\/|\s/g, '')
  let best: { path: string; score: number }[] = []
  let floor = -Infinity
  const keepBest = (): void => {
    best = best.sort((a, b) => b.score - a.score).slice(0, LIMIT)
    floor = best[LIMIT - 1]?.score ?? floor
  }
  for (const { path, files } of directories) {
    const directory = path.toLowerCase()
    const matched = path === '' ? 0 : advance(query, 0, `${directory}/`)
    for (const file of files) {
      const name = file.name.toLowerCase()
      if (advance(query, matched, name) < query.length) continue
      const fit = query === '' ? -Number(path !== '') : rank(query, directory, name)
      const score = fit * 10_000 - path.length - name.length
      if (score <= floor) continue
      if (best.push({ path: childPath(path, file.name), score }) >= LIMIT * 4) keepBest()
    }
  }
  keepBest()
  return best.map(({ path }) => path)
}
