// Git keeps every version of a file that was ever added. Hiding these too, and nothing else of the
// repository, lets git go on working in the sandbox while it cannot show a denied file.
import { hash } from 'node:crypto'
import { chmodSync, existsSync, mkdirSync, truncateSync, utimesSync, writeFileSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { removePath } from '../files/held.ts'
import { namesIn, realOrSame, statsOf } from '../files/stat.ts'
import { StatCache } from '../files/stat-cache.ts'
import { git } from '../folder/git.ts'
import { isEnvTemplate } from '../folder/kinds.ts'
import type { Mount } from '../shell/sandbox/layout.ts'

const EVERYTHING = ['--objects', '--all', '--reflog', '--indexed-objects', '--missing=allow-any']
/** One of these changes whenever git takes in new content. */
const SIGNS_OF_CHANGE = ['index', 'logs/HEAD', 'FETCH_HEAD', 'objects', 'objects/pack']

interface GitObject {
  id: string
  path: string
}

const hidden = (path: string): Mount => ({ path, access: 'hidden' })
const shownFrom = (path: string, source: string): Mount => ({ path, access: 'read', source })
const loosePath = (objects: string, id: string) => join(objects, id.slice(0, 2), id.slice(2))
const linesOf = (text: string, end = '\n') => text.split(end).filter(Boolean)

async function listObjects(worktree: string, ...options: string[]): Promise<GitObject[]> {
  return linesOf(await git(worktree, ['rev-list', ...EVERYTHING, ...options])).map((line) => {
    const [id = '', ...words] = line.split(' ')
    return { id, path: words.join(' ') }
  })
}

/** Git reads a file again that is as new as the index, as in a new worktree. A hidden one it cannot. */
async function settleIndex(worktree: string, paths: string[]): Promise<void> {
  const index = resolve(
    worktree,
    (await git(worktree, ['rev-parse', '--git-path', 'index'])).trim(),
  )
  const secondOf = (path: string) => Math.floor((statsOf(path)?.mtimeMs ?? 0) / 1000)
  const written = secondOf(index)
  if (!paths.some((path) => secondOf(join(worktree, path)) === written)) return
  await delay(Math.min(1050, Math.max(0, written * 1000 + 1050 - Date.now())))
  // It fails while another git has the index, and git then only takes the file for changed.
  await git(worktree, ['update-index', '-q', '--refresh']).catch(() => {})
}

/** Content that an allowed file has too, as all empty files do, is no secret. */
async function deniedBlobs(worktree: string, isDenied: (path: string) => boolean) {
  const indexed = linesOf(await git(worktree, ['ls-files', '--stage', '-z']), '\0').map((line) => ({
    id: line.split(' ')[1] ?? '',
    path: line.slice(line.indexOf('\t') + 1),
  }))
  const isSecret = ({ path }: GitObject) => path !== '' && isDenied(join(worktree, path))
  await settleIndex(
    worktree,
    indexed.filter(isSecret).map(({ path }) => path),
  )
  const open = new Set(indexed.filter((blob) => !isSecret(blob)).map(({ id }) => id))
  const blobs = [...indexed, ...(await listObjects(worktree, '--filter=object:type=blob'))]
  return blobs.filter((blob) => !open.has(blob.id) && isSecret(blob))
}

/** A commit checks that each object exists. Empty files in a borrowed store say so, and hold nothing. */
function declareUnreadable(ids: Set<string>, packs: string, info: string): void {
  for (const path of [...ids].map((id) => loosePath(join(packs, 'denied'), id))) {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, '')
  }
  mkdirSync(info, { recursive: true })
  writeFileSync(join(info, 'alternates'), 'pack/denied\n')
}

/** The copies of denied files in the repositories of one open folder. */
export class GitCopies {
  readonly #packsDir: string
  readonly #known = new Map<string, { key: string; disk: StatCache; mounts: Mount[] }>()

  constructor(packsDir: string) {
    this.#packsDir = packsDir
  }

