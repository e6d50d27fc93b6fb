import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { foldersAbove, isWithin } from '../files/paths.ts'
import { realOrSame } from '../files/stat.ts'

const MANIFESTS = 'package.json Cargo.toml go.work pyproject.toml pom.xml settings.gradle'

export const hasManifest = (folder: string): boolean =>
  MANIFESTS.split(' ').some((name) => existsSync(join(folder, name)))

/** The nearest folder above the project in which its tools may keep packages and builds. */
export function workspaceAround(root: string): string | undefined {
  const home = realOrSame(homedir())
  return foldersAbove(root).find((folder) => !isWithin(folder, home) && hasManifest(folder))
}
