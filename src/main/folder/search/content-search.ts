import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import { nameOf } from '../../../shared/files.ts'
import { removePath } from '../../files/held.ts'
import { isWithin, pathFrom } from '../../files/paths.ts'
import { realOrSame, statsOf } from '../../files/stat.ts'
import type { Folder } from '../folder.ts'
import { repositoryOf } from '../git.ts'
import { inheritedRules } from '../index/ignore-rules.ts'
import { Pacer } from '../pacer.ts'
import { contentOf, encodingOfLarge, hasBinaryName, legacyProbe } from './encodings.ts'
import { hasEndlessRules } from './endless-rules.ts'
import { landmarksOf, needOf, tokensOf } from './literals.ts'
import { PathFilter } from './path-filter.ts'
import type { GrepQuery, GrepResult } from './queries.ts'
import { type FileLines, ripgrep, RipgrepError, type Run, type Skip } from './ripgrep.ts'

/** The paths of one run fit a command line on Windows, and its copies take little room. */
const BATCH_LENGTH = 20_000
const BATCH_BYTES = 32 * 1024 * 1024
/** Files that wait for a second look are searched once there are this many. */
const MAX_WAITING = 64

const WALK = ['--debug', '--hidden', '--no-ignore-dot', '--no-ignore-global', '--glob=!.git']

/** The same pattern, with two habits of JavaScript's allowed for and a line break that fits CRLF. */
function respelled({ pattern, isMultiline }: GrepQuery): string {
  const respell = (token: string): string => {
    if (token[0] === '[')
      return token.replaceAll(/\\[wds]-|\\./gi, (each) => each.replace(/(?<=\w)-/, '\\-'))
    return isMultiline && (token === '\n' || token === '\\n') ? String.raw`(?:\r?\n)` : token
  }
  return tokensOf(pattern).map(respell).join('')
}

/** One grep. ripgrep decides every match; this chooses the files and converts those it cannot read. */
class ContentSearch {
  readonly result: GrepResult = { files: [], binary: [], unreadable: [], tooSlow: [] }
  readonly #folder: Folder
  readonly #query: GrepQuery
  readonly #signal: AbortSignal
  readonly #engine: 'default' | 'pcre2'
  readonly #filter: PathFilter
  #lineCount = 0

  constructor(folder: Folder, query: GrepQuery, signal: AbortSignal, engine: 'default' | 'pcre2') {
    this.#folder = folder
    this.#query = query
    this.#signal = signal
    this.#engine = engine
    this.#filter = new PathFilter(query)
  }

