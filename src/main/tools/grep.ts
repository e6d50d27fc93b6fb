import { basename } from 'node:path'
import { z } from 'zod'
import { type ResolvedPath, resolvePath } from '../files/paths.ts'
import { searchContents } from '../folder/search/content-search.ts'
import { PathFilter } from '../folder/search/path-filter.ts'
import type { GrepQuery, GrepResult } from '../folder/search/queries.ts'
import { type FileLines, globsOfType } from '../folder/search/ripgrep.ts'
import {
  alternativesOf,
  fitting,
  fromStart,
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
const MAX_CONTEXT = 100
const TIME_LIMIT_SECONDS = 60
/** Between the globs of a list, but not inside braces. A name may hold a space, so that alone is not enough. */
const GLOB_SEPARATOR = /(?:\s*,\s*|\s+(?=[*!])|(?<=\*\S*)\s+(?=\S*\*))(?![^{]*\}|[^[]*\])/

type Shape = Pick<GrepQuery, 'output' | 'before' | 'after' | 'limit'> & { hasNumbers: boolean }

/** As in ripgrep: a glob without a slash fits at any depth, and `!` leaves files out. */
function globsOf(written: string, start: ResolvedPath, root: string) {
  const globs = (list: string[]): string[] =>
    list
      .flatMap((glob) => alternativesOf(glob, root))
      .map((glob) =>
        /\/./.test(glob) ? fromStart(glob, start).replace(/^\.\//, '') : `**/${glob}`,
      )
  if (written.length > MAX_PATTERN_LENGTH) throw new Error('The glob is too long.')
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

function linesOf(
  path: string,
  { lines }: FileLines,
  { output, before, after, hasNumbers }: Shape,
): string[] {
  if (output === 'files_with_matches') return [path]
  if (output === 'count') return [`${path}:${lines[0]!.number}`]
  return lines.flatMap(({ number, isMatch, text }, at) => [
    ...(before + after > 0 && lines[at - 1]?.number !== number - 1 ? ['--'] : []),
    (hasNumbers ? [path, number, text] : [path, text]).join(isMatch ? ':' : '-'),
  ])
}

function describe(results: (GrepResult & Place)[], shape: Shape): string {
  // Places may overlap, so each file is taken once.
  const files = new Map(
    results.flatMap(({ base, files: found }) =>
      found.map((file) => [shownPath(base, file.path), file]),
    ),
  )
  const lines = [...files.keys()].sort().flatMap((path) => linesOf(path, files.get(path)!, shape))
  if (shape.before + shape.after > 0 && shape.output === 'content') lines.shift()
  const shown = fitting(lines, shape.limit)
  const isCut = shown.length < lines.length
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
  const hint = pattern.includes('\\|') ? ' Write | for "or", not \\|.' : ''
  if (kindOf(start.real) === 'file') return `No matches.${hint}`
  return `No matches.${hint} Binary files are not searched. ${WHAT_IS_SKIPPED}`
}

const lineCount = z.int().min(0).max(MAX_CONTEXT).optional()

const tool = defineTool({
  name: 'grep',
  description:
    'Find the lines that match a ripgrep regex, as path:line:text. path is a folder or file; glob filters files, like *.ts. Honours .gitignore.',
  input: z.object({
    pattern: z.string().min(1).max(MAX_PATTERN_LENGTH),
    path: z.string().optional(),
    glob: z.string().optional(),
    '-i': z.boolean().optional(),
    context: lineCount,
    multiline: z.boolean().optional(),
    files_only: z.boolean().optional(),
    '-A': lineCount,
    '-B': lineCount,
    '-n': z.boolean().optional(),
    output_mode: z.enum(['content', 'files_with_matches', 'count']).optional(),
    head_limit: z.int().min(0).optional(),
    type: z.string().optional(),
    literal: z.boolean().optional(),
  }),
  aliases: {
    ignoreCase: '-i',
    ignore_case: '-i',
    '-C': 'context',
    include: 'glob',
    limit: 'head_limit',
  },
  isConcurrent: true,

  prepare(input, { folder, isReadDenied }) {
    const start = resolvePath(folder.root, input.path || '.')
    const { include, exclude } = globsOf(input.glob ?? '', start, folder.root)
    const isFolder = kindOf(start.real) === 'directory'
    const places = isFolder
      ? placesOf(include, folder.root, start.real)
      : [{ base: start, include }]
    const shape: Shape = {
      output: input.output_mode ?? (input.files_only ? 'files_with_matches' : 'content'),
      before: input['-B'] ?? input.context ?? 0,
      after: input['-A'] ?? input.context ?? 0,
      hasNumbers: input['-n'] ?? true,
      limit: Math.min(input.head_limit || LIMIT, LIMIT),
    }
    const pattern = input.literal
      ? input.pattern.replaceAll(/[\\.^$*+?()[\]{}|]/g, '\\$&')
      : input.pattern
    return {
      effects: readEffects(places, start),
      async run({ signal }) {
        checkSearchable(start)
        const names = input.type && isFolder ? await globsOfType(input.type) : ['*']
        const type = new PathFilter({
          base: '',
          include: names.flatMap((name) => alternativesOf(name, folder.root)),
          exclude: [],
          hidden: [],
        })
        const query = {
          ...shape,
          pattern,
          ignoresCase: input['-i'] ?? false,
          isMultiline: input.multiline ?? false,
          isWanted: (path: string) => type.has(basename(path)) && !isReadDenied?.(path),
        }
        const late = AbortSignal.timeout(TIME_LIMIT_SECONDS * 1000)
        const results = []
        try {
          for (const place of places) {
            const scope = { ...scopeOf(place, folder), exclude: excludeFor(place, start, exclude) }
            const found = await searchContents(
              folder,
              { ...scope, ...query },
              AbortSignal.any([signal, late]),
            )
            results.push({ ...place, ...found })
          }
        } catch (cause) {
          if (!late.aborted) throw cause
          throw new Error(`The search took over ${TIME_LIMIT_SECONDS} s. Narrow it.`, { cause })
        }
        const isBinary = !isFolder && results.some(({ binary }) => binary.length > 0)
        return { text: describe(results, shape) || describeNothing(start, pattern, isBinary) }
      },
    }
  },
})

/** Models that know the other arguments use them unasked, and each costs bytes in every request. */
const ADVERTISED = ['pattern', 'path', 'glob', '-i', 'context', 'multiline', 'files_only']
const { parameters } = tool.spec
const properties = Object.fromEntries(
  Object.entries(parameters.properties as object).filter(([name]) => ADVERTISED.includes(name)),
)
export const grep = { ...tool, spec: { ...tool.spec, parameters: { ...parameters, properties } } }
