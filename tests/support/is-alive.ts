import { spawnSync } from 'node:child_process'
import { orUndefined } from '../../src/main/files/stat.ts'

export function isAlive(pid) {
  if (process.platform === 'win32') return orUndefined(() => process.kill(pid, 0)) === true
  // A signal would still reach one that has ended and that nobody has waited for.
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' })
  return /^[^Z]/.test(stdout.trim())
}
