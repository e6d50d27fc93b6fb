import { closeSync, openSync } from 'node:fs'
import { readFile as readBytes } from 'node:fs/promises'
import { z } from 'zod'
import type { ImageType } from '../../shared/models.ts'
import { UserError } from '../../shared/phrase.ts'
import { checkDocumentSize } from '../files/documents/documents.ts'
import { documentKindOf } from '../files/documents/kind.ts'
import { imageTypeOf } from '../files/read/image-type.ts'
import type { PageRequest } from '../files/read/line-page.ts'
import { notFound, resolveExisting } from '../files/near-names.ts'
import type { ResolvedPath } from '../files/paths.ts'
import { readHead, readPage } from '../files/read/read-page.ts'
import { explained, READ_FLAGS, requireSamePlace, statRegular } from '../files/regular-file.ts'
import { versionOf } from '../files/write/seen-files.ts'
import { errorText } from './english.ts'
import { showDocument } from './show-document.ts'
import { defineTool, RESULT_CAP, type ToolContext, type ToolOutput } from './tool.ts'

const MAX_IMAGE_MEGABYTES = 30
const ROOM_FOR_NOTES = 650

async function showImage(
  path: ResolvedPath,
  mediaType: ImageType,
  size: number,
  { fitImage }: ToolContext,
): Promise<ToolOutput> {
  const what = `${path.display} is a binary file (${mediaType}, ${size} bytes)`
  if (!fitImage) throw new Error(`${what}, and this model takes no images.`)
  if (size > MAX_IMAGE_MEGABYTES * 1024 * 1024) {
    throw new Error(`${what}. Images over ${MAX_IMAGE_MEGABYTES} MB are not shown.`)
  }
  const base64 = await readBytes(path.real, { encoding: 'base64', flag: READ_FLAGS })
  return { text: `${what}, shown as an image.`, images: [await fitImage({ mediaType, base64 })] }
}

/** A notebook with a merge conflict, for one, must be mended as text. */
function withWayToText(error: unknown): never {
  const isNotebook = error instanceof UserError && error.phrase.key === 'documents:badNotebook'
  throw isNotebook ? new Error(`${errorText(error)} To read it as text, give encoding.`) : error
}

async function read(
  path: ResolvedPath,
  request: PageRequest & { encoding?: string },
  context: ToolContext,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const size = statRegular(path)?.size
  if (size === undefined) throw notFound(path)
  const fd = openSync(path.real, READ_FLAGS)
  try {
    const head = readHead(fd, size)
    const imageType = imageTypeOf(head)
    if (imageType) return await showImage(path, imageType, size, context)

    const version = versionOf(path.real, head)
    const kind = documentKindOf(path.real, head)
    if (kind && !(kind === 'notebook' && request.encoding)) {
      checkDocumentSize(path.display, size)
      const bytes = await readBytes(path.real, { flag: READ_FLAGS })
      const file = { kind, name: path.display, bytes }
      const output = await showDocument(file, request, context, signal).catch(withWayToText)
      if (kind === 'notebook') context.seenFiles.note(path.real, version)
      return output
    }
    const text = await readPage(fd, head, request, signal)
    if (text === null)
      throw new Error(`${path.display} is a binary file (${size} bytes), not text.`)
    context.seenFiles.note(path.real, version)
    return { text }
  } finally {
    closeSync(fd)
  }
}

export const readFile = defineTool({
  name: 'read_file',
  description:
    'Read a text file as numbered lines, or an image, PDF, Word, Excel or notebook file. offset is the first line (from 1), limit the number of lines; column continues a cut line.',
  input: z.object({
    path: z.string().min(1),
    offset: z.int().nonnegative().optional(),
    limit: z.int().min(1).optional(),
    column: z.int().nonnegative().optional(),
    encoding: z.string().optional(),
  }),
  aliases: { file_path: 'path', filePath: 'path' },
  isConcurrent: true,

  prepare({ offset, limit = Infinity, column, ...input }, context) {
    const { root } = context.folder
    const { path, requested, note } = resolveExisting(root, input.path)
    const room = RESULT_CAP - ROOM_FOR_NOTES - note.length
    // A model that counts from 0 means the start too.
    const encoding = input.encoding || undefined
    const request = { offset: offset || 1, column: column || 1, limit, room, encoding }
    return {
      effects: [{ kind: 'read', path: path.real }],
      async run({ signal }) {
        try {
          requireSamePlace(root, requested, path)
          const output = await read(path, request, context, signal)
          return { ...output, text: note + output.text }
        } catch (error) {
          throw explained(error, 'read', path)
        }
      },
    }
  },
})
