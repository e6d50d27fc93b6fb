import { z } from 'zod'

export const pageWidth = z.enum(['phone', 'desktop'])
export type PageWidth = z.infer<typeof pageWidth>

export interface Size {
  width: number
  height: number
}

/** In CSS pixels. */
export const PAGE_SIZES: Record<PageWidth, Size> = {
  phone: { width: 390, height: 844 },
  desktop: { width: 1280, height: 800 },
}

/** The project's files are a site of their own, so that modules and paths from the root work. */
export const FILES_HOST = 'project-files.localhost'
export const FILES_ORIGIN = `http://${FILES_HOST}`

export const isFilesUrl = (url: string): boolean => url.startsWith(`${FILES_ORIGIN}/`)

/** What the pane shows around the page. */
export interface PageState {
  url: string
  title: string
  width: PageWidth
  isLoading: boolean
  canGoBack: boolean
  /** Why there is no page any more. */
  ending?: 'crashed' | 'hung'
  /** What the page last said in a dialog. */
  dialog?: { kind: 'alert' | 'confirm'; message: string }
}
