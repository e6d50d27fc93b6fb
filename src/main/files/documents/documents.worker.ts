import type { Edit } from '../text/edits.ts'
import { decodeText } from '../text/text.ts'
import { serve } from '../worker.ts'
import type { WebText } from './html.ts'
import type { DocumentFile } from './kind.ts'
import { excerptOf, type PartsRequest } from './parts.ts'

// Each call loads only the library that it needs.
const api = {
  async pdf(file: DocumentFile, request: PartsRequest, wasmPath: string) {
    const { pdfPages } = await import('./pdf.ts')
    const drawsAll = request.limit === 1 && request.maxImages > 0
    return excerptOf(await pdfPages(file, wasmPath, drawsAll), request)
  },
  async notebook({ name, bytes }: DocumentFile, request: PartsRequest) {
    const { notebookCells } = await import('./notebook.ts')
    const decoded = await decodeText(Buffer.from(bytes))
    return excerptOf(notebookCells(name, decoded?.text ?? ''), request)
  },
  office: async (file: DocumentFile) => (await import('./office.ts')).officeText(file),
  web: async (page: WebText) => (await import('./html.ts')).webText(page),
  editCells: async (file: string, edit: Edit) =>
    (await import('./notebook-edit.ts')).editCells(file, edit),
  breakage: async (before: string, after: string) =>
    (await import('./notebook-edit.ts')).breakage(before, after),
}
export type DocumentsApi = typeof api

serve(api)
