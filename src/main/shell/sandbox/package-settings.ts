// The package managers' settings, as commands see them.
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { StatCache } from '../../files/stat-cache.ts'
import { realOrSame } from '../../files/stat.ts'
import type { Environment } from '../environment.ts'

const NPM_SECRET = /^\s*\/\/|auth|password|token|secret|^\s*key\b|proxy|:\/\/[^/\s]*@/i

/** An npmrc holds both tokens and the registry to use. Commands get it without the tokens. */
export function publicNpmrc(path: string, disk = new StatCache()): string {
  const lines = disk.text(path).split('\n')
  return lines.filter((line) => !NPM_SECRET.test(line) && !/^\s*[#;]/.test(line)).join('\n')
}

export const pnpmSettingsPath = (inherited: Environment): string =>
  resolve(realOrSame(homedir()), inherited.XDG_CONFIG_HOME ?? '.config', 'pnpm/rc')

/** A command can write this record, so only what is a store already is believed. */
function recordedStore(folder: string, disk: StatCache): string | undefined {
  const record = disk.text(join(folder, 'node_modules/.modules.yaml'))
  const [, store, version] = /^\s*"?storeDir"?: ["']?(\/.*)\/(v\d+)["']?,?$/m.exec(record) ?? []
  if (store && existsSync(`${store}/${version}/files`)) return store
  return folder === dirname(folder) ? undefined : recordedStore(dirname(folder), disk)
}

/**
 * The store that the person's own pnpm uses for this project. pnpm picks one by trying a hard link,
 * which never crosses a mount, and it refuses to work with any other than it installed from.
 */
export function pnpmStore(root: string, inherited: Environment): string {
  const disk = new StatCache()
  const chosen = [join(homedir(), '.npmrc'), pnpmSettingsPath(inherited)]
    .map((path) => /^store-dir\s*=\s*(.*\S)/m.exec(disk.text(path))?.[1]?.replace(/^~\//, ''))
    .find(Boolean)
  const data = process.platform === 'darwin' ? 'Library' : '.local/share'
  const home = inherited.PNPM_HOME ?? join(inherited.XDG_DATA_HOME ?? data, 'pnpm')
  const store = inherited.pnpm_config_store_dir ?? chosen ?? recordedStore(root, disk)
  return resolve(homedir(), store ?? join(home, 'store'))
}
