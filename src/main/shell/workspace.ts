// The folders outside a project in which its tools install and build.
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { foldersAbove, isWithin } from '../files/paths.ts'
import { realOrSame, statsOf } from '../files/stat.ts'
import { type Layout, mountAt } from './sandbox/layout.ts'

const MANIFESTS = 'package.json Cargo.toml go.work pyproject.toml pom.xml settings.gradle'

const hasManifest = (folder: string): boolean =>
  MANIFESTS.split(' ').some((name) => existsSync(join(folder, name)))

/** The nearest folder above the project in which its tools may keep packages and builds. */
export function workspaceAround(root: string): string | undefined {
  const home = realOrSame(homedir())
  return foldersAbove(root).find((folder) => !isWithin(folder, home) && hasManifest(folder))
}

const environmentAround = (path: string): string | undefined =>
  [path, ...foldersAbove(path)].find((folder) =>
    ['conda-meta', 'pyvenv.cfg'].some((name) => existsSync(join(folder, name))),
  )

export const nearestFolder = (path: string): string =>
  statsOf(path)?.isDirectory() ? path : nearestFolder(dirname(path))

/** The tool's folder around a program on PATH. Without all of it, half of an install would go to the layer. */
function installationAround(path: string, { mounts }: Layout): string | undefined {
  const folder = dirname(mountAt(mounts, path)?.path ?? '/')
  const isShared = folder === realOrSame(homedir()) || basename(folder) === '.local'
  return !isShared && mountAt(mounts, folder)?.layer ? folder : undefined
}

/** The installation or the project's workspace, if the path lies in one, or else its own folder. */
export function folderToAskFor(path: string, root: string, layout: Layout): string {
  const installation = environmentAround(path) ?? installationAround(path, layout)
  if (installation) return installation
  let shared = root
  while (!isWithin(shared, path)) shared = dirname(shared)
  const isWorkspace = hasManifest(shared) || existsSync(join(shared, '.git'))
  return isWorkspace && !isWithin(shared, homedir()) ? shared : nearestFolder(path)
}

export function activeEnvironment(variables: Record<string, string | null | undefined> = {}) {
  const folder = variables.VIRTUAL_ENV || variables.CONDA_PREFIX
  return folder ? realOrSame(folder) : undefined
}

export const installAdvice = (folder: string): string =>
  `A command that installs or builds in ${folder} needs that as its writable folder.`
