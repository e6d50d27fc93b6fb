import { PDFiumLibrary, type PDFiumPage } from '@hyzyla/pdfium'
import jpeg from 'jpeg-js'
import type { Image } from '../../../shared/models.ts'
import { messageOf, UserError } from '../../../shared/phrase.ts'
import type { DocumentFile } from './kind.ts'
import type { Parts } from './parts.ts'

/** In pixels. Small print on A4 can still be read. */
const LONG_SIDE = 1600
/** A scan often has a few real words: a stamp, a page number or the scanner's name. */
const FEW_CHARACTERS = 100

async function pictureOf(page: PDFiumPage): Promise<Image> {
  const { originalWidth, originalHeight } = page.getOriginalSize()
  const scale = LONG_SIDE / Math.max(originalWidth, originalHeight, 1)
  const pixels = await page.render({ scale, render: 'bitmap', renderFormFields: true })
  return { mediaType: 'image/jpeg', base64: jpeg.encode(pixels, 80).data.toString('base64') }
}

function isScan(page: PDFiumPage, text: string): boolean {
  if (text === '') return page.getObjectCount() > 0
  if (text.length >= FEW_CHARACTERS) return false
  return page.objects().some(({ type }) => type === 'image' || type === 'form')
}

/** `drawsAll` gives pages of text a picture too. PDFium's memory is freed with the worker. */
export async function pdfPages(
  { name, bytes }: DocumentFile,
  wasmPath: string,
  drawsAll: boolean,
): Promise<Parts> {
  const library = await PDFiumLibrary.init({ wasmUrl: wasmPath })
  const document = await library.loadDocument(bytes).catch((error) => {
    const isLocked = /password|security/i.test(messageOf(error))
    throw new UserError(isLocked ? 'documents:encrypted' : 'documents:damaged', { name })
  })
  const count = document.getPageCount()
  return {
    unit: 'page',
    count,
    at(number) {
      const page = document.getPage(number - 1)
      const heading = `Page ${number} of ${count}`
      let text: string
      try {
        // PDFium marks with U+FFFE or U+0002 where a hyphen split a word across lines.
        text = page
          .getText()
          .replace(/\r\n?/g, '\n')
          .replace(/[\ufffe\x02]/g, '-')
          .trim()
      } catch {
        return { heading, text: '(This page is damaged.)', pictures: [] }
      }
      const isPicture = isScan(page, text)
      return {
        heading: isPicture ? `${heading}, a scan or a picture` : heading,
        text,
        pictures: isPicture || drawsAll ? [() => pictureOf(page)] : [],
      }
    },
  }
}
