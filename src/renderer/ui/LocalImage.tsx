import type { ReactNode } from 'react'
import { request } from '../bridge.ts'
import { useDesktop } from '../state/desktop.ts'
import { useFetch } from '../use-fetch.ts'
import { FileLink, pathInFolder } from './Links.tsx'

export const isPicture = (path: string): boolean => /\.(png|jpe?g|gif|webp|svg)$/i.test(path)

interface Props {
  path: string
  alt: string
  /** Stands in while there is no picture to show. */
  children?: ReactNode
}

/** A picture in the open folder, as it is now. A click opens it in the viewer. */
export function LocalImage({ path, alt, children }: Props) {
  const folder = useDesktop((state) => state.folder) ?? ''
  const { value: url } = useFetch([folder, path], async () => {
    const view = await request('files:read', { folder, path: pathInFolder(path) })
    if (view.kind === 'image') return view.url
    // As an image, an SVG can neither run scripts nor load anything.
    const isDrawing = view.kind === 'text' && !view.isCut && /\.svg$/i.test(path)
    return isDrawing && `data:image/svg+xml,${encodeURIComponent(view.text.toWellFormed())}`
  })
  if (!url) return children
  return (
    <FileLink path={path}>
      <img className="chat-image" src={url} alt={alt} />
    </FileLink>
  )
}
