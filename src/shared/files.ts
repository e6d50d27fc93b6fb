export type GitMark = 'modified' | 'added' | 'untracked' | 'deleted' | 'conflicted'

/** The bits of `DirectoryListing.flags`. */
export const ENTRY = { directory: 1, ignored: 2, link: 4 } as const

/** Folders first, then files. Packed, because 200,000 objects would stall each process they cross. */
export interface DirectoryListing {
  /** Joined by `/`. */
  names: string
  flags: number[]
}

/** `realPath` is within the folder, with links resolved. */
export type FileView = { size: number; realPath: string } & (
  | { kind: 'text'; text: string; encoding: string; isCut: boolean }
  | { kind: 'image'; url: string }
  | { kind: 'binary' }
)

/** Paths within a folder have forward slashes, and `''` is the folder itself. */
export const childPath = (directory: string, name: string): string =>
  directory === '' ? name : `${directory}/${name}`

export const parentPath = (path: string): string =>
  path.slice(0, Math.max(path.lastIndexOf('/'), 0))

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1)

/** The folders that hold `path`, outermost first, without the root. */
export function ancestorsOf(path: string): string[] {
  const ancestors: string[] = []
  for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
    ancestors.push(path.slice(0, end))
  }
  return ancestors
}

/** A text for the person to save, with the name to suggest. */
export interface ExportedFile {
  name: string
  content: string
}

export interface StorageUse {
  dataDir: string
  bytes: Record<'conversations' | 'undo' | 'worktrees' | 'other', number>
}
