import { chmodSync, existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { npm, ON_STDERR, packageFolder, requireWritable } from './process.mjs'
import { ensureCompiler } from './system.mjs'

/**
 * Where node-pty has its binaries for a platform, relative to its folder, in the order it looks.
 * @param {string} folder
 * @param {string} target Such as `darwin-arm64`.
 */
export const ptyBinaries = (folder, target) =>
  [join('build', 'Release'), join('prebuilds', target)].find((binaries) =>
    existsSync(join(folder, binaries, 'pty.node')),
  )

/** Makes node-pty work, also where npm did not run its install script. */
export function ensurePty(
  folder = packageFolder('node-pty'),
  target = `${process.platform}-${process.arch}`,
) {
  const binaries = ptyBinaries(folder, target)
  if (!binaries) {
    requireWritable(folder)
    const env = ensureCompiler()
    console.error('Compiling node-pty...')
    npm(['run', 'install', '--loglevel=error'], { ...ON_STDERR, cwd: folder, env })
    return
  }
  // node-pty 1.1.0 publishes its macOS helper without the right to run it.
  const helper = join(folder, binaries, 'spawn-helper')
  if (!existsSync(helper) || statSync(helper).mode & 0o100) return
  requireWritable(helper)
  chmodSync(helper, 0o755)
}
