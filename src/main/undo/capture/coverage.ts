import { dirname } from 'node:path'
import { ancestorsOf, childPath, nameOf } from '../../../shared/files.ts'
import type { Uncovered } from '../../../shared/changes.ts'
import { credentialPaths } from '../../shell/protected-paths.ts'
import { realOrSame } from '../../files/stat.ts'
import { pathFrom } from '../../files/paths.ts'
import { lookListed } from './disk.ts'
import { IgnoredFolders } from './ignored-folders.ts'

/** Nobody gives these names to their own work. */
const ALWAYS_GENERATED = new Set([
  'node_modules',
  'bower_components',
  '.pnpm-store',
  '__pycache__',
  '.tox',
  '.nox',
  '.mypy_cache',
  '.pytest_cache',
  '.ruff_cache',
  '.gradle',
  '.dart_tool',
  '.stack-work',
  '.next',
  '.nuxt',
  '.svelte-kit',
  '.turbo',
  '.parcel-cache',
  '.zig-cache',
])

/** These may well be source, so git has to say that they are ignored and hold nothing tracked. */
const OFTEN_GENERATED = new Set([
  'build',
  '_build',
  '.build',
  'dist',
  'out',
  'target',
  'obj',
  'coverage',
  '.cache',
  'vendor',
  'deps',
  'Pods',
  'DerivedData',
])

/** Folders that are generated if they hold this file. */
const MARKERS = new Map([
  ['.venv', 'pyvenv.cfg'],
  ['venv', 'pyvenv.cfg'],
  ['env', 'pyvenv.cfg'],
  ['target', 'CACHEDIR.TAG'],
])

export const isOftenGenerated = (folder: string): boolean => OFTEN_GENERATED.has(nameOf(folder))

export const isInGit = (path: string): boolean => /(^|\/)\.git(\/|$)/i.test(path)

/** Git writes these even when it only reads. */
export const isGitHousekeeping = (path: string): boolean =>
  /(^|\/)\.git\/(.*\/)?(index|[^/]*\.lock)$/.test(path)

/** Decides what undo leaves out. */
export class Coverage {
  readonly #root: string
  readonly #ownData: Set<string>
  readonly #credentials: Set<string>

  constructor(root: string, workspaceDataDir: string) {
    const inFolder = (path: string) => pathFrom(root, realOrSame(path))
    const appData = dirname(dirname(workspaceDataDir))
    this.#root = root
    this.#ownData = new Set([appData, workspaceDataDir].map(inFolder))
    this.#credentials = new Set(credentialPaths(appData).map(inFolder))
  }

  /** The app's data changes all the time, and never at a call's wish, so it is not even named. */
  isOwnData(path: string): boolean {
    return this.#ownData.has(path)
  }

  /** Why no copy of this very path is ever made. */
  forbids(path: string): Uncovered['reason'] | undefined {
    if (isInGit(path)) return 'git'
    return this.#credentials.has(path) || this.#ownData.has(path) ? 'private' : undefined
  }

  /** The same for a path and the folders that hold it. */
  forbidsAlong(path: string): Uncovered['reason'] | undefined {
    return [...ancestorsOf(path), path].map((part) => this.forbids(part)).find(Boolean)
  }

  async isGenerated(folder: string, ignored = new IgnoredFolders(this.#root)): Promise<boolean> {
    const name = nameOf(folder)
    if (ALWAYS_GENERATED.has(name)) return true
    const marker = MARKERS.get(name)
    if (marker && typeof lookListed(this.#root, childPath(folder, marker)) !== 'string') return true
    return isOftenGenerated(folder) && ignored.has(folder)
  }
}
