import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { join } from 'node:path'
import { workerData } from 'node:worker_threads'
import { childPath } from '../../../shared/files.ts'
import { entriesIn, orUndefined } from '../../files/stat.ts'
import { READ_FLAGS } from '../../files/regular-file.ts'
import { serve } from '../../files/worker.ts'
import { untilNone } from '../../folder/pacer.ts'
import { Coverage } from './coverage.ts'
import type { FolderOptions } from './tracker.ts'

const { root, dataDir, limits, searches } = workerData as FolderOptions
const coverage = new Coverage(root, dataDir)
/** The system reads ahead by itself in a file that is longer. */
const scratch = Buffer.allocUnsafe(64 * 1024)

function touch(path: string): void {
  const fd = openSync(path, READ_FLAGS)
  try {
    if (fstatSync(fd).size <= limits.fileBytes) readSync(fd, scratch)
  } finally {
    closeSync(fd)
  }
}

async function read(folder: string): Promise<void> {
  await untilNone(searches)
  if (coverage.forbidsAlong(folder)) return
  for (const entry of entriesIn(join(root, folder))) {
    const path = childPath(folder, entry.name)
    if (entry.isFile() && !coverage.forbids(path)) orUndefined(() => touch(join(root, path)))
  }
}

export type ReaderApi = { read: typeof read }

serve({ read })
