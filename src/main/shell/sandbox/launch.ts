import { cpSync, mkdirSync, readlinkSync, renameSync, symlinkSync, unlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { messageOf } from '../../../shared/phrase.ts'
import { stampOf } from '../../files/stamp.ts'
import { entriesIn, namesIn, orUndefined, realOrSame, statsOf } from '../../files/stat.ts'
import { removeFolder } from '../remove-folder.ts'
import type { Backend } from './backend.ts'
import { settingsVariables } from './git-settings-script.ts'
import { hooksBeside, readSmallFile, SettingsCopy } from './git-settings.ts'
import { isToolName } from './home-layers.ts'
import type { Layout } from './layout.ts'
import { type PowerPaths, setAsideNew } from './new-power-paths.ts'
import { disarmNew, isNew } from './new-repositories.ts'
import { disarmNewTrees, ownSettingsOf } from './new-worktrees.ts'
import { isPrivate, isWritable, mountAt, privatePath, type Mount } from './planner.ts'
import { changeWithin, makeWay } from './private-files.ts'
import { serveCopies } from './shared-files.ts'
import { TamperGuard, type Reverted } from './tamper-guard.ts'
import { readOnlyVariable } from './whole-git.ts'

/** Git reads these in every repository, so they would change what a rule's `git status` runs. */
const PERSONAL_GIT_SETTINGS = ['.gitconfig', '.config/git/config']

/** Clears the way to each mount in a private folder, where a command may have left anything. */
function preparePrivateFolders({ mounts, links }: Layout): void {
  const within = (path: string) => {
    const around = mountAt(mounts, dirname(path))
    if (!around || !isPrivate(around)) return undefined
    return { top: privatePath(around, around.path), way: relative(around.path, path) }
  }
  for (const mount of mounts) {
    if (isPrivate(mount))
      mkdirSync(privatePath(mount, mount.path), { recursive: true, mode: 0o700 })
    const place = within(mount.path)
    if (!place) continue
    const { top, way } = place
    if (statsOf(mount.source ?? mount.path)?.isDirectory()) makeWay(top, way)
    else {
      if (way.includes('/')) makeWay(top, dirname(way))
      changeWithin(top, way, (path) => statsOf(path)?.isFile() || unlinkSync(path))
    }
  }
  // Two sandboxes that share a layer would trip over each other in making the same folder.
  for (const { path, layer } of mounts.filter((mount) => mount.path === realOrSame(homedir()))) {
    const folders = entriesIn(path).filter((entry) => entry.isDirectory() && isToolName(entry.name))
    if (layer) for (const { name } of folders) makeWay(layer, name)
  }
  for (const link of links) {
    const place = within(link)
    if (!place) continue
    changeWithin(place.top, place.way, (path) => {
      if (orUndefined(() => readlinkSync(path)) === readlinkSync(link)) return
      if (statsOf(path)) renameSync(path, `${path}.${Date.now()}`)
      symlinkSync(readlinkSync(link), path)
    })
  }
}

function stampAt(path: string): string {
  const stats = statsOf(path)
  return stats ? stampOf(stats) : ''
}

const contentOf = (folder: string): string =>
  JSON.stringify(namesIn(folder).map((name) => [name, readSmallFile(join(folder, name))]))

export interface LaunchOptions {
  backend: Backend
  scratch: string
  /** Where that which is taken back is moved. */
  quarantine: string
  /** The git folders that the layout protects, and those that there are now. */
  gitFolders: { known: string[]; find: () => Promise<string[]> }
  /** The same for working trees. */
  trees: LaunchOptions['gitFolders']
  /** The same for what grants power in subfolders. */
  powerPaths: { known: PowerPaths; find: () => Promise<PowerPaths> }
  /** And for what the person's rules deny writing. */
  lockedPaths: LaunchOptions['powerPaths']
}

/** One sandbox's own files, from its start to its end, and the care that each command needs. */
export class Launch {
  readonly mounts: Mount[]
  /** For the backend's own files. */
  readonly scratch: string
  /** A command has changed one of its copies, so the next needs a new sandbox. */
  isSpent = false
  hasRun = false
  #takenAt = 0
  /** Of the layout's watched files, as they were then. */
  #stamps: string[] = []
  readonly #gitFolders: LaunchOptions['gitFolders']
  readonly #trees: LaunchOptions['trees']
  readonly #powerPaths: LaunchOptions['powerPaths']
  readonly #lockedPaths: LaunchOptions['lockedPaths']
  readonly #layout: Layout
  readonly #guard: TamperGuard
  readonly #settings: SettingsCopy[]
  readonly #hooks: { path: string; copy: string; content: string }[]
  readonly #gitVariables: Record<string, string>
  #settling: Promise<unknown> = Promise.resolve()
  readonly #copies: Disposable | undefined
  readonly #holds = new Set<Promise<void>>()
  #isDisposed = false

  constructor(
    layout: Layout,
    { backend, scratch, quarantine, gitFolders, trees, powerPaths, lockedPaths }: LaunchOptions,
  ) {
    this.#powerPaths = powerPaths
    this.#lockedPaths = lockedPaths
    this.#gitFolders = gitFolders
    this.#trees = trees
    this.#layout = layout
    this.scratch = scratch
    mkdirSync(scratch, { recursive: true, mode: 0o700 })
    if (backend.hasNamespaces) preparePrivateFolders(layout)
    this.#settings = layout.settings.map((path, index) => {
      const hasHooksFolder = layout.viewedHooks.includes(hooksBeside(path))
      return new SettingsCopy(path, join(scratch, `settings-${index}`), hasHooksFolder)
    })
    this.#hooks = (backend.canLink ? layout.generatedHooks : []).map((path, index) => {
      const copy = join(scratch, `hooks-${index}`)
      cpSync(path, copy, { recursive: true, verbatimSymlinks: true })
      return { path, copy, content: contentOf(copy) }
    })
    const replaced = layout.mounts.map((mount): Mount => {
      const source = this.#hooks.find(({ path }) => path === mount.path)?.copy
      const link = this.#settings.find(({ path }) => path === mount.path)?.link
      const view = this.#settings.find(({ hooks }) => hooks?.path === mount.path)?.hooks
      return source ? { path: mount.path, access: 'write', source } : (view ?? { ...mount, link })
    })
    this.mounts = backend.canLink
      ? [...replaced, ...this.#settings.map(({ mount }) => mount)]
      : [
          ...layout.mounts,
          ...this.#settings.map(({ folder }): Mount => ({ path: folder, access: 'write' })),
        ]
    // Seatbelt, unlike a mount, can protect a link or a name that is not there yet.
    if (!backend.hasNamespaces) {
      for (const path of layout.fixed.keys()) this.mounts.push({ path, access: 'read' })
    }
    const hasHusky = layout.generatedHooks.length > 0
    this.#gitVariables = backend.canLink ? {} : settingsVariables(this.#settings, hasHusky)
    if (layout.hasSharedFiles && backend.canLink) this.#copies = serveCopies(scratch, layout.mounts)
    this.#guard = new TamperGuard(layout, quarantine)
    this.take()
  }

  /** Call it when it is handed to a command. */
  take(): void {
    this.#takenAt = Date.now()
    this.#stamps = this.#layout.watched.map(stampAt)
  }

  /** Keeps its files past the end of its shell, for a command that is yet to be settled. */
  hold(): Disposable {
    const { promise, resolve } = Promise.withResolvers<void>()
    this.#holds.add(promise)
    return {
      [Symbol.dispose]: () => {
        this.#holds.delete(promise)
        resolve()
      },
    }
  }

  /** Tells the scripts before git what it cannot write in a working tree. */
  get variables(): Record<string, string> {
    const { mounts, fixed, outerTree, unwritable } = this.#layout
    const isInTree = (path: string) => isWritable(mountAt(mounts, dirname(path)))
    const kept = mounts.filter((mount) => !isWritable(mount) && isInTree(mount.path))
    const readOnly = [...kept.map(({ path }) => path), ...fixed.keys(), outerTree ?? []]
      .flat()
      .filter((path) => !path.includes('/.git/'))
    if (readOnly.length === 0) return this.#gitVariables
    const writable = mounts.filter((mount) => mount.access === 'write' && isWritable(mount))
    const open = writable.map(({ path }) => path)
    return { ...this.#gitVariables, ...readOnlyVariable(readOnly, open, unwritable) }
  }

  /**
   * Keeps what is harmless, and returns what it did not keep. Behind a background command the
   * person goes on working, so a protected name that has appeared since may well be theirs.
   */
  settle(isBackground: boolean): Promise<Reverted[]> {
    if (this.#isDisposed) return Promise.resolve([])
    this.hasRun = true
    const reverted = [
      ...(isBackground ? [] : this.#guard.restore()),
      ...this.#dropPersonalSettings(),
    ]
    for (const hooks of this.#hooks) {
      const content = contentOf(hooks.copy)
      if (content === hooks.content) continue
      hooks.content = content
      this.isSpent = true
      reverted.push({ path: hooks.path })
    }
    const settled = this.#settling.then(async () => {
      for (const copy of this.#settings) reverted.push(...(await this.#adopt(copy)))
      return isBackground ? reverted : [...reverted, ...(await this.#disarmNew())]
    })
    return (this.#settling = settled)
  }

  async dispose(): Promise<void> {
    while (this.#holds.size > 0) await Promise.all(this.#holds)
    this.#isDisposed = true
    this.#guard.dispose()
    this.#copies?.[Symbol.dispose]()
    await this.#settling
    await removeFolder(this.scratch)
  }

  async #disarmNew(): Promise<Reverted[]> {
    const { known: before, find } = this.#gitFolders
    // It fails once the project is closed.
    const [after, trees, power, locked] = await Promise.all([
      find().catch(() => []),
      this.#trees.find().catch(() => []),
      this.#powerPaths.find().catch(() => []),
      this.#lockedPaths.find().catch(() => []),
    ])
    const { mounts, watched } = this.#layout
    const changed = [
      ...watched.filter((path, at) => stampAt(path) !== this.#stamps[at]),
      // A read-only file moves with its folder.
      ...this.#layout.locked.filter((path) => !statsOf(path)),
    ]
    const made = trees.filter(
      (tree) => !this.#trees.known.includes(tree) && isNew(join(tree, '.git'), this.#takenAt),
    )
    const settings = made.flatMap(ownSettingsOf)
    const repositories = { mounts, before, after, settings, since: this.#takenAt }
    return [
      ...changed.map((path) => ({ path, isDenied: true })),
      ...setAsideNew(this.#powerPaths.known, power, mounts),
      ...setAsideNew(this.#lockedPaths.known, locked, mounts).map((one) => ({
        ...one,
        isDenied: true,
      })),
      ...(await disarmNew(repositories, join(this.scratch, 'draft'))),
      ...disarmNewTrees(this.#trees.known, made, mounts),
    ]
  }

  async #adopt(copy: SettingsCopy): Promise<Reverted[]> {
    const isChangeable = (path: string) => isWritable(mountAt(this.#layout.mounts, path))
    try {
      const settings = await copy.adopt({ isChangeable })
      if (settings) this.isSpent = true
      return settings?.length ? [{ path: copy.path, settings }] : []
    } catch (error) {
      this.isSpent = true
      return [{ path: copy.path, problem: messageOf(error) }]
    }
  }

  #dropPersonalSettings(): Reverted[] {
    const reverted: Reverted[] = []
    for (const name of PERSONAL_GIT_SETTINGS) {
      const path = join(realOrSame(homedir()), name)
      const mount = mountAt(this.#layout.mounts, path)
      if (!mount || !isPrivate(mount) || this.#layout.links.includes(path)) continue
      changeWithin(privatePath(mount, mount.path), relative(mount.path, path), (copy) => {
        if (!statsOf(copy)) return
        unlinkSync(copy)
        this.isSpent = true
        reverted.push({ path })
      })
    }
    return reverted
  }
}
