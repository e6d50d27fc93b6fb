import { existsSync, lstatSync } from 'node:fs'
import { join } from 'node:path'
import { npm, ON_STDERR, projectRoot, readJson, SetupError } from './process.mjs'
import { ensureCompiler } from './system.mjs'

/**
 * The lock file's packages that are not installed in their locked version. Optional ones are left
 * to npm, which knows the platforms that each is for.
 * @param {string} root
 */
export function outdatedPackages(root) {
  /** @type {Record<string, { version: string, optional?: boolean }>} */
  const locked = readJson(join(root, 'package-lock.json')).packages
  return Object.entries(locked)
    .filter(([path, { version, optional }]) => {
      if (path === '' || optional) return false
      const manifest = join(root, path, 'package.json')
      return !existsSync(manifest) || readJson(manifest).version !== version
    })
    .map(([path]) => path)
}

export function ensureDependencies(root = projectRoot) {
  const [outdated] = outdatedPackages(root)
  if (!outdated) return
  if (lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw new SetupError(
      `${outdated} is missing or out of date. node_modules is a link, and installing here would empty the folder it points to. Install there, or remove the link.`,
    )
  }
  npm(['ci', '--include=dev'], { ...ON_STDERR, cwd: root, env: ensureCompiler() })
}
