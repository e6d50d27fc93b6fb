import { convertDocument } from '../files/documents/documents.ts'
import type { DocumentFile } from '../files/documents/kind.ts'
import { LinePage, type PageRequest } from '../files/read/line-page.ts'
import type { ToolContext, ToolOutput } from './tool.ts'

const MAX_IMAGES = 8

export function pageOfText(text: string, request: PageRequest): string {
  const page = new LinePage(request)
  page.push(text, '\n')
  return page.finish()
}

/** The part of a document that the model asks for. */
export async function showDocument(
  file: DocumentFile,
  request: PageRequest,
  { fitImage }: Pick<ToolContext, 'fitImage'>,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const maxImages = fitImage ? MAX_IMAGES : 0
  const shown = await convertDocument(file, { ...request, maxImages }, signal)
  if (typeof shown === 'string') return { text: pageOfText(shown, request) }
  const notes: string[] = []
  const images = []
  for (const [index, image] of shown.images.entries()) {
    const fitted = await fitImage?.(image).catch(() => undefined)
    if (fitted) images.push(fitted)
    else notes.push(`(Image ${index + 1} is damaged or too large, and is left out.)`)
  }
  if (file.kind === 'pdf' && fitImage && request.limit > 1) {
    notes.push('(To see the figures or layout of a page, read it alone, with limit=1.)')
  }
  return { text: [shown.text, ...notes].join('\n'), ...(images.length > 0 && { images }) }
}