  /** Hides a file behind an unreadable blank of its size and age, which git takes for unchanged. */
  blankFor(path: string): Mount {
    const stats = statsOf(path)
    if (!stats?.isFile() || process.platform !== 'linux') return hidden(path)
    const [seconds, mode] = [Math.floor(stats.mtimeMs / 1000), stats.mode & 0o100]
    const blank = join(this.#packsDir, 'blanks', `${stats.size}-${seconds}-${mode}`)
    if (!existsSync(blank)) {
      mkdirSync(dirname(blank), { recursive: true, mode: 0o700 })
      writeFileSync(blank, '')
      truncateSync(blank, stats.size)
      utimesSync(blank, seconds, seconds)
      chmodSync(blank, mode)
    }
    return shownFrom(path, blank)
  }

  /** `key` changes when `isDenied` does. */
  async mounts(worktree: string, key: string, isDenied: (path: string) => boolean) {
    const known = this.#known.get(worktree)
    if (known?.key === key && known.disk.isCurrent()) return known.mounts

    const disk = new StatCache()
    const asked = SIGNS_OF_CHANGE.flatMap((name) => ['--git-path', name])
    const answer = await git(worktree, ['rev-parse', ...asked]).catch(() => undefined)
    // What our git cannot open, another program still may.
    if (answer === undefined) return [hidden(join(worktree, '.git', 'objects'))]
    const signs = linesOf(answer).map((path) => realOrSame(resolve(worktree, path)))
    for (const path of signs) disk.stat(path, true)
    const objects = signs[SIGNS_OF_CHANGE.indexOf('objects')]!
    const mounts = await this.#plan(worktree, objects, disk, isDenied).catch(() => [
      hidden(objects),
    ])
    this.#known.set(worktree, { key, disk, mounts })
    return mounts
  }

  async #plan(
    worktree: string,
    objects: string,
    disk: StatCache,
    isDenied: (path: string) => boolean,
  ) {
    const blobs = await deniedBlobs(worktree, isDenied)
    const denied = new Set(blobs.map(({ id }) => id))
    if (denied.size === 0) return []
    const borrowed = linesOf(disk.text(join(objects, 'info', 'alternates')))
    const mounts = [
      ...[...denied].map((id) => loosePath(objects, id)).filter((path) => existsSync(path)),
      ...borrowed.map((path) => resolve(objects, path)),
      join(objects, '..', 'lfs', 'objects'),
    ].map(hidden)
    const packs = join(objects, 'pack')
    if (namesIn(packs).length + borrowed.length === 0) return mounts
    // Only Linux can show one folder in the place of another.
    if (process.platform !== 'linux') {
      // Git hardly works without its packs, and the usual `.env*` also covers `.env.example`.
      const isHarmless = blobs.every(({ path }) => isEnvTemplate(basename(path)))
      return isHarmless ? mounts : [...mounts, hidden(packs)]
    }
    const source = await this.#packWithout(denied, worktree, objects)
    const info = join(source, '..', 'shown-info')
    declareUnreadable(denied, source, info)
    return [...mounts, shownFrom(packs, source), shownFrom(join(objects, 'info'), info)]
  }

  /** A pack of all that the repository has packed, except for `denied`. Returns its folder. */
  async #packWithout(denied: Set<string>, worktree: string, objects: string): Promise<string> {
    const nameOf = (parts: string[]) => hash('sha256', parts.join()).slice(0, 16)
    const parent = join(this.#packsDir, nameOf([objects]))
    const store = join(parent, nameOf([...namesIn(join(objects, 'pack')), ...denied].sort()))
    const packs = join(store, 'objects', 'pack')
    if (namesIn(packs).some((name) => /^pack-.*\.idx$/.test(name))) return packs

    removePath(parent)
    mkdirSync(store, { recursive: true, mode: 0o700 })
    const format = (await git(worktree, ['rev-parse', '--show-object-format'])).trim()
    await git(store, ['init', '--bare', '--template=', `--object-format=${format}`])
    writeFileSync(join(store, 'objects', 'info', 'alternates'), `${objects}\n`)
    // `git prune` deletes a loose object that it also finds in a pack, so those stay out of ours.
    const wanted = (await listObjects(worktree)).filter(
      ({ id }) => !denied.has(id) && !existsSync(loosePath(objects, id)),
    )
    const list = wanted.map(({ id }) => `${id}\n`).join('')
    await git(store, ['pack-objects', '--quiet', '--window=0', join(packs, 'pack')], list)
    return packs
  }
}
