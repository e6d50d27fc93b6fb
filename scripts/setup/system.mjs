import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { isOnPath, isRoot, ON_STDERR, outputOf, run, SetupError } from './process.mjs'

// Each entry lists the names that one package has across Debian and Ubuntu releases.
const COMPILER = [['make'], ['g++'], ['python3']]
export const ELECTRON_LIBRARIES = [
  ['libgtk-3-0t64', 'libgtk-3-0'],
  ['libasound2t64', 'libasound2'],
  ['libnss3'],
  ['libgbm1'],
  ['libxss1'],
  ['libxtst6'],
  ['libsecret-1-0'],
]
export const SANDBOX = [['bubblewrap'], ['socat'], ['procps']]
export const CHINESE_FONT = [['fonts-noto-cjk']]
export const VIRTUAL_DISPLAY = [['xvfb'], ['xauth']]
export const TEST_TOOLS = [['git'], ['rsync'], ['xdotool'], ['python3-venv']]

/** @param {string[][]} packages */
function missingOf(packages) {
  const query = ['dpkg-query', '-W', '-f=${Package} ${db:Status-Status}\n', ...packages.flat()]
  const states = outputOf(query).split('\n')
  return packages.filter((names) => !names.some((name) => states.includes(`${name} installed`)))
}

/** @param {string[]} names */
const availableName = (names) =>
  names.find((name) => outputOf(['apt-cache', 'show', name]) !== '') ?? names.at(-1) ?? ''

/** @param {string[][]} packages */
function install(packages) {
  const options = { ...ON_STDERR, env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } }
  run(['apt-get', 'update'], options)
  const names = packages.map(availableName)
  run(['apt-get', 'install', '-y', '--no-install-recommends', ...names], options)
}

/**
 * Installs the missing Debian packages as root, and otherwise prints the command that would.
 * Other systems bring their own libraries.
 * @param {{ required: string[][], optional?: string[][] }} packages
 */
export function ensureSystemPackages({ required, optional = [] }) {
  if (process.platform !== 'linux' || !isOnPath('apt-get')) return
  const missing = missingOf([...required, ...optional])
  if (missing.length === 0) return
  if (isRoot) return install(missing)

  const advice = `Some system packages are missing. Install them with:\n\n  sudo apt-get install ${missing.map(availableName).join(' ')}\n`
  if (missing.some((names) => required.includes(names))) throw new SetupError(advice)
  console.warn(advice)
}

/**
 * Installs what compiling node-pty takes on Linux.
 * @returns The environment to compile in. It spares node-gyp the download of headers that came with Node.
 */
export function ensureCompiler() {
  ensureSystemPackages({ required: COMPILER })
  const prefix = join(process.execPath, '..', '..')
  const hasHeaders = existsSync(join(prefix, 'include', 'node', 'node_api.h'))
  return { ...(hasHeaders && { npm_config_nodedir: prefix }), ...process.env }
}
