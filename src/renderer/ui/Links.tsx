import type { MouseEvent, ReactNode } from 'react'
import { request } from '../bridge.ts'
import { useDesktop } from '../state/desktop.ts'
import { type FileReference, splitAtFileReferences } from './file-references.ts'

const slashed = (path: string) => path.replaceAll('\\', '/')

/** A path as the viewer and the tree name it: relative to the open folder, if it lies inside. */
export function pathInFolder(path: string): string {
  const prefix = `${slashed(useDesktop.getState().folder ?? '')}/`
  return slashed(path).startsWith(prefix) ? slashed(path).slice(prefix.length) : path
}

const insteadOfNavigating = (open: () => void) => (event: MouseEvent) => {
  event.preventDefault()
  open()
}

/** Opens in the system's browser. The tooltip shows where it really leads. */
export const WebLink = ({ url, children }: { url: string; children: ReactNode }) => (
  <a
    href={url}
    title={url}
    onClick={insteadOfNavigating(() => useDesktop.getState().openLink(url))}
  >
    {children}
  </a>
)

/** In `请看文档/a.md` only the folder's own files tell where the path begins. */
async function openReference({ path, line }: FileReference): Promise<void> {
  const { folder, openFile } = useDesktop.getState()
  const query = /^\p{sc=Han}+\/(.+)/u.exec(path)?.[1]
  const known =
    query && folder ? await request('files:find', { folder, query }).catch(() => []) : []
  const [meant = path] = known
    .filter((one) => path.endsWith(one))
    .sort((a, b) => b.length - a.length)
  openFile(pathInFolder(meant), line)
}

/** Opens in the file viewer. */
export const FileLink = ({ path, line, children }: FileReference & { children: ReactNode }) => (
  <a
    href="#file"
    className="file-link"
    draggable={false}
    onClick={insteadOfNavigating(() => void openReference({ path, line }))}
  >
    {children}
  </a>
)

/** Plain text in which paths such as `src/a.ts:12` are links. */
export const LinkedText = ({ text }: { text: string }) =>
  splitAtFileReferences(text).map((part, index) =>
    part.file ? (
      <FileLink key={index} {...part.file}>
        {part.text}
      </FileLink>
    ) : (
      part.text
    ),
  )
