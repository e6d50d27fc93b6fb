import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { CACHE, times } from './measure.ts'

export const SMALL = 200
export const LARGE = 50_000
/** Ten different searches each find one file in every ten thousand. */
export const SEARCHES = 10

export const sourceLine = (file: number | string, line: number): string =>
  `export const entry_${file}_${line} = lookup(${line}, 'name')`
export const sourceOf = (file: number | string, lines = 500): string =>
  times(lines, (line) => `${sourceLine(file, line)}\n`).join('')

const searchFinding = (file: number): number | undefined =>
  file % 1000 === 500 ? Math.floor(file / 1000) % SEARCHES : undefined

export function pathOf(file: number): string {
  const search = searchFinding(file)
  const name = search === undefined ? `m${file}.ts` : `m${file}.sort${search}.ts`
  return `src/area${Math.floor(file / 1000)}/part${Math.floor(file / 25) % 40}/${name}`
}

export const foundBy = (search: number): string[] =>
  times(LARGE, (file) => file)
    .filter((file) => searchFinding(file) === search)
    .map(pathOf)

export const gitIn = (root: string, ...args: string[]) => execFileSync('git', args, { cwd: root })

/** Makes the folder a repository of one commit, in which anyone can make another. */
export function commitAll(root: string): void {
  gitIn(root, 'init', '-q')
  gitIn(root, 'config', 'user.name', 'bench')
  gitIn(root, 'config', 'user.email', 'bench@example.invalid')
  gitIn(root, 'config', 'gc.auto', '0')
  gitIn(root, 'add', '.')
  gitIn(root, 'commit', '-qm', 'Start')
  gitIn(root, 'gc', '-q')
}

/** Beyond this, a folder has empty files and no git, or making it would take an hour. */
const MOST_IN_GIT = 500_000

/** A git repository of this many files, with a fifth as many again ignored, as it was first made. */
export function folderOf(files: number): string {
  const root = join(CACHE, `folder-${files}`)
  function put(path: string, text: string): void {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text)
  }

  if (existsSync(`${root}.made`)) {
    if (files > MOST_IN_GIT) return root
    gitIn(root, 'checkout', '-q', '.')
    gitIn(root, 'clean', '-qfd')
    return root
  }
  rmSync(root, { recursive: true, force: true })
  put('.gitignore', 'node_modules/\n')
  if (files > MOST_IN_GIT) {
    for (let file = 0; file < files; file++) put(pathOf(file), '')
    writeFileSync(`${root}.made`, '')
    return root
  }
  for (let file = 0; file < files; file++) {
    const search = searchFinding(file)
    put(
      pathOf(file),
      sourceOf(file, file < SMALL ? 500 : 20) +
        (search === undefined ? '' : `// marker_${search}\n`),
    )
    if (file >= SMALL && file % 5 === 0)
      put(`node_modules/lib${file % 2000}/${file}.js`, sourceOf(file, 20))
  }
  commitAll(root)
  writeFileSync(`${root}.made`, '')
  return root
}
