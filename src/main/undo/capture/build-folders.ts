import { posix } from 'node:path'
import type { ChangedFile, UndoLimits } from '../../../shared/changes.ts'
import { ancestorsOf, childPath } from '../../../shared/files.ts'
import { isFolder, listNames, statListed } from '../../folder/disk.ts'
import { IgnoredFolders } from '../../folder/ignored-folders.ts'
import { isDependencyName, kindOfFolder, mayBeBuildFolder } from '../../folder/kinds.ts'
import type { Pacer } from '../../folder/pacer.ts'

/** Whether it is a build folder, or lies in one. */
export async function isBuildOutput(root: string, folder: string, ignored: IgnoredFolders) {
  for (const each of [...ancestorsOf(folder), folder].filter(mayBeBuildFolder)) {
    if ((await kindOfFolder(root, each, ignored)) === 'build') return true
  }
  return false
}

/** Marks build output and puts it last, so that it does not bury the work. */
export async function withBuiltLast(root: string, files: ChangedFile[]): Promise<ChangedFile[]> {
  const candidates = () => files.flatMap(({ path }) => ancestorsOf(path).filter(mayBeBuildFolder))
  const ignored = new IgnoredFolders(root, () => [...new Set(candidates())])
  const answers = new Map<string, boolean>()
  const own: ChangedFile[] = []
  const built: ChangedFile[] = []
  for (const file of files) {
    const folder = posix.dirname(file.path)
    if (!answers.has(folder)) answers.set(folder, await isBuildOutput(root, folder, ignored))
    if (answers.get(folder)) built.push({ ...file, isBuilt: true })
    else own.push(file)
  }
  return [...own, ...built]
}

/** It stops at the limits, so a huge folder costs no more than a small one. */
export async function isTooLargeToCopy(
  root: string,
  folder: string,
  { buildEntries, buildBytes }: UndoLimits,
  pacer: Pacer,
): Promise<boolean> {
  let [entries, bytes] = [0, 0]
  const folders = [folder]
  for (const each of folders) {
    const names = listNames(root, each) ?? []
    if ((entries += names.length) > buildEntries) return true
    for (const name of names) {
      const path = childPath(each, name)
      const found = statListed(root, path)
      if (typeof found === 'string' || isDependencyName(name)) continue
      if ((bytes += found.isFile() ? found.size : 0) > buildBytes) return true
      if (isFolder(found)) folders.push(path)
      if (pacer.isDue) await pacer.pause()
    }
  }
  return false
}
