// Where there are no overlays, each known cache has a private copy instead of a layer.
import { execFile } from 'node:child_process'
import { hash } from 'node:crypto'
import { existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { orUndefined, realOrSame } from '../../files/stat.ts'
import type { Environment } from '../environment.ts'
import { pnpmStore } from './package-settings.ts'

/**
 * Its name among the copies, the variable that moves it, its usual place, and the files that show
 * that a project uses it. `@` is the system's cache folder. After a colon come the parts to copy,
 * where the folder also holds programs or logins.
 */
const CACHES = `
  npm          npm_config_cache       .npm                   package.json
  yarn         YARN_CACHE_FOLDER      @/yarn                 yarn.lock
  yarn-global  YARN_GLOBAL_FOLDER     .yarn/berry            yarn.lock
  corepack     COREPACK_HOME          .cache/node/corepack   package.json
  bun          BUN_INSTALL_CACHE_DIR  .bun/install/cache     bun.lock,bun.lockb
  deno         DENO_DIR               @/deno                 deno.json,deno.lock
  pip          PIP_CACHE_DIR          @/pip                  pyproject.toml,requirements.txt,setup.py
  uv           UV_CACHE_DIR           .cache/uv              uv.lock
  poetry       POETRY_CACHE_DIR       @/pypoetry             poetry.lock
  cargo        CARGO_HOME             .cargo:registry,git    Cargo.toml
  go-build     GOCACHE                @/go-build             go.mod
  go           GOPATH                 go:pkg                 go.mod
  gradle       GRADLE_USER_HOME       .gradle:caches,wrapper gradlew,build.gradle,build.gradle.kts
  maven        -                      .m2/repository         pom.xml
  nuget        NUGET_PACKAGES         .nuget/packages        global.json,Directory.Build.props
  composer     COMPOSER_CACHE_DIR     @/composer             composer.json
  ccache       CCACHE_DIR             @/ccache               -`
  .trim()
  .split('\n')
  .map((row) => row.trim().split(/\s+/) as [string, string, string, string])

const isMac = process.platform === 'darwin'

/** Tools split paths at spaces, and on macOS the app's data may lie in `Application Support`. */
export const cachesRoot = (dataDir: string): string =>
  isMac && /\s/.test(dataDir)
    ? join(realOrSame(homedir()), 'Library/Caches/Countersign')
    : join(dataDir, 'caches')

/** One per folder, so that what one project downloads cannot poison another. */
export function ensureCaches(dataDir: string, root: string): string {
  const folder = join(cachesRoot(dataDir), hash('sha256', root).slice(0, 16))
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  return folder
}

export interface KnownCache {
  path: string
  copy: string
  isUsed: boolean
}

const systemCaches = (inherited: Environment) =>
  isMac ? 'Library/Caches' : (inherited.XDG_CACHE_HOME ?? '.cache')

export function knownCaches(folder: string, root: string, inherited: Environment): KnownCache[] {
  const has = (name: string) => existsSync(join(root, name))
  const listed = CACHES.flatMap(([name, variable, place, markers]) => {
    const [usual = '', parts = ''] = place.split(':')
    const path = inherited[variable] ?? usual.replace('@', () => systemCaches(inherited))
    const isUsed = markers.split(',').some(has)
    return parts.split(',').map((part) => ({
      path: resolve(homedir(), path, part),
      copy: join(folder, name, part),
      isUsed,
    }))
  })
  const path = pnpmStore(root, inherited)
  return [...listed, { path, copy: join(folder, 'pnpm'), isUsed: has('pnpm-lock.yaml') }]
}

/**
 * Copies the caches that the project uses, by cloning where the disk can. Only a new copy is filled:
 * in an old one a command may have left a link that would lead the copying elsewhere.
 */
export async function fillCopies(caches: KnownCache[]): Promise<void> {
  const clone = isMac ? ['-cRp'] : ['-a', '--reflink=auto']
  const filling = caches.map(async ({ path, copy, isUsed }) => {
    const isNew = mkdirSync(copy, { recursive: true, mode: 0o700 }) !== undefined
    if (!isNew || !isUsed || !existsSync(path)) return
    // What could not be copied is downloaded again.
    await new Promise((done) => execFile('/bin/cp', [...clone, `${path}/.`, copy], done))
  })
  await Promise.allSettled(filling)
}

/** Where nothing can be mounted, variables lead each tool to its copy. */
export function cacheVariables(folder: string, inherited: Environment): Environment {
  const moved = CACHES.filter(([, variable]) => variable !== '-')
  const maven = `-Dmaven.repo.local=${join(folder, 'maven')}`
  // Cargo keeps its settings, such as a mirror, in the same folder as its cache.
  const settings = resolve(homedir(), inherited.CARGO_HOME ?? '.cargo', 'config.toml')
  orUndefined(() => symlinkSync(settings, join(folder, 'cargo', 'config.toml')))
  return {
    ...Object.fromEntries(moved.map(([name, variable]) => [variable, join(folder, name)])),
    XDG_CACHE_HOME: join(folder, 'xdg'),
    MPLCONFIGDIR: join(folder, 'matplotlib'),
    GOMODCACHE: join(folder, 'go/pkg/mod'),
    MAVEN_OPTS: `${inherited.MAVEN_OPTS ?? ''} ${maven}`.trim(),
    npm_config_devdir: join(folder, 'node-gyp'),
  }
}
