import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { removeFile, renamePath } from './held.ts'

/**
 * Writes a private file of the app's own, whole or not at all. write-file-atomic will not do: on a
 * full disk it takes a short write for success.
 */
export function replaceFile(path: string, content: string | Buffer): void {
  const temporary = `${path}.tmp`
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  try {
    writeFileSync(temporary, content, { mode: 0o600, flush: true })
    renamePath(temporary, path)
  } catch (error) {
    removeFile(temporary)
    throw error
  }
}
