import { mkdirSync } from 'node:fs'
import { resolve } from 'node:path'
import type { ChangedFile, Uncovered, UndoChoice } from '../../shared/changes.ts'
import { choiceKeyOf, isSafeInGit, type GitChange } from '../../shared/git-changes.ts'
import { isWithin, pathFrom } from '../files/paths.ts'
import { Folder } from '../folder/folder.ts'
import { addedDataDir } from './added-store.ts'
import { ProjectUndo } from './project-undo.ts'

interface Listing<File, Git> {
  files: File[]
  uncovered?: Uncovered[]
  git?: Git[]
}

/** One more folder of a project, with an undo of its own. It may lie around the project. */
export class AddedFolder {
  readonly folder: Folder
  readonly undo: ProjectUndo
  readonly #project: string

  constructor(root: string, project: Folder) {
    const dataDir = addedDataDir(project.dataDir, root)
    mkdirSync(dataDir, { recursive: true, mode: 0o700 })
    this.#project = project.root
    this.folder = new Folder(root, dataDir, project.appDataDir)
    this.undo = new ProjectUndo(this.folder)
  }

  /** From a path in this folder to the project's name for it, such as `../api/a.ts`. */
  outward = (path: string): string => pathFrom(this.#project, resolve(this.folder.root, path))

  inward = (path: string): string => pathFrom(this.folder.root, resolve(this.#project, path))

  /** Whether a path, as the project names it, is this folder's to undo. */
  owns(path: string): boolean {
    const real = resolve(this.#project, path)
    return isWithin(this.folder.root, real) && !isWithin(this.#project, real)
  }

  /** In the project's names, and without what the project's own undo covers. */
  translate<File extends ChangedFile, Git extends GitChange>(listing: Listing<File, Git>) {
    const moved = <Item extends { path: string }>(items: Item[] = []) =>
      items
        .map((item) => ({ ...item, path: this.outward(item.path) }))
        .filter(({ path }) => this.owns(path))
    const files = moved(listing.files).map((file) =>
      file.renamedFrom ? { ...file, renamedFrom: this.outward(file.renamedFrom) } : file,
    )
    const git = (listing.git ?? [])
      .filter((change) => this.#ownsRepository(change))
      .map((change) => ({ ...change, repository: this.outward(change.repository) }))
    return { files, uncovered: moved(listing.uncovered), git }
  }

  /** The part of the person's choice that concerns this folder, in its own names. */
  async choiceIn(ids: string[], { only, overwrite = [] }: UndoChoice): Promise<UndoChoice> {
    const { files, git } = this.translate(await this.undo.plan(ids))
    const chosen = [
      ...files.map(({ path }) => path).filter((path) => only?.includes(path) ?? true),
      ...git
        .filter((change) => only?.includes(choiceKeyOf(change)) ?? isSafeInGit(change))
        .map(choiceKeyOf),
    ]
    return { only: chosen.map(this.inward), overwrite: overwrite.map(this.inward) }
  }

  async dispose(): Promise<void> {
    await this.undo.dispose()
    await this.folder.dispose()
  }

  #ownsRepository({ repository }: GitChange): boolean {
    const real = resolve(this.folder.root, repository)
    return !isWithin(real, this.#project) && !isWithin(this.#project, real)
  }
}
