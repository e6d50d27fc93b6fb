// A sample names no place of the machine that wrote it. These put stand-ins in, and take them out.
import { existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { folderDataDir } from '../../src/main/session/identity.ts'

const FOLDERS = ['project', 'repository', 'library']

const standIn = (name) => ({ path: `/sample/${name}`, hash: name, inode: '1', born: '1' })

function described(path) {
  const { ino, birthtimeNs } = statSync(path, { bigint: true })
  return { path, hash: basename(folderDataDir('', path)), inode: `${ino}`, born: `${birthtimeNs}` }
}

export const STAND_INS = { url: 'http://sample.invalid', folders: FOLDERS.map(standIn) }

export const placesOf = ({ url, ...paths }) => ({
  url,
  folders: FOLDERS.map((name) => described(paths[name])),
})

/** Every file under `folder`, hidden ones too. */
export const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))

const inJson = (text) => JSON.stringify(text).slice(1, -1)

function rewrite(path, change) {
  writeFileSync(path, change(readFileSync(path, 'utf8')))
}

export function relocate(dataDir, from, to) {
  const pairs = from.folders.map((folder, at) => [folder, to.folders[at]])
  for (const path of filesUnder(dataDir).filter((name) => /\.jsonl?$/.test(name))) {
    rewrite(path, (text) => text.replaceAll(from.url, to.url))
    for (const [old, next] of pairs) {
      rewrite(path, (text) =>
        text
          .replaceAll(inJson(old.path), () => inJson(next.path))
          .replaceAll(`../${basename(old.path)}/`, `../${basename(next.path)}/`),
      )
    }
  }
  for (const [old, { hash, inode, born }] of pairs) {
    const named = readdirSync(dataDir, { recursive: true, encoding: 'utf8' })
    for (const name of named.filter((each) => basename(each) === old.hash))
      renameSync(join(dataDir, name), join(dataDir, dirname(name), hash))
    // The grants hold only in the very folder in which they were made.
    const place = join(dataDir, 'folders', hash, 'place.json')
    if (existsSync(place))
      rewrite(place, (text) => JSON.stringify({ ...JSON.parse(text), mark: { inode, born } }))
  }
}
