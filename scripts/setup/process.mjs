import { spawnSync } from 'node:child_process'
import { accessSync, constants, existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const projectRoot = dirname(fileURLToPath(new URL('..', import.meta.url)))
export const isRoot = process.getuid?.() === 0
export const isBuilt = () => existsSync(join(projectRoot, 'out', 'renderer', 'index.html'))

/**
 * Set-up reports on stderr, because scripts read the stdout of `countersign` and of `npm pack`.
 * @type {import('node:child_process').SpawnSyncOptions}
 */
export const ON_STDERR = { stdio: ['ignore', 2, 2] }

/** A set-up failure whose message says all that the person needs. */
export class SetupError extends Error {}

/** @param {() => unknown} work */
export async function reportingFailure(work) {
  try {
    await work()
  } catch (error) {
    if (!(error instanceof SetupError)) throw error
    console.error(error.message)
    process.exitCode = 1
  }
}

/** @param {string} path */
export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'))

/** @param {string} name A dependency, wherever npm has put it. */
export const packageFolder = (name) =>
  dirname(createRequire(import.meta.url).resolve(`${name}/package.json`))

/** @param {string} folder */
export function requireWritable(folder) {
  try {
    accessSync(folder, constants.W_OK)
  } catch {
    throw new SetupError(
      `Set-up has to write to ${folder}, and you may not. Run this once as the user who installed Countersign:\n\n  countersign --version\n`,
    )
  }
}

/** @param {string} program */
export function isOnPath(program) {
  const folders = (process.env.PATH ?? '').split(delimiter)
  const file = process.platform === 'win32' ? `${program}.exe` : program
  return folders.some((folder) => existsSync(join(folder, file)))
}

/**
 * Runs a program in the project's root, with its output shown.
 * @param {string[]} command
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run([program = '', ...args], options = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd: projectRoot,
    stdio: 'inherit',
    ...options,
  })
  if (status !== 0) {
    throw new SetupError(`Failed: ${[program, ...args].join(' ')}\n${error?.message ?? ''}`)
  }
}

/** @param {string[]} command */
export function outputOf([program = '', ...args]) {
  return spawnSync(program, args, { encoding: 'utf8', maxBuffer: 64 << 20 }).stdout ?? ''
}

/**
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function npm(args, options) {
  // npm is a .cmd file on Windows, which only a shell can start.
  run(['npm', ...args], { shell: process.platform === 'win32', ...options })
}
