import { isOnPath, isRoot, outputOf, run, SetupError } from './process.mjs'

// Each entry lists the names that one package has across Debian and Ubuntu releases.
export const COMPILER = [['make'], ['g++']]
export const ELECTRON_LIBRARIES = [
  ['libgtk-3-0t64', 'libgtk-3-0'],
  ['libasound2t64', 'libasound2'],
  ['libnss3'],
  ['libgbm1'],
  ['libxss1'],
  ['libxtst6'],
  ['libsecret-1-0'],
]
export const SANDBOX = [['bubblewrap'], ['socat']]
export const CHINESE_FONT = [['fonts-noto-cjk']]
export const VIRTUAL_DISPLAY = [['xvfb'], ['xauth']]
export const TEST_TOOLS = [['git'], ['xdotool'], ['python3-venv']]

/** @param {string} name */
const isInstalled = (name) =>
  /^installed$/m.test(outputOf(['dpkg-query', '-W', '-f=${db:Status-Status}\n', name]))

/** @param {string[]} names */
const availableName = (names) =>
  names.find((name) => outputOf(['apt-cache', 'show', name]) !== '') ?? names.at(-1) ?? ''

/**
 * Installs the missing Debian packages as root, and otherwise prints the command that would.
 * Other systems bring their own libraries.
 * @param {{ required: string[][], optional?: string[][] }} packages
 */
export function ensureSystemPackages({ required, optional = [] }) {
  if (process.platform !== 'linux' || !isOnPath('apt-get')) return
  const missing = [...required, ...optional].filter((names) => !names.some(isInstalled))
  if (missing.length === 0) return

  if (isRoot) {
    run(['apt-get', 'update'])
    run(['apt-get', 'install', '-y', '--no-install-recommends', ...missing.map(availableName)], {
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    })
    return
  }
  const advice = `Some system packages are missing. Install them with:\n\n  sudo apt-get install ${missing.map(availableName).join(' ')}\n`
  if (missing.some((names) => required.includes(names))) throw new SetupError(advice)
  console.warn(advice)
}
