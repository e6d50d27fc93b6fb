import { randomUUID } from 'node:crypto'
import { mkdirSync, rmdirSync, symlinkSync } from 'node:fs'
import { dirname } from 'node:path'
import type { ChangeSummary } from '../../../shared/changes.ts'
import { messageOf, UserError } from '../../../shared/phrase.ts'
import { removeFile, whenFreeSync } from '../../files/held.ts'
import { statsOf } from '../../files/stat.ts'
import { safeWrite } from '../../files/write/safe-write.ts'
import type { Folder } from '../../folder/folder.ts'
import type { Side } from '../../undo/state.ts'
import type { Conversation } from '../conversation.ts'
import { bytesOf, isSameContent, placeIn, sideOnDisk } from './sides.ts'

export interface Put {
  path: string
  /** What must be there now. */
  from: Side
  to: Side
}

async function put({ journal }: Folder, place: string, side: Side): Promise<void> {
  const old = statsOf(place)
  if (old?.isDirectory()) whenFreeSync(() => rmdirSync(place))
  else if (old && !(old.isFile() && side?.type === 'file')) removeFile(place)
  if (!side) return
  if (side.type === 'file') return safeWrite(place, bytesOf(side)!, { journal, mode: side.mode })
  mkdirSync(side.type === 'folder' ? place : dirname(place), { recursive: true })
  if (side.type === 'link') symlinkSync(String(bytesOf(side)).slice(0, -1), place)
}

/**
 * Changes files on the person's behalf, as one record of undo's. Nothing begins unless all of it can
 * be undone. What was written is given to `log`, also when the rest fails.
 */
export async function putFiles(
  conversation: Conversation,
  puts: Put[],
  log: (changes: ChangeSummary) => void,
): Promise<ChangeSummary | null> {
  const { folder, undo } = conversation.project
  const paths = puts.map(({ path }) => placeIn(folder.root, path))
  const unknown = puts.find(({ from, to }) =>
    [from, to].some((s) => s?.type === 'file' && !s.bytes),
  )
  const beyond = unknown ?? (await undo.beyondUndo(paths, true))[0]
  if (beyond) throw new UserError('review:beyondUndo', { path: beyond.path })

  async function check({ path, from }: Put) {
    const present = await sideOnDisk(folder.root, path, from?.bytes?.length ?? 0)
    if (!isSameContent(present, from)) throw new UserError('review:changed', { path })
  }
  async function putAll(): Promise<unknown> {
    for (const each of puts) await check(each)
    // Deletions come first, since a folder may take a file's place.
    for (const { path, to } of puts.toSorted((a, b) => Number(!!a.to) - Number(!!b.to))) {
      try {
        const place = placeIn(folder.root, path)
        await folder.locks.hold(place, () => put(folder, place, to))
      } catch (error) {
        return new UserError('review:cannotWrite', { path, detail: messageOf(error) })
      }
    }
    return undefined
  }
  const call = { conversationId: conversation.id, callId: randomUUID(), paths }
  const signal = new AbortController().signal
  const { value: failure, changes } = await undo.capture({ ...call, signal }, putAll)
  if (changes) log(changes)
  if (failure) throw failure
  return changes
}
