// What a system cannot do, and why. Tests that need it are skipped there, with the reason shown.
import { beforeEach } from 'vitest'

export const isWindows = process.platform === 'win32'
export const isWine = isWindows && 'WINEPREFIX' in process.env

const SYSTEMS = { wine: isWine, windows: isWindows, mac: process.platform === 'darwin' }

/** `wine` is for what real Windows can do. `windows` holds under Wine too. */
const LIMITS = {
  links: { wine: 'Wine has no symbolic links or junctions' },
  terminal: { wine: 'Wine has no ConPTY' },
  bash: { wine: 'under Wine, Git Bash has no coreutils and hangs in subshells' },
  gitScripts: { wine: 'the git under Wine lacks the commands that are scripts, such as submodule' },
  deepWatch: { wine: 'Wine’s watcher misses changes in subfolders' },
  manyFiles: { wine: 'thousands of files take Wine too long' },
  caseRename: { wine: 'Wine ignores a rename that changes only case' },
  sandbox: { windows: 'Windows has no sandbox, and so no auto mode' },
  bubblewrap: { windows: 'Windows has no sandbox', mac: 'macOS has Seatbelt, not bubblewrap' },
  gnuTools: {
    windows: 'it is held against GNU’s bash and tools on a Unix file system',
    mac: 'macOS has bash 3.2 and BSD’s tools, which differ from GNU’s',
  },
  unixBash: {
    windows: 'on Windows `bash` may be WSL’s, and Git’s changes words that look like paths',
  },
  idleShell: { windows: 'on Windows no shell waits between commands' },
  socketFiles: { windows: 'Node serves no socket files on Windows' },
  manyPrograms: { wine: 'hundreds of programs take Wine too long to start' },
  modes: { windows: 'Windows has no permission bits' },
  anyName: { windows: 'Windows forbids some characters in names' },
  specialFiles: { windows: 'Windows has no devices or pipes among its files' },
  signals: { windows: 'Windows has no signals' },
}

function reasonAgainst(needs) {
  for (const need of needs) {
    const limit = typeof need === 'string' ? LIMITS[need] : need
    if (!limit) throw new Error(`No limit is named ${need}`)
    const system = Object.keys(limit).find((name) => SYSTEMS[name])
    if (system) return limit[system]
  }
}

/** Whether this system meets the needs: names from above, or a `{ wine: 'reason' }` of one's own. */
export const can = (...needs) => reasonAgainst(needs) === undefined

/** A test's or a suite's options: `test('…', needs('links'), () => {})`. */
export function needs(...wanted) {
  const reason = reasonAgainst(wanted)
  return reason ? { meta: { cannotRun: reason } } : {}
}

/** The same for every test of a file. */
export function allNeed(...wanted) {
  const reason = reasonAgainst(wanted)
  if (reason) beforeEach(({ skip }) => skip(reason))
}
