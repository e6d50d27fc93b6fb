import { join } from 'node:path'
import { z } from 'zod'
import { type ResolvedPath, resolvePath } from '../files/paths.ts'
import type { GrepResult } from '../folder/search/queries.ts'
import {
  alternativesOf,
  fitting,
  kindOf,
  MAX_PATTERN_LENGTH,
  type Place,
  placesOf,
  readEffects,
  scopeOf,
  shownPath,
  WHAT_IS_SKIPPED,
} from './search-scope.ts'
import { defineTool } from './tool.ts'

const LIMIT = 300
const NAMED_IN_NOTE = 3
/** Between the globs of a list such as `*.ts, !*.test.ts`, but not inside braces. */
const GLOB_SEPARATOR = /[,\s]+(?=[*!])(?![^{]*\})/

/** As in ripgrep: a glob without a slash fits at any depth, and `!` leaves files out. */
function globsOf(written: string, start: ResolvedPath, root: string) {
  const prefix = `${start.display}/`
  const globs = (list: string[]): string[] =>
    list
      .flatMap((glob) => alternativesOf(glob, root))
      .map((glob) => (/\/./.test(glob) ? glob.replace(/^\.\//, '') : `**/${glob}`))
      // Models write a glob from the folder as often as from `path`.
      .map((glob) => (glob.startsWith(prefix) ? glob.slice(prefix.length) : glob))
  const list = written.split(GLOB_SEPARATOR).filter((glob) => glob !== '')
  const isNegated = (glob: string): boolean => /^!(?!\()/.test(glob)
  const include = globs(list.filter((glob) => !isNegated(glob)))
  const exclude = globs(list.filter(isNegated).map((glob) => glob.slice(1).replace(/\/$/, '')))
  return {
    include: include.length > 0 ? include : ['**'],
    exclude: exclude.flatMap((glob) => [glob, `${glob}/**`]),
  }
}

/** Excluding globs are written from `start`; a place further down needs them from there. */
function excludeFor({ base }: Place, start: ResolvedPath, exclude: string[]): string[] {
  const prefix = `${base.real.slice(start.real.length + 1).replaceAll('\\', '/')}/`
  if (base.real === start.real) return exclude
  return exclude.flatMap((glob) => {
    if (glob.startsWith(prefix)) return glob.slice(prefix.length)
    return glob.startsWith('**/') ? glob : []
  })
}

function checkSearchable({ real, display }: ResolvedPath): void {
  const kind = kindOf(real)
  if (kind === 'missing') throw new Error(`${display} does not exist. Find the path with glob.`)
  if (kind === 'special') throw new Error(`${display} is a pipe, socket or device, not a file.`)
}

function noteOn(why: string, paths: string[]): string[] {
  if (paths.length === 0) return []
  const more = paths.length > NAMED_IN_NOTE ? ` and ${paths.length - NAMED_IN_NOTE} more` : ''
  return [`(Left out because ${why}: ${paths.slice(0, NAMED_IN_NOTE).join(', ')}${more})`]
}

function describe(results: (GrepResult & Place)[], isFilesOnly: boolean): string {
  const lines = new Set(
    results.flatMap(({ base, matches }) =>
      matches.map(({ path, line, text }) =>
        isFilesOnly ? shownPath(base, path) : `${shownPath(base, path)}:${line}:${text}`,
      ),
    ),
  )
  const shown = fitting(lines, LIMIT)
  const isCut = shown.length < lines.size || results.some(({ hasMore }) => hasMore)
  const pathsOf = (kind: 'unreadable' | 'tooSlow'): string[] =>
    results.flatMap((result) => result[kind].map((path) => shownPath(result.base, path)))
  return [
    ...shown,
    ...(isCut
      ? [`... (more matches left out after these ${shown.length}; narrow the search)`]
      : []),
    ...noteOn('they cannot be read', pathsOf('unreadable')),
    ...noteOn('the pattern takes too long on them', pathsOf('tooSlow')),
  ].join('\n')
}

function describeNothing(start: ResolvedPath, pattern: string, isBinary: boolean): string {
  if (isBinary) return `${start.display} is a binary file, so it was not searched.`
  // GNU grep's habits would otherwise pass for proof that the text is not there.
  const hint = /\\[|<]/.test(pattern)
    ? ' Write | for "or", not \\|, and \\b for the edge of a word.'
    : ''
  if (kindOf(start.real) === 'file') return `No matches.${hint}`
  return `No matches.${hint} Binary files are not searched. ${WHAT_IS_SKIPPED}`
}

export const grep = defineTool({
  name: 'grep',
  description:
    'Find the lines that match a regex, as path:line:text. Start with (?i) to ignore case. path is a folder or file; glob filters files, like *.ts. Honours .gitignore.',
  input: z.object({
    pattern: z.string().min(1).max(MAX_PATTERN_LENGTH),
    path: z.string().optional(),
    glob: z.string().optional(),
    files_only: z.boolean().optional(),
  }),
  isConcurrent: true,

  prepare({ pattern, path, glob = '', files_only: isFirstOnly = false }, { folder, isReadDenied }) {
    const start = resolvePath(folder.root, path || '.')
    const { include, exclude } = globsOf(glob, start, folder.root)
    const places =
      kindOf(start.real) === 'directory'
        ? placesOf(include, folder.root, start.real)
        : [{ base: start, include }]
    return {
      // Even where the glob leads elsewhere, the result tells whether `path` exists.
      effects: readEffects(start.isInside ? places : [{ base: start, include }, ...places]),
      async run({ signal }) {
        checkSearchable(start)
        const results = []
        for (const place of places) {
          const scope = { ...scopeOf(place, folder), exclude: excludeFor(place, start, exclude) }
          const query = { ...scope, pattern, isFirstOnly, limit: LIMIT }
          const found = await folder.index.grep(query, signal)
          const matches = found.matches.filter(
            (match) => !isReadDenied?.(join(scope.base, match.path)),
          )
          results.push({ ...place, ...found, matches })
        }
        const isBinary = results.some((result) => result.isBinary)
        return { text: describe(results, isFirstOnly) || describeNothing(start, pattern, isBinary) }
      },
    }
  },
})
