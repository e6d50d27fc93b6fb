// Git keeps every version of a file that was ever added. Hiding these too, and nothing else of the
// repository, lets git go on working in the sandbox while it cannot show a denied file.
import { hash } from 'node:crypto'
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { namesIn, realOrSame } from '../files/stat.ts'
import { StatCache } from '../files/stat-cache.ts'
import { git } from '../folder/git.ts'
import type { Mount } from '../shell/sandbox/layout.ts'

const EVERYTHING = ['--objects', '--all', '--reflog', '--indexed-objects', '--missing=allow-any']
/** One of these changes whenever git takes in new content. */
const SIGNS_OF_CHANGE = ['index', 'logs/HEAD', 'FETCH_HEAD', 'objects', 'objects/pack']

interface GitObject {
  id: string
  path: string
}

const hidden = (path: string): Mount => ({ path, access: 'hidden' })
const loosePath = (objects: string, id: string) => join(objects, id.slice(0, 2), id.slice(2))
const linesOf = (text: string, end = '\n') => text.split(end).filter(Boolean)

async function listObjects(worktree: string, ...options: string[]): Promise<GitObject[]> {
  return linesOf(await git(worktree, ['rev-list', ...EVERYTHING, ...options])).map((line) => {
    const [id = '', ...words] = line.split(' ')
    return { id, path: words.join(' ') }
  })
}

/** Content that an allowed file has too, as all empty files do, is no secret. */
async function deniedBlobs(worktree: string, isDenied: (path: string) => boolean) {
  const indexed = linesOf(await git(worktree, ['ls-files', '--stage', '-z']), '\0').map((line) => ({
    id: line.split(' ')[1] ?? '',
    path: line.slice(line.indexOf('\t') + 1),
  }))
  const isSecret = ({ path }: GitObject) => path !== '' && isDenied(join(worktree, path))
  const open = new Set(indexed.filter((blob) => !isSecret(blob)).map(({ id }) => id))
  const blobs = [...indexed, ...(await listObjects(worktree, '--filter=object:type=blob'))]
  return new Set(blobs.filter((blob) => !open.has(blob.id) && isSecret(blob)).map(({ id }) => id))
}

/** The copies of denied files in the repositories of one open folder. */
export class GitCopies {
  readonly #packsDir: string
  readonly #known = new Map<string, { key: string; disk: StatCache; mounts: Mount[] }>()

  constructor(packsDir: string) {
    this.#packsDir = packsDir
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
    const denied = await deniedBlobs(worktree, isDenied)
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
    if (process.platform !== 'linux') return [...mounts, hidden(packs)]
    const source = await this.#packWithout(denied, worktree, objects)
    return [...mounts, { path: packs, access: 'read', source } satisfies Mount]
  }

  /** A pack of all that the repository has packed, except for `denied`. Returns its folder. */
  async #packWithout(denied: Set<string>, worktree: string, objects: string): Promise<string> {
    const nameOf = (parts: string[]) => hash('sha256', parts.join()).slice(0, 16)
    const parent = join(this.#packsDir, nameOf([objects]))
    const store = join(parent, nameOf([...namesIn(join(objects, 'pack')), ...denied].sort()))
    const packs = join(store, 'objects', 'pack')
    if (namesIn(packs).some((name) => /^pack-.*\.idx$/.test(name))) return packs

    rmSync(parent, { recursive: true, force: true })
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
