// What an undo takes out of a repository's history is packed into the app's data, where gc cannot
// reach it and `git log --all` does not show it. A pack lasts as long as the record of its undo.
import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { namesIn } from '../../files/stat.ts'
import { openGit } from '../../folder/git.ts'
import { gitLines } from './lines.ts'

export const keptPacksFolder = (folderDataDir: string): string => join(folderDataDir, 'git-kept')

/** Has git look for objects in these folders too. */
export const alternatesOf = (folders: string[]): NodeJS.ProcessEnv => ({
  GIT_ALTERNATE_OBJECT_DIRECTORIES: folders
    .filter((folder) => existsSync(folder))
    .map((folder) => `"${folder.replace(/["\\]/g, '\\$&')}"`)
    .join(delimiter),
})

export interface Packing {
  worktree: string
  /** The repository's own folder of kept packs. */
  folder: string
  /** The folders that hold the objects. */
  sources: string[]
}

/** Packs what the revisions reach, under a name that begins with `id`. */
export async function keepPack(
  { worktree, folder, sources }: Packing,
  id: string,
  revisions: string[],
): Promise<void> {
  mkdirSync(join(folder, 'pack'), { recursive: true, mode: 0o700 })
  // Git drafts a pack among its own objects, and could not rename it to another disk.
  const variables = { ...alternatesOf(sources), GIT_OBJECT_DIRECTORY: folder }
  const git = await openGit(worktree, variables)
  const options = ['--quiet', '--revs', '--non-empty', '--missing=allow-promisor']
  await gitLines(git, ['pack-objects', ...options, join(folder, 'pack', id)], revisions)
}

export function dropPacks(folderDataDir: string, id: string): void {
  const all = keptPacksFolder(folderDataDir)
  for (const packs of namesIn(all).map((name) => join(all, name, 'pack'))) {
    for (const name of namesIn(packs)) {
      if (name.startsWith(`${id}-`)) rmSync(join(packs, name), { force: true })
    }
  }
}
