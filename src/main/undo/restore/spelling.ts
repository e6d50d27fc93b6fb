// On a disk that ignores case, `button.tsx` answers to `Button.tsx`, and writing one destroys the other.
import { ancestorsOf, childPath, nameOf, parentPath } from '../../../shared/files.ts'
import { listNames, statAt, statListed } from '../../folder/disk.ts'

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
