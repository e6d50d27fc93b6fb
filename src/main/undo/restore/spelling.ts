// On a disk that ignores case, `button.tsx` answers to `Button.tsx`, and writing one destroys the other.
import { ancestorsOf, childPath, nameOf, parentPath } from '../../../shared/files.ts'
import { renamePath } from '../../files/held.ts'
import { onDisk } from '../../files/raw-names.ts'
import { isFolder, listNames, statAt, statListed } from '../../folder/disk.ts'

export const foldCase = (path: string): string => path.normalize().toLowerCase()

/** What lies in the place of this path, or of a folder that holds it, under another spelling. */
export function namesakeOf(root: string, path: string): string | undefined {
  const missing = [...ancestorsOf(path), path].find((part) => statAt(root, part) === 'absent')
  if (missing === undefined || typeof statListed(root, missing) === 'string') return undefined
  const folder = parentPath(missing)
  const wanted = foldCase(nameOf(missing))
  const name = listNames(root, folder)?.find(
    (each) => each !== nameOf(missing) && foldCase(each) === wanted,
  )
  return name === undefined ? undefined : childPath(folder, name)
}

/**
 * Throws if a folder lies here under another spelling and cannot be renamed, which only trying
 * shows. On Windows that is so while a program works in it.
 */
export function requireRespellable(root: string, path: string): void {
  const namesake = namesakeOf(root, path)
  if (!namesake || foldCase(namesake) !== foldCase(path)) return
  if (!isFolder(statAt(root, namesake))) return
  renamePath(onDisk(root, namesake), onDisk(root, path))
  if (statAt(root, path) === 'absent') throw new Error('The disk keeps the case of its name.')
  renamePath(onDisk(root, path), onDisk(root, namesake))
}
