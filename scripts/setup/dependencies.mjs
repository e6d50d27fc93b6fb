import { createHash } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { npm, projectRoot } from './process.mjs'
import { COMPILER, ensureSystemPackages } from './system.mjs'

/** Runs `npm ci` when the lock file differs from the one last installed. */
export function ensureDependencies() {
  const stamp = join(projectRoot, 'node_modules', '.countersign-lock')
  const lock = readFileSync(join(projectRoot, 'package-lock.json'))
  const hash = createHash('sha256').update(lock).digest('hex')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) return

  ensureSystemPackages({ required: COMPILER }) // node-pty is compiled on Linux
  npm(['ci', '--include=dev'])
  writeFileSync(stamp, hash)
}
