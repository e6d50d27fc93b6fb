import { existsSync } from 'node:fs'
import { UserError } from '../../shared/phrase.ts'

/** Throws if an open folder has been moved or deleted. A write would otherwise make it anew. */
export function checkPresent(root: string): void {
  if (!existsSync(root)) throw new UserError('conversation:folderMissing', { folder: root })
}
