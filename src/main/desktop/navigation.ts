import type { Mode } from '../../shared/effects.ts'
import type { ShownConversation } from '../../shared/api/desktop.ts'
import type { Engine } from '../session/engine.ts'
import type { LaunchRequest } from './command-line.ts'
import type { Settings } from './settings.ts'

const MAX_RECENT_FOLDERS = 12

/** Which conversation the window shows, and which folders it has been in. */
export class Navigation {
  readonly #engine: Engine
  readonly #settings: Settings
  readonly #visited = new Set<string>()
  #shown: ShownConversation | null = null

  constructor(engine: Engine, settings: Settings) {
    this.#engine = engine
    this.#settings = settings
  }

  get shown(): ShownConversation | null {
    return this.#shown
  }

  /** Opens what a launch asks for; without a folder, what the window showed last. */
  async launch({ folder, prompt, mode }: LaunchRequest): Promise<ShownConversation | null> {
    const last = this.#shown ?? this.#settings.value.shown
    if (folder) this.#shown = await this.#engine.start(folder, { prompt, mode })
    else if (last) this.#shown = await this.#reopen(last, mode)
    return this.#shown
  }

  async show(shown: ShownConversation | null): Promise<void> {
    this.#shown = shown
    // The file tree reads only folders that are open.
    if (shown) this.#engine.project(shown.folder)
    const recent = shown ? [shown.worktreeOf ?? shown.folder] : []
    const recentFolders = [...new Set([...recent, ...this.#settings.value.recentFolders])]
    const removedFolders = this.#settings.value.removedFolders.filter((one) => one !== recent[0])
    this.#settings.update({
      shown,
      recentFolders: recentFolders.slice(0, MAX_RECENT_FOLDERS),
      removedFolders,
    })

    if (shown) this.#visited.add(shown.folder)
    // A folder that was left while at work stays open, so each move tries all of them again.
    const left = [...this.#visited].filter((folder) => folder !== shown?.folder)
    await Promise.all(left.map((folder) => this.#engine.closeProject(folder)))
  }

  forget(folder: string): void {
    const recentFolders = this.#settings.value.recentFolders.filter((other) => other !== folder)
    const removedFolders = [...new Set([...this.#settings.value.removedFolders, folder])]
    this.#settings.update({ recentFolders, removedFolders })
  }

  async #reopen(last: ShownConversation, mode: Mode | undefined): Promise<ShownConversation> {
    const { root } = this.#engine.project(last.folder).folder
    const isKept = this.#engine.list().some(({ id }) => id === last.id)
    return isKept && !mode ? last : this.#engine.start(root, { mode })
  }
}
