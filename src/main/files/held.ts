// On Windows, a scanner, an indexer or a sync client that reads a file keeps everyone else from
// replacing or removing it. Such a hold is short, so whatever changes files waits for a moment.
import * as fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { codeOf } from '../../shared/phrase.ts'

const HELD = new Set(['EPERM', 'EBUSY', 'EACCES'])
const PAUSES_MS = [5, 15, 30, 50, 100, 100, 200, 200, 300, 500]
/** Failures this close together share one wait, so a hundred locked files do not cost a hundred. */
const RUN_MS = 250

let gaveUpAt = -Infinity

/** How long to wait before the next try. Throws the error if there is to be none. */
function pauseAfter(error: unknown, tries: number): number {
  if (process.platform !== 'win32' || !HELD.has(codeOf(error) ?? '')) throw error
  const pause = PAUSES_MS[tries]
  if (pause !== undefined && (tries > 0 || performance.now() - gaveUpAt > RUN_MS)) return pause
  gaveUpAt = performance.now()
  throw error
}

/** The holder may be writing, so a check that the file is unchanged belongs inside `work`. */
export async function whenFree<T>(work: () => T | Promise<T>): Promise<T> {
  for (let tries = 0; ; tries++) {
    try {
      return await work()
    } catch (error) {
      await sleep(pauseAfter(error, tries))
    }
  }
}

export function whenFreeSync<T>(work: () => T): T {
  for (let tries = 0; ; tries++) {
    try {
      return work()
    } catch (error) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseAfter(error, tries))
    }
  }
}

export const renamePath = (from: fs.PathLike, to: fs.PathLike): void =>
  whenFreeSync(() => fs.renameSync(from, to))

/** Removes a file, or a folder with all in it. Nothing need be there. */
export const removePath = (path: fs.PathLike): void =>
  whenFreeSync(() => fs.rmSync(path, { recursive: true, force: true }))

/** Removes a file or a link, and never a folder. Nothing need be there. */
export function removeFile(path: fs.PathLike): void {
  try {
    whenFreeSync(() => fs.unlinkSync(path))
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error
  }
}
