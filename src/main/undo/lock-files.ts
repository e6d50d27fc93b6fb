import { nameOf } from '../../shared/files.ts'

/** `yarn.lock`, `bun.lockb`, `package-lock.json`, `pnpm-lock.yaml`, `packages.lock.json`. */
const LOCK_FILE =
  /^(yarn|bun|deno|gemfile|composer|poetry|uv|pdm|pipfile|pixi|mix|pubspec|podfile|renv)\.lockb?$|[.-]lock\.(json|ya?ml)$|^npm-shrinkwrap\.json$|^requirements.*\.txt$/i
const MANIFEST = /^(package\.json|composer\.json|pyproject\.toml|Pipfile|Gemfile|go\.(mod|sum))$/

/** Whether the file says which packages are installed in a folder that undo leaves out. */
export const isLockFile = (path: string): boolean => LOCK_FILE.test(nameOf(path))

export const isLockFileOrManifest = (path: string): boolean =>
  isLockFile(path) || MANIFEST.test(nameOf(path))
