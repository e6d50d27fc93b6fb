// The app's own changes to folders that sandboxed commands write too.
import { closeSync, constants, mkdirSync, openSync, unlinkSync } from 'node:fs'
import { join } from 'node:path'
import { entriesIn, orUndefined, statsOf } from '../../files/stat.ts'

const FOLDER_ONLY = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW

/**
 * Gives `visit` each name on the way, spelled through its folder's descriptor. A command may swap
 * any of them for a link at any moment, which must never lead the app to the person's own files.
 */
function along(top: string, names: string[], visit: (path: string, index: number) => void): void {
  const open: number[] = []
  orUndefined(() => {
    let path = top
    for (const [index, name] of names.entries()) {
      open.push(openSync(path, FOLDER_ONLY))
      path = `/proc/self/fd/${open.at(-1)}/${name}`
      visit(path, index)
    }
  })
  for (const descriptor of open) closeSync(descriptor)
}

/** Calls `change` with a safe spelling of `top/way`, unless a link or a file lies on the way. */
export function changeWithin(top: string, way: string, change: (path: string) => void): void {
  const names = way.split('/')
  along(top, names, (path, index) => index === names.length - 1 && change(path))
}

/** Makes the folders `top/way`, in place of any link or file that a command has left there. */
export function makeWay(top: string, way: string): void {
  along(top, way.split('/'), (path) => {
    const stats = statsOf(path)
    if (stats?.isDirectory()) return
    if (stats) unlinkSync(path)
    mkdirSync(path, { mode: 0o700 })
  })
}

/**
 * Walks a layer for what hides newer work of the person's: a copy of a file that they have changed
 * since, or the mark of a deleted one. It yields often, with nothing, so that it can be paused.
 */
export function* staleEntries(
  layer: string,
  real: string,
  way = '',
): Generator<string | undefined> {
  for (const entry of entriesIn(join(layer, way))) {
    const child = join(way, entry.name)
    const theirs = statsOf(join(real, child))
    if (!theirs) yield
    else if (!entry.isDirectory()) {
      const isOlder = (statsOf(join(layer, child))?.ctimeMs ?? Infinity) < theirs.ctimeMs
      yield isOlder ? child : undefined
    } else if (theirs.isDirectory()) yield* staleEntries(layer, real, child)
  }
}
