export interface ChangedFile {
  /** Relative to the folder, with forward slashes. */
  path: string
  kind: 'created' | 'modified' | 'deleted' | 'renamed' | 'mode'
  type: 'file' | 'folder' | 'link'
  renamedFrom?: string
}

/** Something that undo cannot bring back. */
export interface Uncovered {
  path: string
  reason: 'dependency-folder' | 'too-large' | 'git' | 'outside' | 'unreadable' | 'quota'
}

/** What one call, or one undo, changed. The undo store keeps the whole record under `id`. */
export interface ChangeSummary {
  id: string
  /** The first files; `total` counts all of them. */
  files: ChangedFile[]
  total: number
  uncovered: Uncovered[]
}
