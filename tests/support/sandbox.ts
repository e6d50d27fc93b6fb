import { spawnSync } from 'node:child_process'

function whyNoSandbox() {
  const inside = 'command -v socat >/dev/null && command -v nsenter >/dev/null'
  const args = ['--unshare-all', '--ro-bind', '/', '/', '--dev', '/dev', 'sh', '-c', inside]
  const { status, error, stderr } = spawnSync('bwrap', args, { encoding: 'utf8' })
  return status === 0 ? undefined : error?.message || stderr || 'socat or nsenter is missing'
}

const problem = process.platform === 'linux' ? whyNoSandbox() : 'not Linux'

/** Suites that need the sandbox skip without it. Under CI on Linux, importing this fails instead. */
export const hasBubblewrap = problem === undefined

if (problem && process.platform === 'linux' && process.env.CI === 'true') {
  throw new Error(`The sandbox cannot start, and under CI its tests may not skip: ${problem}`)
}
