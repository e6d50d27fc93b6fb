import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isRoot, projectRoot, SetupError } from './process.mjs'

const SET_USER_ID = 0o4000

export const lacksDisplay =
  process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY

/** Chromium's sandbox needs user namespaces, which Ubuntu 24.04 withholds, or its setuid helper. */
function requireChromiumSandbox(/** @type {string} */ electron) {
  const helper = join(dirname(electron), 'chrome-sandbox')
  const stats = statSync(helper, { throwIfNoEntry: false })
  if (stats?.uid === 0 && stats.mode & SET_USER_ID) return
  if (!spawnSync('unshare', ['--user', '--map-root-user', 'true']).status) return

  const quoted = `'${helper.replaceAll("'", String.raw`'\''`)}'`
  throw new SetupError(
    `This system gives Chromium's sandbox no user namespaces, so its helper has to be set up. Run this once, then start again:\n\n  sudo chown root ${quoted} && sudo chmod 4755 ${quoted}\n`,
  )
}

/**
 * The arguments to start with. Only root, whom Chromium refuses a sandbox, goes without one unasked.
 * @param {string} electron
 * @param {string[]} args
 */
export function withSandboxSettled(electron, args) {
  if (process.platform !== 'linux' || args.includes('--no-sandbox')) return args
  if (isRoot) return ['--no-sandbox', ...args]
  requireChromiumSandbox(electron)
  return args
}

/** `--check` opens no window, but Chromium picks its kind of display before the app can say so. */
function withDisplaySettled(/** @type {string[]} */ args) {
  return lacksDisplay && args.includes('--check') ? ['--ozone-platform=headless', ...args] : args
}

/**
 * Runs the built app to its end, passing signals in and the exit status out.
 * @param {string} electron
 * @param {string[]} args
 * @param {string} [cwd]
 */
export async function launch(electron, args, cwd) {
  const settled = withDisplaySettled(withSandboxSettled(electron, args))
  const app = spawn(electron, [projectRoot, ...settled], {
    cwd,
    stdio: 'inherit',
    // Tools that are themselves built on Electron leave this set in their terminals.
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
  })
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    // Windows can only kill outright, and its console tells the app by itself.
    process.on(signal, () => process.platform === 'win32' || app.kill(signal))
  }
  const [code] = await once(app, 'exit')
  process.exitCode = code ?? 1
}
