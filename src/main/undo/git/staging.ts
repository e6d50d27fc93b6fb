// The index, as git lists it. Paths stay bytes (latin1), since they need not be UTF-8.
import type { Git } from '../../folder/git.ts'
import { type Step, stepsBetween } from './steps.ts'

/** Records of the form `TAG MODE HASH STAGE<tab>PATH<nul>`. A file in conflict has several. */
export type Listing = string

/** Our own tag for `git add --intent-to-add`, which git lists as an empty file. */
const INTENT = 'N'
const EMPTY_BLOB = / (e69de29bb2d1d6434b8b29ae|473a0f4c3be8a93681a267e3)\w+ 0\t([^\0]*)/g
const MAX_PATHS_AS_ARGUMENTS = 100
const SUBMODULE = '160000'

export const asText = (path: string): string => Buffer.from(path, 'latin1').toString()
export const asInput = (items: string[]): Buffer =>
  Buffer.from(items.map((item) => `${item}\0`).join(''), 'latin1')
const split = (text: string): string[] => text.split('\0').slice(0, -1)
export const itemsIn = (output: Buffer): string[] => split(output.toString('latin1'))
const pathOf = (record: string): string => record.slice(record.indexOf('\t') + 1)

export async function readListing(git: Git): Promise<Listing> {
  const listing = (await git(['ls-files', '--stage', '-v', '-z'])).toString('latin1')
  const empty = Array.from(listing.matchAll(EMPTY_BLOB), ([, , path]) => asText(path!))
  if (empty.length === 0) return listing
  const paths = empty.length > MAX_PATHS_AS_ARGUMENTS ? [] : empty.map((p) => `:(literal)${p}`)
  const added = ['--ita-invisible-in-index', '--diff-filter=A', '--ignore-submodules=all']
  const intents = new Set(
    itemsIn(await git(['diff-files', ...added, '--name-only', '-z', '--', ...paths])),
  )
  if (intents.size === 0) return listing
  return split(listing)
    .map((record) => `${intents.has(pathOf(record)) ? INTENT + record.slice(1) : record}\0`)
    .join('')
}

/** Each path's entries, one on a line. */
export function entriesOf(listing: Listing): Map<string, string> {
  const entries = new Map<string, string>()
  for (const record of split(listing)) {
    const [path, entry] = [pathOf(record), record.slice(0, record.indexOf('\t'))]
    entries.set(path, entries.has(path) ? `${entries.get(path)}\n${entry}` : entry)
  }
  return entries
}

export const listingSteps = (before: Listing, after: Listing): Step[] =>
  before === after ? [] : stepsBetween(entriesOf(before), entriesOf(after))

const parse = (entries: string | null) =>
  (entries?.split('\n') ?? []).map((entry) => {
    const [tag = '', mode = '', hash = '', stage = ''] = entry.split(' ')
    return { tag, mode, hash, stage }
  })

/** The contents that one path's entries need. */
export const blobsOf = (entries: string | null): string[] =>
  parse(entries).flatMap(({ tag, mode, hash }) =>
    tag === INTENT || mode === SUBMODULE ? [] : hash,
  )

const pathsTagged = (moves: Step[], tags: string): string[] =>
  moves.filter(({ after }) => after && tags.includes(after[0]!)).map(({ key }) => key)

/** Sets these paths' entries in one write. Intents wait for `settleIndex`, as they need their files. */
export async function moveIndex(git: Git, moves: Step[]): Promise<void> {
  const removals = moves.flatMap(({ key, before }) =>
    parse(before).map(({ hash }) => `0 ${'0'.repeat(hash.length)}\t${key}`),
  )
  const additions = moves.flatMap(({ key, after }) =>
    parse(after)
      .filter(({ tag }) => tag !== INTENT)
      .map(({ mode, hash, stage }) => `${mode} ${hash} ${stage}\t${key}`),
  )
  await git(['update-index', '-z', '--index-info'], asInput([...removals, ...additions]))
  for (const [flag, tags] of Object.entries({ 'skip-worktree': 'Ss', 'assume-unchanged': 'hs' })) {
    const paths = pathsTagged(moves, tags)
    if (paths.length > 0) await git(['update-index', `--${flag}`, '-z', '--stdin'], asInput(paths))
  }
}

/** For when the files are in place. Git fails here over a file that is absent or differs. */
export async function settleIndex(git: Git, moves: Step[]): Promise<void> {
  const intents = pathsTagged(moves, INTENT).map((path) => `:(literal)${path}`)
  const fromInput = ['--pathspec-from-file=-', '--pathspec-file-nul']
  if (intents.length > 0) await git(['add', '-Nf', ...fromInput], asInput(intents)).catch(() => {})
  await git(['update-index', '-q', '--ignore-submodules', '--unmerged', '--refresh']).catch(
    () => {},
  )
}
