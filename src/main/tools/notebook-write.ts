import { inWorker } from '../files/documents/documents.ts'
import { isNotebookName } from '../files/documents/kind.ts'
import type { ResolvedPath } from '../files/paths.ts'
import { applyEdit, type Edit } from '../files/text/edits.ts'
import { applySplices } from '../files/text/splice.ts'
import type { TextFile } from '../files/text/text.ts'

export async function refuseBrokenNotebook(
  { real, display }: ResolvedPath,
  before: TextFile,
  after: TextFile,
): Promise<void> {
  if (!isNotebookName(real)) return
  const cause = await inWorker({ name: display }, 'breakage', before.text, after.text)
  if (!cause) return
  throw new Error(
    `${display} would no longer be a valid notebook (${cause}), so nothing was written. To change a cell, give edit_file its source as read_file shows it.`,
  )
}

/** Edits a notebook's cells, or else the file's text. `where` tells the model the place. */
export async function editCellsOrText(path: ResolvedPath, file: TextFile, edit: Edit) {
  const cells =
    isNotebookName(path.real) &&
    (await inWorker({ name: path.display }, 'editCells', file.text, edit))
  if (cells) {
    const where = `in cell ${cells.numbers.join(', ')}. The stored outputs are still those of the old source`
    return { result: await applySplices(file, cells.splices), where }
  }
  const { result, count, line } = await applyEdit(file, edit)
  await refuseBrokenNotebook(path, file, result)
  return { result, where: count === 1 ? `at line ${line}` : `in ${count} places` }
}
