import { stripVTControlCharacters } from 'node:util'
import { z } from 'zod'
import { imageType } from '../../../shared/models.ts'
import { messageOf, UserError } from '../../../shared/phrase.ts'
import { cleanEnd, cleanStart } from '../text/cut.ts'
import { toLf } from '../text/lines.ts'
import type { Part, Parts } from './parts.ts'

/** A training log must not push the cells after it out of the result. */
const MAX_OUTPUT_CHARACTERS = 10_000

const lines = z.union([z.string(), z.array(z.string()).transform((all) => all.join(''))])
/** One thing in several media types. */
const bundle = z.record(z.string(), z.unknown())
const output = z.object({
  text: lines.optional(),
  data: bundle.optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
  traceback: z.array(z.string()).optional(),
})
const cell = z.object({
  cell_type: z.string(),
  source: lines,
  execution_count: z.number().nullish(),
  outputs: z.array(output).optional(),
  attachments: z.record(z.string(), bundle).nullish(),
})
const notebook = z.object({ cells: z.array(cell) })

export type Cell = z.infer<typeof cell>

const STRING_OR_NOT_A_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity)/g

/** Python writes NaN and Infinity, which JSON lacks. Each becomes a number of the same length. */
export const strictJson = (text: string): string =>
  text.replace(STRING_OR_NOT_A_NUMBER, (whole, word?: string) =>
    word ? '0'.padEnd(word.length) : whole,
  )

/** The cells, or why the text is no notebook of format 4. */
export function parseNotebook(text: string): Cell[] | string {
  try {
    const { data, error } = notebook.safeParse(JSON.parse(strictJson(text)))
    const [issue] = error?.issues ?? []
    return data?.cells ?? `${issue?.path.join('.')}: ${issue?.message}`
  } catch (error) {
    // The rest of the message quotes the file, and could cut a secret in two.
    return messageOf(error).replace(/, (\.\.\.)?".*/s, '')
  }
}

function shown(data: z.infer<typeof bundle>): Pick<Part, 'text' | 'pictures'> {
  const textOf = (type: string) => lines.safeParse(data[type]).data
  const pictures = imageType.options.flatMap((mediaType) => {
    // Matplotlib's interactive backend stores its plot within HTML.
    const inHtml = new RegExp(`src="data:${mediaType};base64,([^"]+)"`).exec(
      textOf('text/html') ?? '',
    )
    const base64 = (textOf(mediaType) ?? inHtml?.[1])?.replace(/\s/g, '')
    return base64 ? () => ({ mediaType, base64 }) : []
  })
  const plain = textOf('text/plain')
  // For rich output, the plain form is often just the name of a class.
  const isName = plain === undefined || /^<[^\n]*>$/.test(plain)
  const rich = textOf('text/markdown') ?? textOf('text/latex') ?? textOf('text/html')
  const text = isName && !imageType.options.some((type) => type in data) ? (rich ?? plain) : plain
  return { text: text ?? `(${Object.keys(data).join(', ')})`, pictures: pictures.slice(0, 1) }
}

const withoutData = (text: string): string => text.replace(/(;base64,)[\w+/=]{200,}/g, '$1…')

/** Cuts between words, so that the secret scan never sees half of one. */
function bothEnds(text: string): string {
  if (text.length <= MAX_OUTPUT_CHARACTERS) return text
  const end = cleanEnd(text, MAX_OUTPUT_CHARACTERS / 2)
  const start = cleanStart(text, text.length - MAX_OUTPUT_CHARACTERS / 2)
  return `${text.slice(0, end)}\n... (${start - end} characters of output left out) ...\n${text.slice(start)}`
}

function partOf({ cell_type: type, source, outputs = [], ...rest }: Cell, place: string): Part {
  const results = outputs.map(({ data, text, ename, evalue, traceback }) =>
    data
      ? shown(data)
      : { text: text ?? (traceback?.join('\n') || `${ename}: ${evalue}`), pictures: [] },
  )
  const printed = results
    // A progress bar draws its line again and again.
    .map(({ text }) =>
      stripVTControlCharacters(text)
        .replace(/\r+\n/g, '\n')
        .replace(/^[^\n]*\r/gm, '')
        .trimEnd(),
    )
    .join('\n')
  const ran = rest.execution_count ? `, run ${rest.execution_count}` : ''
  const attached = Object.values(rest.attachments ?? {}).map(shown)
  const after = printed && `\n--- Output ---\n${bothEnds(withoutData(printed))}`
  return {
    heading: `Cell ${place}, ${type}${ran}`,
    text: (type === 'markdown' ? withoutData(toLf(source)) : toLf(source)) + after,
    pictures: [...attached, ...results].flatMap(({ pictures }) => pictures),
  }
}

export function notebookCells(name: string, text: string): Parts {
  const cells = parseNotebook(text)
  if (typeof cells === 'string')
    throw new UserError('documents:badNotebook', { name, cause: cells })
  const count = cells.length
  return {
    unit: 'cell',
    count,
    at: (number) => partOf(cells[number - 1]!, `${number} of ${count}`),
  }
}
