// What kind of path this is. Undo, secrets, the sandbox and the policy all go by these answers.
import { ancestorsOf, childPath, nameOf } from '../../shared/files.ts'
import { statListed } from './disk.ts'
import { IgnoredFolders } from './ignored-folders.ts'

export type FolderKind = 'git' | 'dependency' | 'build' | 'ordinary'

const wordsOf = (text: string): Set<string> => new Set(text.split(/\s+/))

/** Nobody gives these names to their own work. */
const DEPENDENCY_NAMES = wordsOf(`node_modules bower_components .pnpm-store
  __pycache__ .tox .nox .mypy_cache .pytest_cache .ruff_cache .gradle .dart_tool .stack-work
  .next .nuxt .svelte-kit .turbo .parcel-cache .zig-cache`)

/** These may well be source, so git has to say that they are ignored and hold nothing tracked. */
const BUILD_NAMES = wordsOf(`build _build .build dist out target obj coverage .cache vendor deps
  Pods DerivedData`)

/** Dependency folders if they hold this file. */
const MARKERS = new Map([
  ['.venv', 'pyvenv.cfg'],
  ['venv', 'pyvenv.cfg'],
  ['env', 'pyvenv.cfg'],
  ['target', 'CACHEDIR.TAG'],
])

const ENV_FILE =
  /^(\.env([._ -].*|rc|~)?|.*\.env(\.(local|dev|prod|production|staging|test|bak|backup|old|txt))?|\.dev\.vars(\..*)?|\.flaskenv|\.secrets|\.?secrets\.(toml|properties|ini))$/i
const TEMPLATE_FILE =
  /[._-](example|sample|template|tpl|dist|defaults|schema)\b|^(example|sample)\.|\.([cm]?[jt]s|md|sw.)$/i
const CREDENTIAL_FILE =
  /^[._]netrc$|^\.?pgpass(\.conf)?$|^\.(npmrc|pypirc|my\.cnf)$|\.tfvars(\.json)?$|^\.env\b.*\.json$|(^\.?|[._-])(secrets?|credentials?)([._-][\w.-]*)?\.(ya?ml|json|toml|ini|conf|cfg)$|^\.?credentials$/i
const KEY_FILE = /\.(pem|key|p8|asc)$|^id_(rsa|dsa|ecdsa|ed25519)$|_key$/i

export const isEnvFile = (name: string): boolean => ENV_FILE.test(name) && !TEMPLATE_FILE.test(name)
export const isEnvTemplate = (name: string): boolean => ENV_FILE.test(name) && !isEnvFile(name)
/** It holds logins, but may hold much else. */
export const isCredentialFile = (name: string): boolean =>
  CREDENTIAL_FILE.test(name) && !TEMPLATE_FILE.test(name)
export const mayHoldSecrets = (name: string): boolean =>
  isEnvFile(name) || isCredentialFile(name) || KEY_FILE.test(name)

export const isInGit = (path: string): boolean => /(^|\/)\.git(\/|$)/i.test(path)

/** Git writes these even when it only reads. */
export const isGitHousekeeping = (path: string): boolean =>
  /(^|\/)\.git\/(.*\/)?(index|[^/]*\.lock)$/.test(path)

export const isDependencyName = (name: string): boolean => DEPENDENCY_NAMES.has(name)
export const holdsPackages = (name: string): boolean =>
  isDependencyName(name) || name === 'site-packages'
/** Package managers link such a file to a store that other projects share. */
export const isInstalled = (path: string): boolean =>
  path
    .split(/[\\/]/)
    .slice(0, -1)
    .some((name) => holdsPackages(name) || name === '.venv' || name === 'venv')
export const mayBeBuildFolder = (folder: string): boolean => BUILD_NAMES.has(nameOf(folder))

/** The outermost folder around `path` whose name alone says that a tool manages it. */
export const managedFolderOf = (path: string): string | undefined =>
  ancestorsOf(path).find((folder) => isDependencyName(nameOf(folder)) || isInGit(folder))

/** `folder` is relative to `root`. One `ignored` for many questions saves starting git for each. */
export async function kindOfFolder(
  root: string,
  folder: string,
  ignored = new IgnoredFolders(root),
): Promise<FolderKind> {
  if (isInGit(folder)) return 'git'
  const marker = MARKERS.get(nameOf(folder))
  const isMarked = marker && typeof statListed(root, childPath(folder, marker)) !== 'string'
  if (isMarked || isDependencyName(nameOf(folder))) return 'dependency'
  return mayBeBuildFolder(folder) && (await ignored.has(folder)) ? 'build' : 'ordinary'
}

/** Made by a tool, which can make it again. */
export const isGenerated = (kind: FolderKind): boolean => kind === 'dependency' || kind === 'build'
