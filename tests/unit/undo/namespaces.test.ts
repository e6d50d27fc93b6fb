// Runs other tests again in a user namespace, which has its own limits and its own idea of root.
import { execFile, spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'

const projectRoot = join(import.meta.dirname, '../../..')
const vitest = [process.execPath, join(projectRoot, 'node_modules/vitest/vitest.mjs'), 'run']
const AS_ROOT = ['--user', '--map-root-user']
const AS_USER = ['--user', '--map-user=1000', '--map-group=1000']
const canUnshare = (options) => spawnSync('unshare', [...options, 'true']).status === 0

async function passes(prefix, files, variables = {}) {
  const paths = files.map((file) => join(import.meta.dirname, file))
  const env = { ...process.env, NO_COLOR: '1', UNDO_SEQUENCES: '8', ...variables }
  const options = { cwd: projectRoot, env }
  const { stdout } = await promisify(execFile)('unshare', [...prefix, ...vitest, ...paths], options)
  expect(stdout).toMatch(/Tests +\d+ passed/)
}

test.runIf(canUnshare(AS_ROOT))('undo is exact when the watches are used up', () => {
  const limited = 'echo 2 >/proc/sys/user/max_inotify_watches && exec "$@"'
  const prefix = [...AS_ROOT, 'sh', '-c', limited, 'sh']
  return passes(prefix, ['sequences.test.ts'], { UNDO_EXPECT_NO_WATCHES: '1' })
})

test.runIf(process.getuid?.() === 0 && canUnshare(AS_USER))(
  'undo is exact for a user whom permissions bind',
  () => passes(AS_USER, ['sequences.test.ts', 'undo.test.ts']),
)
