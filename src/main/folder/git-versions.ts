// What git holds of a file, in the form that it would have in the working tree.
import { createHash, hash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { statsOf } from '../files/stat.ts'
import { answerOf } from './git-branch.ts'
import type { Git } from './git.ts'

const LFS_POINTER = /^version https:\/\/git-lfs[^\n]*\noid sha256:([\da-f]{64})\nsize (\d+)\n$/
const MAX_POINTER_BYTES = 1024

export const nulSeparated = (items: string[]): string => items.map((item) => `${item}\0`).join('')
export const splitAtNul = (output: Buffer): string[] => String(output).split('\0').slice(0, -1)

/** For each path, the value of each attribute that it has. */
export async function attributesOf(git: Git, paths: string[], names: string[]) {
  const found = new Map<string, Record<string, string>>()
  if (paths.length === 0) return found
  const items = splitAtNul(
    await git(['check-attr', '-z', '--stdin', ...names], nulSeparated(paths)),
  )
  for (let at = 0; at < items.length; at += 3) {
    const [path = '', name = '', value = ''] = items.slice(at, at + 3)
    if (value !== 'unspecified') found.set(path, { ...found.get(path), [name]: value })
  }
  return found
}

/** By hash. One that is missing, or larger than `maxBytes`, is left out. */
export async function readBlobs(git: Git, hashes: string[], maxBytes: number) {
  const blobs = new Map<string, Buffer>()
  if (hashes.length === 0) return blobs
  const sizes = String(await git(['cat-file', '--batch-check'], `${hashes.join('\n')}\n`))
  const wanted = sizes
    .split('\n')
    .map((line) => line.split(' '))
    .filter(([, type, size]) => type === 'blob' && Number(size) <= maxBytes)
  const output = await git(['cat-file', '--batch'], wanted.map(([name]) => `${name}\n`).join(''))
  let at = 0
  for (const [name = '', , size] of wanted) {
    const start = output.indexOf('\n', at) + 1
    blobs.set(name, output.subarray(start, start + Number(size)))
    at = start + Number(size) + 1
  }
  return blobs
}

function pointerIn(blob: Buffer | undefined) {
  const [, id, size] = LFS_POINTER.exec(blob?.toString('latin1', 0, 300) ?? '') ?? []
  return id ? { id, size: Number(size) } : undefined
}

/** Whether the file is what this LFS pointer stands for. */
async function matchesPointer(path: string, blob: Buffer | undefined): Promise<boolean> {
  const pointer = pointerIn(blob)
  const stats = statsOf(path)
  if (!pointer || !stats?.isFile() || stats.size !== pointer.size) return false
  const digest = createHash('sha256')
  await pipeline(createReadStream(path), digest)
  return digest.digest('hex') === pointer.id
}

/** Those of these files that LFS stores. Filters are off, so git takes a touched one for changed. */
export async function lfsStates(git: Git, root: string, files: { path: string; hash: string }[]) {
  const filters = await attributesOf(
    git,
    files.map(({ path }) => path),
    ['filter'],
  )
  const stored = files.filter(({ path }) => filters.get(path)?.filter === 'lfs')
  const pointers = await readBlobs(
    git,
    stored.map(({ hash }) => hash),
    MAX_POINTER_BYTES,
  )
  const states = new Map<string, 'changed' | 'unchanged'>()
  for (const { path, hash } of stored) {
    const isSame = await matchesPointer(join(root, path), pointers.get(hash))
    states.set(path, isSame ? 'unchanged' : 'changed')
  }
  return states
}

export const commonFolderOf = (git: Git): Promise<string | undefined> =>
  answerOf(git, 'rev-parse', '--path-format=absolute', '--git-common-dir')

async function lfsContent(git: Git, blob: Buffer, maxBytes: number): Promise<Buffer | null> {
  const pointer = pointerIn(blob)
  if (!pointer || pointer.size > maxBytes) return null
  const { id } = pointer
  const objects = join((await commonFolderOf(git)) ?? '', 'lfs', 'objects')
  const bytes = await readFile(join(objects, id.slice(0, 2), id.slice(2, 4), id)).catch(() => null)
  return bytes && hash('sha256', bytes) === id ? bytes : null
}

export interface Wanted {
  path: string
  hash: string
  /** The file as it is on disk, whose line ends count. Null if it is not there. */
  present: Buffer | null
}

/** Null for one that is too large, or that only a program of the repository's could produce. */
export async function checkedOut(git: Git, wanted: Wanted[], maxBytes: number) {
  if (wanted.length === 0) return []
  const names = ['filter', 'text', 'eol', 'working-tree-encoding']
  const [blobs, attributes, autoCrlf] = await Promise.all([
    readBlobs(
      git,
      wanted.map((each) => each.hash),
      maxBytes,
    ),
    attributesOf(
      git,
      wanted.map(({ path }) => path),
      names,
    ),
    wanted.some(({ present }) => present?.includes('\r\n') ?? true)
      ? answerOf(git, 'config', '--type=bool-or-str', 'core.autocrlf')
      : undefined,
  ])
  const convert = async ({ path, hash: name, present }: Wanted): Promise<Buffer | null> => {
    const blob = blobs.get(name)
    const { filter, text, eol, 'working-tree-encoding': encoding } = attributes.get(path) ?? {}
    if (!blob) return null
    if (filter && filter !== 'unset') return lfsContent(git, blob, maxBytes)
    const isNormalised =
      text !== 'unset' && Boolean(text ?? eol ?? (autoCrlf ?? 'false') !== 'false')
    if (encoding || (isNormalised && !present))
      return git(['cat-file', '--filters', `--path=${path}`, name])
    if (!isNormalised || !present?.includes('\r\n') || blob.includes('\r') || blob.includes(0))
      return blob
    return Buffer.from(blob.toString('latin1').replaceAll('\n', '\r\n'), 'latin1')
  }
  const converted: (Buffer | null)[] = []
  for (const each of wanted) converted.push(await convert(each))
  return converted
}
