import { isAbsolute } from 'node:path'
import { z } from 'zod'
import { resolvePath } from '../files/paths.ts'
import {
  alternativesOf,
  fitting,
  fromStart,
  kindOf,
  MAX_PATTERN_LENGTH,
  placesOf,
  readEffects,
  scopeOf,
  shownPath,
  WHAT_IS_SKIPPED,
} from './search-scope.ts'
import { defineTool } from './tool.ts'

const LIMIT = 1000

function describe(pattern: string, found: Set<string>, unlisted: number): string {
  if (found.size === 0) {
    const hint = pattern.includes('**') ? '' : ' Only ** reaches into subfolders.'
    return `No files match.${hint} ${WHAT_IS_SKIPPED}`
  }
  const shown = fitting(found, LIMIT)
  const more = found.size - shown.length + unlisted
  if (more > 0) shown.push(`... (${more} more files; narrow the pattern)`)
  return shown.join('\n')
}

export const glob = defineTool({
  name: 'glob',
  description: 'List the files that match a glob such as src/**/*.{ts,tsx}. Honours .gitignore.',
  input: z.object({
    pattern: z.string().min(1).max(MAX_PATTERN_LENGTH),
    path: z.string().optional(),
  }),
  isConcurrent: true,

  prepare({ pattern, path }, { folder }) {
    const start = resolvePath(folder.root, (!isAbsolute(pattern) && path) || '.')
    const globs = alternativesOf(pattern, folder.root).map((each) => fromStart(each, start))
    const places = placesOf(globs, folder.root, start.real)
    return {
      effects: readEffects(places, start),
      async run({ signal }) {
        if (kindOf(start.real) !== 'directory') throw new Error(`${start.display} is not a folder.`)
        const found = new Set<string>()
        let unlisted = 0
        for (const place of places) {
          const query = { ...scopeOf(place, folder), limit: LIMIT }
          const { paths, total } = await folder.index.glob(query, signal)
          for (const path of paths) found.add(shownPath(place.base, path))
          unlisted += total - paths.length
        }
        return { text: describe(pattern, found, unlisted) }
      },
    }
  },
})
