import { hash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { orUndefined } from '../../files/stat.ts'
import type { Environment } from '../environment.ts'

/** Where each tool keeps what it downloads. The person's own caches stay read-only. */
const CACHE_VARIABLES = {
  XDG_CACHE_HOME: 'xdg',
  npm_config_cache: 'npm',
  pnpm_config_store_dir: 'pnpm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  COREPACK_HOME: 'corepack',
  BUN_INSTALL_CACHE_DIR: 'bun',
  DENO_DIR: 'deno',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  CARGO_HOME: 'cargo',
  GOCACHE: 'go-build',
  GOPATH: 'go',
  GOMODCACHE: 'go/pkg/mod',
  GRADLE_USER_HOME: 'gradle',
  NUGET_PACKAGES: 'nuget',
  COMPOSER_CACHE_DIR: 'composer',
  CCACHE_DIR: 'ccache',
}

/** One per folder, so that what one project downloads cannot poison another. */
export function ensureCaches(dataDir: string, root: string): string {
  const name = hash('sha256', root).slice(0, 16)
  const folder = join(dataDir, 'caches', name)
  if (existsSync(folder)) return folder
  mkdirSync(join(folder, 'cargo'), { recursive: true, mode: 0o700 })
  // Cargo keeps its settings, such as a mirror, in the same folder as its cache.
  const settings = join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'config.toml')
  if (existsSync(settings)) symlinkSync(settings, join(folder, 'cargo', 'config.toml'))
  return folder
}

/** Other tools' settings under npm's prefix. npm warns of each at every run, so few are set. */
function borrowedVariables(root: string): Record<string, string> {
  const has = (name: string): boolean => existsSync(join(root, name))
  const usesNpm = has('package-lock.json') && !has('pnpm-lock.yaml')
  return {
    // On Linux node-gyp follows XDG_CACHE_HOME.
    ...(process.platform !== 'linux' && { npm_config_devdir: 'node-gyp' }),
    ...(!usesNpm && { npm_config_store_dir: 'pnpm' }),
  }
}

export function cacheVariables(folder: string, root: string, inherited: Environment): Environment {
  const parts = { ...CACHE_VARIABLES, ...borrowedVariables(root) }
  const moved = Object.entries(parts).map(([name, part]) => [name, join(folder, part)])
  const browsers = join(inherited.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'ms-playwright')
  const maven = `-Dmaven.repo.local=${join(folder, 'maven')}`
  return {
    ...(Object.fromEntries(moved) as Environment),
    // Maven splits this variable at spaces.
    ...(!maven.includes(' ') && { MAVEN_OPTS: `${inherited.MAVEN_OPTS ?? ''} ${maven}`.trim() }),
    ...(existsSync(browsers) && {
      PLAYWRIGHT_BROWSERS_PATH: inherited.PLAYWRIGHT_BROWSERS_PATH ?? browsers,
    }),
  }
}

const NPM_SECRET = /^\s*\/\/|auth|password|token|secret|^\s*key\b|proxy|:\/\/[^/\s]*@/i

/** ~/.npmrc holds both tokens and the registry to use. Commands get it without the tokens. */
export function writePublicNpmrc(target: string): void {
  const text = orUndefined(() => readFileSync(join(homedir(), '.npmrc'), 'utf8')) ?? ''
  const settings = text
    .split('\n')
    .filter((line) => !NPM_SECRET.test(line) && !/^\s*[#;]/.test(line))
  writeFileSync(target, settings.join('\n'))
}
