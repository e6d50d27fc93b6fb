// Git in the sandbox changes a private copy of a repository's config. After the command, the
// settings that run nothing are taken over into the real one.
import { closeSync, constants, ftruncateSync, mkdirSync, openSync, readFileSync } from 'node:fs'
import { cpSync, rmSync, symlinkSync, writeFileSync, writeSync } from 'node:fs'
import { dirname, isAbsolute, join, resolve } from 'node:path'
import { resolvePath } from '../../files/paths.ts'
import { READ_FLAGS } from '../../files/regular-file.ts'
import { namesIn, orUndefined, realOrSame, statsOf } from '../../files/stat.ts'
import { git } from '../../folder/git.ts'
import type { Mount } from './planner.ts'
import { changeWithin } from './private-files.ts'

export type Settings = Map<string, string[]>

const MAX_BYTES = 1024 * 1024

/**
 * The folder in which a sandbox sees its copy. The link to it is relative, so that a repository
 * that a command copies has settings of its own. It lies among the hooks because the sandbox can be
 * given its own view of those, which leaves no trace in the real repository. Where they are missing
 * or a link, it lies beside the config, and the real repository has an empty folder there.
 */
const ROOM = 'sandbox-config'
const [AMONG_HOOKS, BESIDE] = [`hooks/${ROOM}/config`, `${ROOM}/config`]
export const COPY_LINKS = [AMONG_HOOKS, BESIDE]
export const hooksBeside = (config: string): string => join(dirname(config), 'hooks')
export const roomBeside = (config: string): string => join(dirname(config), ROOM)

const anyOf = (patterns: string) => new RegExp(`^(${patterns.trim().split(/\s+/).join('|')})$`)

const HARMLESS = anyOf(String.raw`
  user\.(name|email) init\.defaultbranch color\..* advice\..* i18n\..* rerere\..*
  branch\..*\.(merge|rebase|description|vscode-merge-base) branch\.(autosetup.*|sort)
  remote\..*\.(fetch|prune|tagopt|gh-resolved) submodule\..*\.(active|branch|ignore|shallow)
  submodule\.active pull\.(rebase|ff) push\.(default|autosetupremote|followtags) fetch\.prune
  merge\.(ff|conflictstyle) rebase\.(autostash|autosquash) diff\.(algorithm|renames) gc\.auto
  core\.(autocrlf|eol|safecrlf|filemode|ignorecase|quotepath|longpaths|symlinks|precomposeunicode)
  core\.(logallrefupdates|repositoryformatversion) lfs\.(repositoryformatversion|.*\.(access|locksverify))`)
const NAMES_REMOTE = anyOf(String.raw`branch\..*\.(remote|pushremote) remote\.pushdefault`)
const ADDRESS = anyOf(String.raw`remote\..*\.url submodule\..*\.url`)
const NETWORK_ADDRESS = /^((https?|ssh|git):\/\/\w|(\w[\w.-]*@)?\w[\w.-]*:(?!:|\/\/))\S*$/

/** What tells a safe address from one that runs something. */
export interface Surroundings {
  /** Whether commands can change what lies at this real path. */
  isChangeable: (path: string) => boolean
}

function isSafeAddress(address: string, { isChangeable }: Surroundings): boolean {
  const path = address.replace(/^file:\/\/(?=[^%]*$)/, '')
  if (!isAbsolute(path)) return NETWORK_ADDRESS.test(address)
  // A push to a folder runs that folder's hooks.
  const real = orUndefined(() => resolvePath('/', path).real)
  return real === resolve(path) && !isChangeable(real) && !/^\/(proc|dev)\//.test(real)
}

/** Whether this setting runs nothing, and sends the person's pushes nowhere new. */
export function isHarmless(key: string, was: Settings, now: Settings, around: Surroundings) {
  const values = now.get(key) ?? []
  if (NAMES_REMOTE.test(key)) {
    return values.every((name) => name === '.' || now.has(`remote.${name}.url`))
  }
  if (!ADDRESS.test(key)) return HARMLESS.test(key)
  const isRedirected = was.has(key) && values.length > 0
  return !isRedirected && values.every((address) => isSafeAddress(address, around))
}

export async function readSettings(file: string): Promise<Settings> {
  const listing = await git(dirname(file), ['config', '--file', file, '--list', '-z'])
  const settings: Settings = new Map()
  for (const entry of listing.split('\0').filter(Boolean)) {
    const [, key = '', value = 'true'] = /^([^\n]*)(?:\n(.*))?$/s.exec(entry) ?? []
    settings.set(key, [...(settings.get(key) ?? []), value])
  }
  return settings
}

