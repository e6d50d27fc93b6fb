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

export const pagePoint = z.strictObject({ x: z.number(), y: z.number() })
export type PagePoint = z.infer<typeof pagePoint>

export const pointerInput = pagePoint.extend({
  type: z.enum(['mouseDown', 'mouseUp', 'mouseMove', 'mouseWheel']),
  clickCount: z.int().optional(),
  deltaX: z.number().optional(),
  deltaY: z.number().optional(),
  isPressed: z.boolean().optional(),
})
export type PointerInput = z.infer<typeof pointerInput>

/** What the person does to the page. A key is written like `Shift+Tab`. */
export const pageInput = z.union([
  pointerInput,
  z.strictObject({ key: z.string() }),
  z.strictObject({ text: z.string() }),
])
export type PageInput = z.infer<typeof pageInput>

/** The page describes its own elements, so this is checked like any input. */
export const pageElement = z.object({
  box: z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() }),
  selector: z.string().max(500),
  text: z.string().max(200),
})
export type PageElement = z.infer<typeof pageElement>

export interface PageFrame {
  serial: number
  /** In base64. */
  jpeg: string
}
