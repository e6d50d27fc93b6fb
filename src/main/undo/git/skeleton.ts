// The sandbox keeps a repository's folder and settings in place, but a script can delete the rest.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { realOrSame, statsOf } from '../../files/stat.ts'
import { BRANCHES } from './refs.ts'
import type { Snapshot } from './repository.ts'

/**
 * Makes of a gutted repository an empty one, which git can read. Its branches then count as deleted
 * by the command, and undo returns them from the held objects.
 */
export function mendSkeleton({ folders: { own, common }, checkout }: Snapshot): void {
  const missing = ['objects', 'refs', 'HEAD'].filter((name) => !statsOf(join(common, name)))
  if (missing.length === 0 || own !== common || realOrSame(common) !== common) return
  if (!statsOf(join(common, 'config'))) return
  const head = `ref: ${BRANCHES}${checkout.branch ?? 'main'}\n`
  for (const name of missing) {
    if (name === 'HEAD') writeFileSync(join(common, name), head, { flag: 'wx' })
    else mkdirSync(join(common, name))
  }
}
