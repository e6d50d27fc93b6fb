import { mkdir, mkdtemp, realpath, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { FILES, scriptIn } from './script.ts'

/** A new folder for each tour, so that the script always finds what it expects. */
export async function createSampleFolder(language: string): Promise<string> {
  const script = scriptIn(language)
  const folder = join(await mkdtemp(join(tmpdir(), 'countersign-tour-')), 'tea-house')
  await mkdir(folder)
  await Promise.all([
    writeFile(join(folder, FILES.menu), script.menu),
    writeFile(join(folder, FILES.prices), script.prices),
    writeFile(join(folder, FILES.draft), script.draft),
  ])
  return realpath(folder)
}
