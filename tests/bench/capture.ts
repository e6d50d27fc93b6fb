// What undo adds to a step. It cannot be switched off in the app, so this times its class alone.
import { randomBytes } from 'node:crypto'
import { appendFileSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs'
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

async function openUndo(root: string, dataDir: string) {
  const { Undo } = await import('../../src/main/undo/undo.ts')
  const { Folder } = await import('../../src/main/folder/folder.ts')
  const folder = new Folder(root, dataDir, dataDir)
  return { folder, undo: new Undo(folder) }
}

const callOf = (step: number) => ({
  conversationId: 'bench',
  callId: `${step}`,
  signal: new AbortController().signal,
})

const megabytesIn = (folder: string): number =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).reduce(
    (sum, name) => sum + statSync(join(folder, name)).size / 1024 ** 2,
    0,
  )

async function growingLog(home: string): Promise<Record<string, number>> {
  const [root, dataDir] = [join(home, 'project'), join(home, 'data', 'folders', 'hash')]
  for (const each of [root, dataDir]) mkdirSync(each, { recursive: true })
  const log = join(root, 'server.log')
  writeFileSync(log, randomBytes(90 * 1024 ** 2))
  const { folder, undo } = await openUndo(root, dataDir)
  await undo.capture(callOf(-1), async () => {})
  const atFirst = megabytesIn(dataDir)
  const steps: number[] = []
  for (let step = 0; step < 50; step++) {
    const append = async () => appendFileSync(log, randomBytes(10_000))
    steps.push(await timed(() => undo.capture(callOf(step), append)))
  }
  const added = megabytesIn(dataDir) - atFirst
  await undo.dispose()
  await folder.dispose()
  return {
    'capture of a step that appends to a 90 MB log (ms)': median(steps),
    'the slowest of 50 such steps (ms)': Math.max(...steps),
    'what they add to the store (MB)': added,
  }
}

async function addedMs(root: string, dataDir: string): Promise<number> {
  const { folder, undo } = await openUndo(root, dataDir)
  const added: number[] = []
  for (let step = 0; step < 100; step++) {
    const call = callOf(step)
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
  'growing log': () => inNewHome(growingLog),
  capture: async (scale) => ({
    'capture of one changed file, at 200 files (ms)': await inNewHome((home) =>
      addedMs(folderOf(SMALL), home),
    ),
    'capture of one changed file, at 50,000 files (ms)': await inNewHome((home) =>
      addedMs(folderOf(LARGE * scale), home),
    ),
  }),
}
