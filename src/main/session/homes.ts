import { join } from 'node:path'
import { removeFile } from '../files/held.ts'
import { isWithin } from '../files/paths.ts'
import { realOrSame } from '../files/stat.ts'
import { SettingsStore } from '../folder/settings-store.ts'
import type { RuleStore } from '../policy/rule-store.ts'
import { SecretAnswers } from '../secrets/answers.ts'
import { folderDataDir, mainFolderOf } from './identity.ts'
import type { ConversationStore } from './store.ts'

/** What a project shares with its worktrees. */
export interface Home {
  /** The project's own folder. */
  root: string
  dataDir: string
  settings: SettingsStore
  answers: SecretAnswers
}

/** Finds the project that a folder belongs to: itself, or the one of which it is a worktree. */
export class Homes {
  readonly #dataDir: string
  readonly #store: ConversationStore
  readonly #byFolder = new Map<string, Home>()

  constructor(dataDir: string, store: ConversationStore) {
    this.#dataDir = dataDir
    this.#store = store
  }

  of(folder: string): Home {
    const home = this.#byFolder.get(folder) ?? this.#find(folder)
    this.#byFolder.set(folder, home)
    return home
  }

  forget(root: string): void {
    for (const [folder, home] of this.#byFolder) {
      if (folder === root || home.root === root) this.#byFolder.delete(folder)
    }
  }

  /** For a folder that has taken another's path. What the person forbade there still holds. */
  revokeGrants(root: string, rules: RuleStore): void {
    const { dataDir, settings, answers } = this.of(root)
    rules.revoke(root)
    settings.clear()
    for (const { id, answer } of answers.list()) if (answer === 'reveal') answers.forget(id)
    removeFile(join(dataDir, 'mcp-approval.json'))
  }

  #find(folder: string): Home {
    const isOurs = isWithin(realOrSame(this.#dataDir), folder)
    const started = isOurs
      ? this.#store.all().find(({ about }) => about.folder === folder && about.worktreeOf)
      : undefined
    const root = started?.about.worktreeOf ?? mainFolderOf(folder)
    if (root !== folder) return this.of(root)
    const dataDir = folderDataDir(this.#dataDir, root)
    const settings = new SettingsStore(dataDir)
    return { root, dataDir, settings, answers: new SecretAnswers(dataDir) }
  }
}