export async function writeSetting(file: string, key: string, values: string[]): Promise<void> {
  const config = (...words: string[]) => git(dirname(file), ['config', '--file', file, ...words])
  // It fails where there is nothing to unset.
  await config('--unset-all', '--', key).catch(() => {})
  for (const value of values) await config('--add', '--', key, value)
}

export function readSmallFile(path: string): Buffer | undefined {
  const stats = statsOf(path)
  if (!stats?.isFile() || stats.size > MAX_BYTES) return undefined
  return orUndefined(() => readFileSync(path, { flag: READ_FLAGS }))
}

/** In place, under git's own lock: a rename would drop the mounts that other sandboxes have on it. */
export function replaceSettings(path: string, expected: Buffer, bytes: Buffer): void {
  if (realOrSame(path) !== path) throw new Error('it has moved')
  closeSync(openSync(`${path}.lock`, 'wx'))
  try {
    if (!readSmallFile(path)?.equals(expected)) throw new Error('it changed meanwhile')
    const descriptor = openSync(path, constants.O_WRONLY | constants.O_NOFOLLOW)
    try {
      ftruncateSync(descriptor, writeSync(descriptor, bytes))
    } finally {
      closeSync(descriptor)
    }
  } finally {
    rmSync(`${path}.lock`, { force: true })
  }
}

function viewOfHooks(config: string, view: string): Mount {
  const path = hooksBeside(config)
  mkdirSync(join(view, ROOM), { recursive: true })
  for (const name of namesIn(path).filter((each) => each !== ROOM)) {
    changeWithin(dirname(config), `hooks/${name}`, (hook) =>
      cpSync(hook, join(view, name), { recursive: true, verbatimSymlinks: true }),
    )
  }
  return { path, access: 'read', source: view }
}

/** One sandbox's copy of one config. Git follows the link, and replaces the file behind it. */
export class SettingsCopy {
  readonly path: string
  readonly link: string
  /** The one folder that the sandbox may write. */
  readonly folder: string
  /** Shows that folder where the link leads. */
  readonly mount: Mount
  /** What the sandbox sees in place of the hooks folder. */
  readonly hooks: Mount | undefined
  #known: Buffer

  constructor(path: string, scratch: string, hasHooksFolder: boolean) {
    this.path = path
    this.link = join(scratch, 'link')
    this.folder = join(scratch, 'copy')
    this.#known = readSmallFile(path) ?? Buffer.alloc(0)
    mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    // Read-only, so that only git's way of writing it works.
    writeFileSync(join(this.folder, 'config'), this.#known, { mode: 0o444 })
    const target = hasHooksFolder ? AMONG_HOOKS : BESIDE
    symlinkSync(target, this.link)
    const place = dirname(resolve(dirname(path), target))
    this.mount = { path: place, access: 'write', source: this.folder }
    this.hooks = hasHooksFolder ? viewOfHooks(path, join(scratch, 'hooks')) : undefined
  }

  /** Returns the settings that it left out, or undefined if the copy is as it was. */
  async adopt(around: Surroundings): Promise<string[] | undefined> {
    const before = this.#known
    const after = readSmallFile(join(this.folder, 'config'))
    if (!after) throw new Error('it is no longer a file of settings')
    if (after.equals(before)) return undefined
    this.#known = after
    const draft = `${this.link}.draft`
    const parse = (bytes: Buffer) => (writeFileSync(draft, bytes), readSettings(draft))
    const [was, now] = [await parse(before), await parse(after)]
    const changed = [...new Set([...was.keys(), ...now.keys()])].filter(
      (key) => JSON.stringify(was.get(key)) !== JSON.stringify(now.get(key)),
    )
    const refused = changed.filter((key) => !isHarmless(key, was, now, around))
    // Half of a remote would be worse than none.
    const sectionOf = (key: string) => /^.*\..*(?=\.)/.exec(key)?.[0] ?? key
    const spoiled = new Set(refused.map(sectionOf))
    const harmless = changed.filter((key) => !spoiled.has(sectionOf(key)))
    const real = harmless.length > 0 && readSmallFile(this.path)
    if (real) {
      writeFileSync(draft, real)
      for (const key of harmless) await writeSetting(draft, key, now.get(key) ?? [])
      replaceSettings(this.path, real, readFileSync(draft))
    }
    return refused
  }
}
