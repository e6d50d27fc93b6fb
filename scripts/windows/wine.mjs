// Runs Windows' Node on the checkout itself, under Wine, with no network but loopback.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, win32 } from 'node:path'
import { hasConda } from '../setup/conda.mjs'
import { ON_STDERR, projectRoot, run, SetupError } from '../setup/process.mjs'
import { ensureCompiler, ensureSystemPackages } from '../setup/system.mjs'
import { cached } from './cache.mjs'
import { debianWithWine } from './debian.mjs'
import { git } from './git.mjs'
import * as programs from './programs.mjs'

/** Wine takes the code page from the locale. */
const LOCALES = new Map([
  ['1252', 'C.UTF-8'],
  ['936', 'zh_CN.UTF-8'],
])
const PREFIX = '/prefix'
const DRIVE = `${PREFIX}/drive_c`
/** Not under Program Files: this bash often hangs under Wine, so the app is left to pick PowerShell. */
const GIT_BASH = 'msys/Git'
const WINE = '/usr/lib/wine/wine64'

const here = (/** @type {string} */ name) => join(projectRoot, 'scripts/windows', name)

/**
 * The start of a command that runs in the Debian that has Wine. All its processes end with it.
 * @param {string} prefix Wine's registry and drive C.
 * @param {Record<string, string>} variables
 */
function container(prefix, variables) {
  const debian = debianWithWine()
  const all = {
    PATH: '/usr/bin',
    HOME: '/tmp',
    XDG_RUNTIME_DIR: '/tmp',
    WINEPREFIX: PREFIX,
    WINEDEBUG: '-all',
    ...variables,
  }
  return [
    ['bwrap', '--unshare-net', '--unshare-pid', '--die-with-parent', '--clearenv'],
    // With its capabilities, root could write to read-only files.
    ['--cap-drop', 'ALL'],
    ['usr', 'etc', 'bin', 'lib', 'lib64'].flatMap((name) => [
      '--ro-bind',
      join(debian, name),
      `/${name}`,
    ]),
    ['--dev', '/dev', '--proc', '/proc', '--tmpfs', '/tmp', '--bind', prefix, PREFIX],
    Object.entries(all).flatMap((variable) => ['--setenv', ...variable]),
  ].flat()
}

const freshPrefix = () =>
  cached('prefix-10', (folder) => {
    mkdirSync(folder)
    // Or Wine would offer to download Mono and Gecko.
    const start = container(folder, { WINEDLLOVERRIDES: 'mscoree,mshtml=' })
    run(
      [...start, 'sh', '-ec', `${WINE} wineboot --init; /usr/lib/wine/wineserver --wait`],
      ON_STDERR,
    )
    writeFileSync(join(folder, '.update-timestamp'), 'disable\n')
  })

const birthTime = () =>
  cached('birth-time-1', (folder) => {
    ensureCompiler()
    mkdirSync(folder)
    run(['cc', '-shared', '-fPIC', '-o', join(folder, 'birth-time.so'), here('birth-time.c')])
  })

/** What every run shares and only reads, by where it appears. */
function sharedFolders() {
  return {
    [`${DRIVE}/windows`]: join(freshPrefix(), 'drive_c/windows'),
    [`${DRIVE}/git`]: git(),
    [`${DRIVE}/node`]: programs.node(),
    [`${DRIVE}/python`]: programs.python(),
    [`${DRIVE}/powershell`]: join(programs.powershell(), 'powershell'),
    [`${DRIVE}/${GIT_BASH}`]: programs.gitBash(),
    '/preload': birthTime(),
    // Node looks here last, so the checkout's node_modules stays as it is.
    ...Object.fromEntries(
      programs.nativePackages().map(([name, folder]) => [`/node_modules/${name}`, folder]),
    ),
  }
}

/**
 * @param {string[]} args For Node.
 * @param {string} codePage
 * @returns {Promise<number>} The exit status.
 */
export async function runWindowsNode(args, codePage) {
  const locale = LOCALES.get(codePage)
  if (!locale) throw new SetupError(`The code page must be ${[...LOCALES.keys()].join(' or ')}.`)
  if (process.platform !== 'linux' || process.arch !== 'x64' || !hasConda()) {
    throw new SetupError(
      'This needs x64 Linux and micromamba. On Windows, run `npm run test:unit`.',
    )
  }
  ensureSystemPackages({ required: [['bubblewrap']] })
  const shared = sharedFolders()
  const prefix = mkdtempSync(join(tmpdir(), 'countersign-wine-'))
  try {
    const filter = (/** @type {string} */ path) => path !== shared[`${DRIVE}/windows`]
    cpSync(freshPrefix(), prefix, { recursive: true, verbatimSymlinks: true, filter })
    const [program = '', ...start] = container(prefix, {
      ...Object.fromEntries(
        Object.entries(process.env).filter(([name]) => /^(COUNTERSIGN_|UNDO_|CI$)/.test(name)),
      ),
      LANG: locale,
      NO_COLOR: '1',
      // A crash ends the program, instead of waiting in a debugger.
      WINEDLLOVERRIDES: 'winedbg.exe=',
      WINEPATH: ['node', 'git/mingw64/bin', 'powershell', 'python', `${GIT_BASH}/usr/bin`]
        .map((folder) => win32.join('C:', folder))
        .join(';'),
      NODE_OPTIONS: ['newer-node.cjs', 'birth-time.cjs']
        .map((name) => `--require "Z:${here(name)}"`)
        .join(' '),
      LD_PRELOAD: '/preload/birth-time.so',
      ELECTRON_EXEC_PATH: 'C:\\node\\node.exe',
    })
    const modules = realpathSync(join(projectRoot, 'node_modules'))
    const mounts = [
      ...Object.entries(shared).flatMap(([place, folder]) => ['--ro-bind', folder, place]),
      // So that a temporary folder's path, without its drive, holds for Linux too.
      '--symlink',
      `${DRIVE}/users`,
      '/users',
      ...[projectRoot, modules].flatMap((folder) => ['--bind', folder, folder]),
    ]
    const command = ['sh', here('inside.sh'), 'C:\\node\\node.exe', ...args]
    const child = spawn(program, [...start, ...mounts, '--chdir', projectRoot, ...command], {
      stdio: ['ignore', 'inherit', 'inherit'],
    })
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill())
    const [status] = await once(child, 'exit')
    return status ?? 1
  } finally {
    rmSync(prefix, { recursive: true, force: true, maxRetries: 5 })
  }
}
