import { applyPatch, reversePatch } from 'diff'
import type { Hunk } from '../../../shared/diff.ts'
import { UserError } from '../../../shared/phrase.ts'
import type { FileRef } from '../../../shared/review.ts'
import { applySplices, splicesBetween } from '../../files/text/splice.ts'
import { toTextFile } from '../../files/text/text.ts'
import { editedNote } from '../../log/edited-note.ts'
import { diffSides } from '../../undo/side-diff.ts'
import type { Side } from '../../undo/state.ts'
import type { Conversation } from '../conversation.ts'
import { type Put, putFiles } from './put-files.ts'
import { bytesOf, isSameContent, sideOnDisk } from './sides.ts'
import type { Source } from './source.ts'

/** The file without these hunks, wherever later edits have moved them. Every other byte stays. */
async function without(hunks: Hunk[], present: Side): Promise<Side | undefined> {
  const file = present?.type === 'file' && present.bytes && (await toTextFile(bytesOf(present)!))
  if (!file || hunks.length === 0) return undefined
  const patch = { oldFileName: '', newFileName: '', oldHeader: '', newHeader: '', hunks }
  const text = applyPatch(file.text, reversePatch(patch), { autoConvertLineEndings: false })
  if (text === false) return undefined
  const splices = await splicesBetween(file.text, text, null, file.encoding)
  return { ...present, bytes: (await applySplices(file, splices)).bytes }
}

async function plan(root: string, source: Source, file: FileRef, hunk?: number): Promise<Put[]> {
  const { path, renamedFrom } = file
  if (path.startsWith('../')) throw new UserError('review:otherFolder', { path })
  const [before, after] = (await source.sides([file]))[0]!
  const from = await sideOnDisk(root, path)
  if (!(await source.isCurrent(file))) throw new UserError('review:changed', { path })
  if ([before, from].some((side) => side?.type === 'file' && !side.bytes))
    throw new UserError('review:beyondUndo', { path })

  const { hunks } = await diffSides(path, [before, after])
  const isWhole = hunk === undefined || !before || !after
  const chosen = isWhole ? hunks : hunks.slice(hunk, hunk + 1)
  const isAsShown = isSameContent(from, after)
  const to =
    isWhole && isAsShown ? before : before && after ? await without(chosen, from) : undefined
  if (to === undefined) throw new UserError('review:editedSince', { path })
  if (!isWhole || !renamedFrom) return [{ path, from, to }]
  return [
    { path, from, to: null },
    { path: renamedFrom, from: null, to },
  ]
}

/** Takes back one hunk, or a whole file's change. Gives the id under which that can be undone. */
export function revert(conversation: Conversation, source: Source, file: FileRef, hunk?: number) {
  return conversation.whileIdle(async () => {
    const puts = await plan(conversation.project.folder.root, source, file, hunk)
    const action = hunk === undefined ? 'reverted' : 'reverted-hunk'
    const done = await putFiles(conversation, puts, (changes) => {
      const told = editedNote(action, changes)
      conversation.record({ type: 'edited', action, changes, told, within: source.turn })
    })
    return done?.id ?? null
  })
}
