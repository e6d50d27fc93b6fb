import { randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { Undo } from '../../../src/main/undo/undo.ts'
import { Folder as FolderService } from '../../../src/main/folder/folder.ts'
import { UNDO_LIMITS } from '../../../src/shared/changes.ts'
import { bash } from '../../support/bash.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'

export { bash }

export const COMMIT = 'git -c user.name=test -c user.email=test@example.com commit -qm'

export const FLIP_THROUGH_MMAP = `python3 -ISc 'import mmap, sys
with open(sys.argv[1], "r+b") as f: mmap.mmap(f.fileno(), 0)[0] ^= 1'`

/** Every path's type, mode and bytes. Names are read as bytes too. */
export function treeOf(root) {
  const tree = {}
  const walk = (folder) => {
    const placeOf = (path) => Buffer.concat([Buffer.from(root), Buffer.from(path, 'latin1')])
    for (const name of fs.readdirSync(placeOf(folder), 'latin1')) {
      const path = `${folder}/${name}`
      const stats = fs.lstatSync(placeOf(path))
      const mode = (stats.mode & 0o7777).toString(8)
      if (stats.isSymbolicLink()) tree[path] = `link ${fs.readlinkSync(placeOf(path), 'latin1')}`
      else if (stats.isFile()) tree[path] = `${mode} ${fs.readFileSync(placeOf(path), 'latin1')}`
      else tree[path] = `folder ${mode}`
      if (stats.isDirectory()) walk(path)
    }
  }
  walk('')
  return tree
}

export const bytesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .reduce((sum, name) => sum + fs.lstatSync(join(folder, name)).size, 0)

/** An open folder in which conversations `one` and `two` work. */
export class Folder {
  root
  dataDir
  limits
  #opened
  #service

  constructor(files = {}, { setUp = '', limits = {}, dataInside = false } = {}) {
    this.root = tempFolder(files)
    this.dataDir = join(dataInside ? join(this.root, 'app') : tempFolder(), 'folders', 'hash')
    this.limits = { ...UNDO_LIMITS, ...limits }
    fs.mkdirSync(this.dataDir, { recursive: true })
    if (setUp) this.person(setUp)
    onTestFinished(() => this.close())
  }

  get service() {
    this.#opened ??= new FolderService(this.root, this.dataDir, join(this.dataDir, '../..'))
    return (this.#service ??= new Undo(this.#opened, this.limits))
  }

  async close() {
    await this.#service?.dispose()
    await this.#opened?.dispose()
    this.#service = this.#opened = undefined
  }

  path = (name) => join(this.root, name)
  has = (name) => fs.existsSync(this.path(name))
  read = (name) => fs.readFileSync(this.path(name), 'utf8')
  tree = () => treeOf(this.root)
  person = (script) => bash(this.root, script)

  async call(run, { paths, conversationId = 'one', callId = randomUUID(), signal } = {}) {
    signal ??= new AbortController().signal
    const call = { conversationId, callId, paths, signal }
    return (await this.service.capture(call, async () => run())).changes
  }

  command = (script, options?) => this.call(() => this.person(script), options)

  write = (name, content, options?) =>
    this.call(() => writeFiles(this.root, { [name]: content }), {
      paths: [this.path(name)],
      ...options,
    })

  /** Begins a command, and gives the function that ends it. */
  async begin(options?) {
    const [begun, ended] = [Promise.withResolvers(), Promise.withResolvers()]
    const changes = this.call(() => (begun.resolve(), ended.promise), options)
    await begun.promise
    return () => (ended.resolve(), changes)
  }

  plan = (...changes) => this.service.plan(changes.map(({ id }) => id))

  undo = (changes, choice?) =>
    this.service.undo(
      'one',
      [changes].flat().map(({ id }) => id),
      choice,
    )
}

export const linesOf = ({ files }) => files.map(({ kind, path }) => `${kind} ${path}`)
