// The entry for Node declares its own `require`, which clashes with the one that the build adds.
import { unzipSync, zipSync } from 'fflate/browser'
import { UserError } from '../../../shared/phrase.ts'
import type { DocumentFile } from './kind.ts'

const MAX_UNPACKED_MEGABYTES = 100
const COMPOUND_FILE = Buffer.from('d0cf11e0', 'hex')
/** A program that writes a workbook leaves its formulas for Excel to calculate. */
const UNCALCULATED =
  /<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^>]*>([^<]+)<\/f>(?:<v ?\/>|<v><\/v>)?<\/c>/g

/** Refuses, from the archive's index alone, what the libraries would fail on slowly or obscurely. */
function checkArchive({ name, bytes }: DocumentFile): void {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  if (file.subarray(0, 4).equals(COMPOUND_FILE)) {
    const isLocked = file.includes('EncryptedPackage', 0, 'utf16le')
    throw new UserError(isLocked ? 'documents:encrypted' : 'documents:oldFormat', { name })
  }
  let size = 0
  unzipSync(bytes, {
    filter(entry) {
      if (entry.name === 'xl/workbook.bin') throw new UserError('documents:oldFormat', { name })
      if (/\.(xml|rels)$/i.test(entry.name)) size += entry.originalSize
      return false
    },
  })
  if (size > MAX_UNPACKED_MEGABYTES * 1e6) throw new UserError('documents:tooComplex', { name })
}

async function wordText({ bytes }: DocumentFile): Promise<string> {
  const [{ default: mammoth }, { markdownOf }] = await Promise.all([
    import('mammoth'),
    import('./html.ts'),
  ])
  const convertImage = mammoth.images.imgElement(async () => ({ src: 'picture-not-shown' }))
  const { value } = await mammoth.convertToHtml({ buffer: Buffer.from(bytes) }, { convertImage })
  return markdownOf(value)
}

function cellText(value: unknown): string {
  if (value instanceof Date) {
    // A time is stored as a fraction of a day, and a time with no date counts from 1899.
    const moment = new Date(Math.round(value.getTime() / 1000) * 1000).toISOString()
    return moment
      .slice(0, 19)
      .replace(/^1899-12-3\dT|T00:00:00$/, '')
      .replace('T', ' ')
  }
  // Excel shows fifteen digits, which hides the errors of binary fractions.
  if (typeof value === 'number')
    return String(Number.isInteger(value) ? value : +value.toPrecision(15))
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE'
  const text = typeof value === 'string' ? value : ''
  return /[\t\r\n]/.test(text) ? JSON.stringify(text) : text
}

/** The sheets with each formula that has no value yet as text, so that it does not read as empty. */
function withFormulasShown(bytes: Uint8Array): Buffer {
  const files = unzipSync(bytes, { filter: ({ name }) => /\.(xml|rels)$/i.test(name) })
  for (const [name, content] of Object.entries(files)) {
    if (!name.startsWith('xl/worksheets/')) continue
    const asText = '<c r="$1" t="inlineStr"><is><t>=$2</t></is></c>'
    const xml = Buffer.from(content).toString('latin1').replace(UNCALCULATED, asText)
    files[name] = Buffer.from(xml, 'latin1')
  }
  return Buffer.from(zipSync(files, { level: 0 }))
}

async function excelText({ bytes }: DocumentFile): Promise<string> {
  const { default: readWorkbook } = await import('read-excel-file/node')
  const sheets = await readWorkbook(withFormulasShown(bytes), { trim: false })
  const texts = sheets.map(({ sheet, data }) => {
    const rows = data.flatMap((cells, index) => {
      const row = cells.map(cellText).join('\t').trimEnd()
      return row ? `[${index + 1}]\t${row}` : []
    })
    const about = rows.length > 0 ? '[row], then columns from A, between tabs' : 'empty'
    return [`--- Sheet ${JSON.stringify(sheet)} (${about}) ---`, ...rows].join('\n')
  })
  const names = sheets.map(({ sheet }) => JSON.stringify(sheet)).join(', ')
  return [...(sheets.length > 1 ? [`Sheets: ${names}`] : []), ...texts].join('\n')
}

export async function officeText(file: DocumentFile): Promise<string> {
  try {
    checkArchive(file)
    return await (file.kind === 'word' ? wordText(file) : excelText(file))
  } catch (error) {
    throw error instanceof UserError
      ? error
      : new UserError('documents:damaged', { name: file.name })
  }
}