  get #isFull(): boolean {
    return this.#lineCount > this.#query.limit
  }

  /** Searches the files at these paths from the base, each in its own encoding. */
  async inFiles(paths: string[]): Promise<void> {
    const { base, pattern, ignoresCase } = this.#query
    const landmarks = landmarksOf(needOf(pattern, ignoresCase))
    const pacer = new Pacer(this.#signal)
    for (let at = 0; at < paths.length && !this.#isFull;) {
      /** The paths from the base, by the file that ripgrep reads. */
      const sources = new Map<string, string>()
      let copies: string | undefined
      try {
        for (let length = 0, bytes = 0; at < paths.length; at++) {
          if (length > BATCH_LENGTH || bytes > BATCH_BYTES) break
          if (pacer.isDue) await pacer.pause()
          const path = paths[at]!
          let source = join(base, path)
          const content = await contentOf(source, landmarks).catch(() => 'unreadable' as const)
          if (content === 'binary' || content === 'unreadable') {
            this.result[content].push(path)
            continue
          }
          const encoding =
            content === 'large' ? await encodingOfLarge(source, this.#signal) : 'utf-8'
          if (encoding !== 'utf-8') {
            await this.#inSources(new Map([[source.replaceAll(sep, '/'), path]]), [
              `--encoding=${encoding}`,
            ])
            continue
          }
          if (content !== 'large' && content.isConverted) {
            mkdirSync(this.#folder.dataDir, { recursive: true })
            copies ??= mkdtempSync(join(this.#folder.dataDir, 'grep-'))
            writeFileSync((source = join(copies, String(at))), content.utf8)
            bytes += content.utf8.length
          }
          sources.set(source.replaceAll(sep, '/'), path)
          length += source.length + 3
        }
        if (sources.size > 0) await this.#inSources(sources)
      } finally {
        if (copies) removePath(copies)
      }
    }
  }

  async #inSources(sources: Map<string, string>, more: string[] = []): Promise<void> {
    const { base, output } = this.#query
    const args = [...this.#matching(output), ...more, '--text', '--', ...sources.keys()]
    const onSkip = (why: Skip, path: string) => this.#noteSkip(why, sources.get(path) ?? path)
    for await (const file of this.#run({ cwd: dirname(base), args, onSkip })) {
      this.#add({ ...file, path: sources.get(file.path)! })
      if (this.#isFull) break
    }
  }

  /** Lets ripgrep walk the base. What it cannot judge on its way is then searched by name. */
  async inFolder(landmarks: string[]): Promise<void> {
    const { base, output, pattern, isMultiline } = this.#query
    const probe = await legacyProbe(pattern, isMultiline ? [] : landmarks)
    const walk = await this.#walking()
    const matching = this.#matching(output === 'count' ? 'files_with_matches' : output)
    const runs = [[...matching, ...(probe && this.#engine === 'default' ? ['-e', probe] : [])]]
    // PCRE2 cannot match bytes that are not UTF-8, so there the probe needs a run of its own.
    if (probe && this.#engine === 'pcre2') runs.push(['--max-count=1', '-e', probe])

    // Git is asked what it tracks while ripgrep runs.
    const { index } = this.#folder
    index.loadTracked(base)
    const skipped = { ignored: new Set<string>(), binary: new Set<string>() }
    const onSkip = (why: Skip, path: string): void => {
      if (why === 'binary' && hasBinaryName(path)) return
      if (why === 'ignored' || why === 'binary') skipped[why].add(path)
      else this.#noteSkip(why, path)
    }
    const waiting: string[] = []
    const searched = new Set<string>()
    const searchWaiting = (): Promise<void> => {
      const paths = waiting.splice(0).filter((path) => searched.size < searched.add(path).size)
      this.result.files = this.result.files.filter(({ path, lines }) => {
        if (paths.includes(path)) this.#lineCount -= lines.length
        return !paths.includes(path)
      })
      return this.inFiles(paths)
    }
    for (const args of runs) {
      for await (const file of this.#run({ cwd: base, args: [...args, ...walk], onSkip })) {
        if (!this.isWanted(file.path)) continue
        if (file.isPlain && output !== 'count') this.#add(file)
        else if (waiting.push(file.path) >= MAX_WAITING) await searchWaiting()
        if (this.#isFull) return
      }
    }
    const tracked = await index.trackedAmong(base, [...skipped.ignored], this.#signal)
    for (const path of [...skipped.binary, ...tracked]) if (this.isWanted(path)) waiting.push(path)
    await searchWaiting()
  }

  isWanted(path: string): boolean {
    const { base, isWanted } = this.#query
    const real = join(base, path)
    // A directory on the way may have become a link since it was listed.
    return this.#filter.has(path) && isWanted(real) && realOrSame(real) === real
  }

  #run(run: Omit<Run, 'signal'>): AsyncGenerator<FileLines> {
    return ripgrep({ ...run, signal: this.#signal })
  }

  #add(file: FileLines): void {
    this.result.files.push(file)
    this.#lineCount += file.lines.length
  }

  #noteSkip(why: Skip, path: string): void {
    if (why !== 'ignored' && this.#query.isWanted(join(this.#query.base, path)))
      this.result[why].push(path)
  }

  #matching(output: GrepQuery['output']): string[] {
    const { ignoresCase, isMultiline, before, after, limit } = this.#query
    const byOutput = {
      content: [`--max-count=${limit + 1}`, `-B${before}`, `-A${after}`],
      files_with_matches: ['--max-count=1'],
      count: ['--count'],
    }
    return [
      `--engine=${this.#engine}`,
      ...(ignoresCase ? ['--ignore-case'] : []),
      ...(isMultiline ? ['--multiline', '--multiline-dotall'] : []),
      ...byOutput[output],
      `--regexp=${respelled(this.#query)}`,
    ]
  }

  async #walking(): Promise<string[]> {
    const { base, include, hidden } = this.#query
    const { root } = this.#folder
    const isInRepository = repositoryOf(base) !== null
    const inherits =
      (isInRepository || (base !== root && isWithin(root, base))) &&
      !(await inheritedRules(base, isWithin(root, base) ? root : base)).isIgnored
    const neverEntered = hidden
      .filter((path) => isWithin(base, path))
      .map((path) => `--glob=!/${pathFrom(base, path).replaceAll(/[\\*?[\]{} ]/g, '\\$&')}`)
    // These only spare ripgrep work. As types they do not overrule the ignore files, as globs would.
    const names = include.map((glob) => nameOf(glob))
    const types = names.every((name) => /^[\w.*-]+$/.test(name) && !name.includes('**'))
      ? [...names.map((name) => `--type-add=wanted:${name}`), '--type=wanted']
      : []
    return [
      ...WALK,
      ...(isInRepository ? [] : ['--no-require-git']),
      ...(inherits ? [] : ['--no-ignore-parent']),
      ...(process.platform === 'linux' ? [] : ['--ignore-file-case-insensitive']),
      ...neverEntered,
      ...types,
      '.',
    ]
  }
}

async function searchWith(
  engine: 'default' | 'pcre2',
  folder: Folder,
  query: GrepQuery,
  signal: AbortSignal,
): Promise<GrepResult> {
  const search = new ContentSearch(folder, query, signal, engine)
  const stats = statsOf(query.base)
  if (!stats?.isDirectory()) {
    if (stats && query.isWanted(query.base)) await search.inFiles([''])
    return search.result
  }
  const need = needOf(query.pattern, query.ignoresCase)
  const landmarks = landmarksOf(need)
  const { base, include, exclude, hidden } = query
  const candidates =
    landmarks.length > 0
      ? await folder.index.narrow({ base, include, exclude, hidden, need }, signal)
      : null
  if (candidates) {
    const narrowed = new ContentSearch(folder, query, signal, engine)
    await narrowed.inFiles(candidates.filter((path) => narrowed.isWanted(path)))
    if (narrowed.result.files.length > 0) return narrowed.result
  }
  if (await hasEndlessRules(folder, base)) {
    const all = { base, include, exclude, hidden, limit: Infinity }
    const { paths } = await folder.index.glob(all, signal)
    await search.inFiles(paths.filter((path) => search.isWanted(path)))
  } else await folder.index.giveWayTo(() => search.inFolder(landmarks))
  return search.result
}

/** Finds the lines that match. Only a pattern that ripgrep's own engine refuses goes to PCRE2. */
export async function searchContents(
  folder: Folder,
  query: GrepQuery,
  signal: AbortSignal,
): Promise<GrepResult> {
  let reason = ''
  for (const engine of ['default', 'pcre2'] as const) {
    try {
      return await searchWith(engine, folder, query, signal)
    } catch (error) {
      if (!(error instanceof RipgrepError)) throw error
      if (/^the literal "\\[nr]"/.test(error.message)) {
        throw new Error('A pattern matches within one line. Set multiline to match a line break.', {
          cause: error,
        })
      }
      reason = error.message.replace(/^PCRE2: .*?: /, '')
    }
  }
  throw new Error(
    `The pattern is not a valid regular expression: ${reason}. To match one of ( ) [ ] { } . * + ? | ^ $ \\ itself, put a backslash before it.`,
  )
}
