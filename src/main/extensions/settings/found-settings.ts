import { dirname, join, relative } from 'node:path'
import { phrase } from '../../../shared/phrase.ts'
import type { FoundRule } from '../../../shared/setup.ts'
import type { Denials } from '../../policy/hidden-paths.ts'
import { ConfigFiles, exists } from '../config-files.ts'
import { inProject, personalFolders } from '../locations.ts'
import { baseBelow, baseOf } from './permissions.ts'
import { type Origin, parseSettings, type SettingsFile } from './settings-file.ts'

const OPENCODE = ['opencode.json', 'opencode.jsonc']
const IN_PROJECT = [
  '.claude/settings.local.json',
  '.claude/settings.json',
  '.cursorignore',
  '.cursor/cli.json',
  ...OPENCODE,
]
const CODEX = 'config.toml'

/** The subfolders that may hold settings, each with the open folder that it lies in. */
export type Subfolders = () => Promise<{ top: string; folder: string }[]>

const areHooksOff = (files: SettingsFile[]): boolean =>
  files.find((file) => file.disablesHooks !== undefined)?.disablesHooks ?? false

/** The permissions and hooks in other agents' settings, the project's and the person's. */
export class FoundSettings {
  /** As of the last `load`. */
  rules: FoundRule[] = []
  /** The fingerprints of the hooks that the person declined. They are asked again after a restart. */
  readonly declinedHooks = new Set<string>()
  /** Off for the machine's check, in which the person's own rules and hooks have no say. */
  readsPersonal = true
  readonly #root: string
  readonly #home: string
  readonly #subfolders: Subfolders
  readonly #origins = new Map<string, Origin>()
  readonly #files = new ConfigFiles((text, path) =>
    parseSettings(text, path, this.#origins.get(path)!),
  )

  /** `home` is the project's own folder, if `root` is a worktree of it. */
  constructor(root: string, home: string, subfolders: Subfolders = async () => []) {
    this.#subfolders = subfolders
    this.#root = root
    this.#home = home
  }

  async load(): Promise<SettingsFile> {
    const places = this.#places()
    const own = await this.#files.load(this.readsPersonal ? places.personal : [])
    const project = await this.#files.load([...places.project, ...(await this.#placesBelow())])
    const values = [...project.values, ...own.values]
    const problems = [...project.problems, ...own.problems]
    const unused = values.flatMap((file) => file.unused)
    // The person's hooks may be guards, so a cloned project can switch off only its own.
    const off = areHooksOff(own.values) ? values : areHooksOff(project.values) ? project.values : []
    const hooks = values.flatMap((file) => (off.includes(file) ? [] : file.hooks))
    const [lost] = off.flatMap((file) => file.hooks)
    if (lost) unused.push(phrase('setup:unused.hooksOff', { path: lost.path }))
    this.rules = values.flatMap((file) => file.rules)
    problems.push(...values.flatMap((file) => file.problems))
    return { rules: this.rules, hooks, problems, unused }
  }

  /** The patterns that the sandbox must hold commands to. */
  async denials(): Promise<Denials> {
    const { rules } = await this.load()
    const patterns = (kind: 'read' | 'write', isSpared: boolean) =>
      rules.flatMap(({ decision, match, sparesCommands = false }) =>
        decision === 'deny' && match?.kind === kind && sparesCommands === isSpared
          ? // A whole disk or home cannot be searched before each command.
            match.pattern.replace(/^~?\/(?=\*\*\/.)/, '')
          : [],
      )
    return {
      read: patterns('read', false),
      write: patterns('write', false),
      search: patterns('read', true),
    }
  }

  async #placesBelow() {
    const root = this.#root
    const isOwn = (path: string) => exists({ path: join(root, path) })
    return (await this.#subfolders()).flatMap(({ top, folder }) => {
      const way = relative(top, folder)
      const base = baseBelow(way)
      return IN_PROJECT.filter((name) => top === root || !isOwn(join(way, name))).map((name) => {
        const path = join(folder, name)
        this.#origins.set(path, { folder, relative: base, slash: base, isBelow: true })
        return { path, within: top }
      })
    })
  }

  /** The strongest comes first. */
  #places() {
    const root = this.#root
    const { claude, codex, cursor, opencode } = personalFolders()
    // A worktree lacks the files that git does not track.
    const untracked = (root === this.#home ? [] : IN_PROJECT)
      .filter((name) => !exists({ path: join(root, name) }))
      .map((name) => ({ path: join(this.#home, name), within: this.#home, folder: root }))
    const project = [...untracked, ...inProject(root, [...IN_PROJECT, `.codex/${CODEX}`])]
    const personal = [
      join(claude, 'settings.json'),
      join(codex, CODEX),
      join(cursor, 'cli-config.json'),
      ...OPENCODE.map((name) => join(opencode, name)),
    ].filter((path) => !project.some((place) => place.path === path))
    for (const { path, folder } of project) {
      const base = baseOf(folder, root)
      this.#origins.set(path, { folder, relative: base, slash: base })
    }
    for (const path of personal)
      this.#origins.set(path, { folder: root, relative: '.', slash: baseOf(dirname(path), root) })
    return { project, personal: personal.map((path) => ({ path })) }
  }
}
