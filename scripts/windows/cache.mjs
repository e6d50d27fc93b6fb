import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { CACHE } from '../setup/conda.mjs'

const FOLDER = join(CACHE, 'windows')

/**
 * A folder that is built once. It gets its name only when it is whole, so a set-up may be
 * interrupted, or run twice at once.
 * @param {string} name Has to change with the recipe.
 * @param {(folder: string) => void} build Makes the folder, which does not exist yet.
 */
export function cached(name, build) {
  const folder = join(FOLDER, name)
  if (existsSync(folder)) return folder
  console.error(`Setting up ${name}…`)
  mkdirSync(FOLDER, { recursive: true })
  const draft = mkdtempSync(join(FOLDER, 'draft-'))
  try {
    build(join(draft, name))
    if (!existsSync(folder)) renameSync(join(draft, name), folder)
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
  return folder
}
