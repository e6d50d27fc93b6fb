import { z } from 'zod'
import { notFound, resolveExisting } from '../files/near-names.ts'
import { encodingNote } from '../files/text/encoding.ts'
import { inEncoding } from '../files/text/text.ts'
import { editCellsOrText } from './notebook-write.ts'
import { defineTool } from './tool.ts'
import { failingCall, mayWrite, outsideCall, startingPoint, writeCall } from './write-call.ts'

export const editFile = defineTool({
  name: 'edit_file',
  description:
    'Replace old_text, which must match exactly and occur once, or everywhere with replace_all. Leave out line numbers.',
  input: z.object({
    path: z.string().min(1),
    old_text: z.string(),
    new_text: z.string(),
    replace_all: z.boolean().optional(),
    encoding: z.string().optional(),
  }),

  aliases: {
    file_path: 'path',
    filePath: 'path',
    old_string: 'old_text',
    oldString: 'old_text',
    new_string: 'new_text',
    newString: 'new_text',
    replaceAll: 'replace_all',
  },
  async prepare(input, context) {
    const { path, requested, note } = resolveExisting(context.folder.root, input.path)
    if (!mayWrite(path, context)) return outsideCall(path)
    const oldText = await context.unmask(input.old_text, path.real)
    const newText = await context.unmask(input.new_text, path.real)
    if (oldText === '') throw new Error('old_text is empty. To fill a new file, use write_file.')
    if (!oldText.isWellFormed()) throw new Error('old_text holds half of a surrogate pair.')
    if (oldText === newText) throw new Error('old_text and new_text are the same.')

    const { file: found, knowledge } = await startingPoint(path, context)
    if (!found) throw notFound(path)
    const file = await inEncoding(found, input.encoding || undefined)
    try {
      const edit = { oldText, newText, replaceAll: input.replace_all ?? false }
      const { result, where } = await editCellsOrText(path, file, edit)
      const report = `${note}Edited ${path.display} ${where}.`
      const isSeen = knowledge === 'current'
      return writeCall({ path, requested, file, result, isSeen, report }, context)
    } catch (error) {
      const isMiss = error instanceof Error && error.message.startsWith('old_text was not found')
      if (isMiss) error.message = encodingNote(file.encoding) + error.message
      // The error tells what the file holds, so the gate must first allow reading it.
      return failingCall('read', path, error)
    }
  },
})
