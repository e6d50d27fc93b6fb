import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const projectRoot = fileURLToPath(new URL('../..', import.meta.url))
export const isRoot = process.getuid?.() === 0

/** A set-up failure whose message says all that the person needs. */
export class SetupError extends Error {}

/** @param {string} program */
export function isOnPath(program) {
  const folders = (process.env.PATH ?? '').split(delimiter)
  return folders.some((folder) => existsSync(join(folder, program)))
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
