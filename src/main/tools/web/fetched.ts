import { inWorker } from '../../files/documents/documents.ts'
import { type DocumentFile, documentKindOf } from '../../files/documents/kind.ts'
import { imageTypeOf } from '../../files/read/image-type.ts'
import type { Image } from '../../../shared/models.ts'
import type { Download } from './download.ts'

/** What an address gave, ready to be shown a page at a time. */
export interface Fetched {
  url: string
  status: number
  content: { text: string } | { document: DocumentFile } | { image: Image }
}

async function contentOf(
  { url, contentType, bytes }: Download,
  signal: AbortSignal,
): Promise<Fetched['content']> {
  const name = url.href
  const mediaType = imageTypeOf(bytes)
  if (mediaType) return { image: { mediaType, base64: bytes.toString('base64') } }
  const byType = /wordprocessingml/.test(contentType)
    ? '.docx'
    : /spreadsheetml/.test(contentType)
      ? '.xlsx'
      : ''
  const kind = documentKindOf(`/file${url.pathname}${byType}`, bytes)
  if (kind) return { document: { kind, name, bytes } }

  const isHtml = contentType
    ? /^(text\/html|application\/xhtml)/i.test(contentType)
    : /^\s*<(!doctype html|html)/i.test(bytes.toString('utf8', 0, 200))
  const charset = /charset=["']?([\w:.-]+)/i.exec(contentType)?.[1]
  const text = await inWorker({ name, signal }, 'web', { url: name, bytes, charset, isHtml })
  if (text !== undefined) return { text }
  throw new Error(`it is binary (${contentType || 'no type'}, ${bytes.length} bytes), not text`)
}

export const fetchedFrom = async (download: Download, signal: AbortSignal): Promise<Fetched> => ({
  url: download.url.href,
  status: download.status,
  content: await contentOf(download, signal),
})
