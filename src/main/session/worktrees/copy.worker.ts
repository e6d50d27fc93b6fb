// Copies, never links: what is changed in a worktree must not reach the project's own files.
import * as fs from 'node:fs'
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { isWithin } from '../../files/paths.ts'
import { serve } from '../../files/worker.ts'

/** Installers write the project's path into these. Left so, `pip` would install into the project. */
const NAMES_ITS_PLACE =
  /[\\/](\.?bin|Scripts)[\\/][^\\/]+$|\.(pth|egg-link)$|[\\/](__editable__[^\\/]*|pyvenv\.cfg|direct_url\.json|\.modules\.yaml|\.pnpm-workspace-state[^\\/]*)$/
const MAX_REWRITTEN_BYTES = 1024 * 1024

class Copier {
  readonly #from: string
  readonly #to: string
  readonly #ownPath: RegExp

  constructor(from: string, to: string) {
    this.#from = from
    this.#to = to
    this.#ownPath = new RegExp(`(?<![\\w.-])${RegExp.escape(asBytes(from))}(?![\\w.-])`, 'g')
  }

  copy(source: string, target: string, entry: fs.Dirent | fs.Stats): void {
    if (entry.isSymbolicLink()) return this.#link(source, target)
    if (entry.isFile()) return this.#file(source, target)
    if (!entry.isDirectory()) return
    fs.mkdirSync(target, { recursive: true })
    for (const child of fs.readdirSync(source, { withFileTypes: true }))
      this.copy(source + sep + child.name, target + sep + child.name, child)
  }

  #file(source: string, target: string): void {
    // Where the disk can, the copy shares its blocks until one of the two is written.
    fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL)
    if (!NAMES_ITS_PLACE.test(source) || fs.statSync(target).size > MAX_REWRITTEN_BYTES) return
    const text = fs.readFileSync(target, 'latin1')
    const moved = text.replace(this.#ownPath, () => asBytes(this.#to))
    if (moved === text) return
    // A program with the path built in would run the project's environment.
    if (text.includes('\0')) return source.endsWith('.exe') ? fs.rmSync(target) : undefined
    const { mode } = fs.statSync(target)
    fs.rmSync(target)
    fs.writeFileSync(target, withQuotedInterpreter(moved, asBytes(this.#to)), {
      encoding: 'latin1',
      mode,
    })
  }

  /** A link into the project leads to the same place in the worktree. */
  #link(source: string, target: string): void {
    const written = fs.readlinkSync(source)
    const place = resolve(dirname(source), written)
    const inside = isAbsolute(written) ? join(this.#to, relative(this.#from, place)) : written
    const isFolder = fs.statSync(source, { throwIfNoEntry: false })?.isDirectory()
    fs.symlinkSync(
      isWithin(this.#from, place) ? inside : place,
      target,
      isFolder ? 'junction' : 'file',
    )
  }
}

const asBytes = (text: string): string => Buffer.from(text).toString('latin1')

/** A `#!` line ends at a space, and on macOS the app's data has one. This is a script to sh and to Python. */
function withQuotedInterpreter(script: string, folder: string): string {
  const line = /^#!(.*python[\d.]*)\r?\n/.exec(script)
  if (!line?.[1]?.startsWith(folder) || !folder.includes(' ')) return script
  return `#!/bin/sh\n'''exec' "${line[1]}" "$0" "$@"\n' '''\n${script.slice(line[0].length)}`
}

const api = {
  /** `path` is relative to both folders. If it is itself a link, what it leads to is copied. */
  copy(from: string, to: string, path: string): void {
    const [source, target] = [join(from, path), join(to, path)]
    fs.mkdirSync(dirname(target), { recursive: true })
    new Copier(from, to).copy(source, target, fs.statSync(source))
  },
}
export type CopyApi = typeof api

serve(api)
