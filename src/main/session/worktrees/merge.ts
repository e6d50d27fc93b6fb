import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { removePath } from '../../files/held.ts'
import { changesSince } from '../../folder/git-changes.ts'
import type { Git } from '../../folder/git.ts'
import type { Side } from '../../undo/state.ts'
import { bytesOf, isExecutable, isSameContent, sideOnDisk, sidesInGit } from '../review/sides.ts'
import type { Worktree } from './worktree.ts'

const MAX_BYTES = 100 * 1024 * 1024
const FILES_AT_ONCE = 100
export const CONFLICT_START = '<<<<<<< worktree'

/** One file as the two began, as the worktree has it, and as the project has it. */
export interface Versions {
  path: string
  base: Side
  work: Side
  home: Side
}

/** The files that the worktree has changed since `commit`, and those in `also`. */
export async function versionsOf(
  git: Git,
  { folder, home, copied }: Worktree,
  commit: string,
  also: string[] = [],
) {
  // Dependencies are no work, even where git is not told to ignore them.
  const isWork = ({ path }: { path: string }) => !copied.some((each) => path.startsWith(`${each}/`))
  const changed = (await changesSince(git, folder, commit))
    .filter(isWork)
    .flatMap(({ path, renamedFrom, base }) =>
      renamedFrom ? [{ path: renamedFrom, base }, { path }] : [{ path, base }],
    )
  // A new file may lie where a renamed one did.
  const files = new Map<string, (typeof changed)[number]>(also.map((path) => [path, { path }]))
  for (const file of changed) if (!files.get(file.path)?.base) files.set(file.path, file)
  const listed = new Set(changed.map(({ path }) => path))
  const versions: Versions[] = []
  for (const all = [...files.values()]; all.length > 0;) {
    const some = all.splice(0, FILES_AT_ONCE)
    for (const [at, [base, work]] of (await sidesInGit(git, folder, some, MAX_BYTES)).entries()) {
      const { path } = some[at]!
      const present = await sideOnDisk(home, path, MAX_BYTES)
      versions.push({ path, base: listed.has(path) ? base : work, work, home: present })
    }
  }
  return versions
}

const isText = (side: Side): boolean => side?.type === 'file' && side.bytes?.includes(0) === false

/** Git may have checked the two out with different line ends. */
function withEndsOf(model: Side, base: Side, side: Side): Side {
  if (![model, base, side].every(isText)) return side
  const [wanted, had] = [model, base].map((each) => bytesOf(each)!.includes('\r\n'))
  if (wanted === had) return side
  const text = bytesOf(side)!
    .toString('latin1')
    .replace(/\r?\n/g, wanted ? '\r\n' : '\n')
  return { ...side!, bytes: Buffer.from(text, 'latin1') }
}

async function mergeText(git: Git, scratch: string, sides: Side[]) {
  const folder = mkdtempSync(join(scratch, '.merge-'))
  try {
    const paths = sides.map((side, at) => {
      writeFileSync(join(folder, String(at)), bytesOf(side) ?? '')
      return join(folder, String(at))
    })
    const labels = ['worktree', 'base', 'project'].flatMap((label) => ['-L', label])
    const failure: unknown = await git(['merge-file', '--diff3', ...labels, ...paths]).then(
      () => {},
      (error) => error,
    )
    const bytes = readFileSync(paths[0]!)
    if (failure && !bytes.includes(CONFLICT_START)) throw failure
    return { bytes, isClean: !failure }
  } finally {
    removePath(folder)
  }
}

/** What the project's file should become, or else a conflict, with markers where it is text. */
export type Merged = { result: Side } | { marked: Side | undefined }

export async function merge(git: Git, scratch: string, versions: Versions): Promise<Merged> {
  const { home } = versions
  const [base = null, work = null] = [versions.base, versions.work].map((side) =>
    withEndsOf(home, versions.base, side),
  )
  const withMode = (side: Side): Merged => {
    if (side?.type !== 'file' || home?.type !== 'file') return { result: side }
    const isChanged = work && (!base || isExecutable(base.mode) !== isExecutable(work.mode))
    return { result: { ...side, mode: isChanged ? work.mode : home.mode } }
  }
  if (isSameContent(base, work) || isSameContent(home, work)) return withMode(home)
  if (isSameContent(base, home)) return withMode(work)
  // A folder where a file was deleted holds files of its own, which are listed by themselves.
  if (!work && home?.type === 'folder') return { result: home }
  if (![base, work, home].every((side) => !side || isText(side))) return { marked: undefined }
  const { bytes, isClean } = await mergeText(git, scratch, [work, base, home])
  const merged = { ...(work ?? home)!, bytes }
  return isClean && work && home ? withMode(merged) : { marked: merged }
}

export const changesProject = ({ home }: Versions, merged: Merged): boolean =>
  !('result' in merged) ||
  (merged.result !== home &&
    (!isSameContent(merged.result, home) || merged.result?.mode !== home?.mode))
