import { chmodSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import type { IPty } from 'node-pty'
import type { Environment } from './environment.ts'

export const COLUMNS = 200
export const ROWS = 50

/** node-pty 1.1.0 publishes its macOS helper without the right to run it. */
export function makeHelperRunnable(packageFolder: string): void {
  const unpacked = packageFolder.replace(/app\.asar(?=\/)/, 'app.asar.unpacked')
  const helper = join(unpacked, 'prebuilds', `darwin-${process.arch}`, 'spawn-helper')
  const mode = statSync(helper, { throwIfNoEntry: false })?.mode
  if (mode !== undefined && (mode & 0o100) === 0) chmodSync(helper, 0o755)
}

/** Not `import()`: through a linked node_modules, that sometimes gives a module without exports. */
export function loadPty(): typeof import('node-pty') {
  const require = createRequire(import.meta.url)
  if (process.platform === 'darwin') {
    makeHelperRunnable(dirname(require.resolve('node-pty/package.json')))
  }
  return require('node-pty')
}

/** Its data events carry Buffers, whatever node-pty's types say. */
export function spawnTerminal(argv: string[], env: Environment): IPty {
  const { spawn } = loadPty()
  const [program = '', ...args] = argv
  return spawn(program, args, { cwd: '/', env, cols: COLUMNS, rows: ROWS, encoding: null })
}
