import { extname } from 'node:path'

export type DocumentKind = 'pdf' | 'word' | 'excel' | 'notebook'

/** A file whose bytes a library must turn into text. */
export interface DocumentFile {
  kind: DocumentKind
  /** What the person or the model calls it. */
  name: string
  bytes: Uint8Array
}

const OFFICE_KINDS: [DocumentKind, RegExp][] = [
  ['word', /^\.do[ct][xm]?$/],
  ['excel', /^\.xl[st][xmb]?$/],
]
/** Past any byte order mark, in UTF-8 or UTF-16. */
const OPENS_OBJECT = /^[\0\s\xef\xbb\xbf\xfe\xff]*\{/

export const isNotebookName = (name: string): boolean => extname(name).toLowerCase() === '.ipynb'

/** Text under a document's name, such as a Git LFS pointer or a table saved as HTML, is no document. */
export function documentKindOf(name: string, head: Buffer): DocumentKind | undefined {
  const start = head.toString('latin1', 0, 1024)
  const extension = extname(name).toLowerCase()
  const isBinary = start.includes('\0') && !/^(\xff\xfe|\xfe\xff)/.test(start)
  if (start.startsWith('%PDF-')) return 'pdf'
  if (extension === '.pdf') return isBinary || start.includes('%PDF-') ? 'pdf' : undefined
  if (isNotebookName(name)) return OPENS_OBJECT.test(start) ? 'notebook' : undefined
  return isBinary ? OFFICE_KINDS.find(([, names]) => names.test(extension))?.[0] : undefined
}
