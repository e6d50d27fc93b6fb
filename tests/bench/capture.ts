// What undo adds to a step. It cannot be switched off in the app, so this times its class alone.
import { writeFileSync } from 'node:fs'
import { registerHooks } from 'node:module'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { folderOf, LARGE, pathOf, SMALL, sourceOf } from './folders.ts'
import { inNewHome, median, timed, type Workbook } from './measure.ts'

// The bundler's `?modulePath` stands for the path of a worker's file.
registerHooks({
  load(url, context, next) {
    if (!url.endsWith('?modulePath')) return next(url, context)
    return {
      format: 'module',
      shortCircuit: true,
      source: `export default ${JSON.stringify(fileURLToPath(url))}`,
    }
  },
})

async function addedMs(root: string, dataDir: string): Promise<number> {
  const { Undo } = await import('../../src/main/undo/undo.ts')
  const { Folder } = await import('../../src/main/folder/folder.ts')
  const folder = new Folder(root, dataDir, dataDir)
  const undo = new Undo(folder)
  const added: number[] = []
  for (let step = 0; step < 100; step++) {
    const call = {
      conversationId: 'bench',
      callId: `${step}`,
      signal: new AbortController().signal,
    }
    let ownMs = 0
    const write = async () =>
      (ownMs = await timed(() => writeFileSync(join(root, pathOf(step)), sourceOf('changed', 20))))
    const totalMs = await timed(async () => (await undo.capture(call, async () => write())).changes)
    added.push(totalMs - ownMs)
    await sleep(10)
  }
  await undo.dispose()
  await folder.dispose()
  return median(added)
}

export const captureWorkbook: Workbook = {
  capture: async (scale) => ({
    'capture of one changed file, at 200 files (ms)': await inNewHome((home) =>
      addedMs(folderOf(SMALL), home),
    ),
    'capture of one changed file, at 50,000 files (ms)': await inNewHome((home) =>
      addedMs(folderOf(LARGE * scale), home),
    ),
  }),
}
