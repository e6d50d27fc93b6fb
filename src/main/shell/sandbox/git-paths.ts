import { homedir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { realOrSame } from '../../files/stat.ts'
import { absolutePath, isWithin } from '../../files/paths.ts'
import type { StatCache } from '../../files/stat-cache.ts'

const MAX_DEPTH = 8

/** The values of a key, in whichever section. Finding too many only protects more. */
function valuesOf(config: string, key: string): string[] {
  const assignment = new RegExp(`(?:^|\\])[ \\t]*${key}[ \\t]*=((?:"[^"\\n]*"|[^#;\\n])*)`, 'gim')
  return [...config.matchAll(assignment)]
    .map(([, value = '']) => value.trim().replaceAll('"', ''))
    .filter(Boolean)
}

/** A config file and those that it includes. */
function configFiles(path: string, disk: StatCache, found = new Set<string>()): Set<string> {
  if (found.has(path) || found.size > 4 * MAX_DEPTH) return found
  found.add(path)
  const sections = disk.text(path).match(/\[include[^\n]*(?:\n(?![ \t]*\[)[^\n]*)*/gi) ?? []
  for (const include of valuesOf(sections.join('\n'), 'path')) {
    configFiles(absolutePath(dirname(path), include), disk, found)
  }
  return found
}

function pointerIn(file: string, disk: StatCache): string | undefined {
  const target = disk.text(file).trim()
  return target ? disk.resolve(resolve(dirname(file), target.replace(/^gitdir: /, ''))) : undefined
}

function gitFoldersOf(worktree: string, disk: StatCache) {
  const dotGit = disk.resolve(join(worktree, '.git'))
  const own = dotGit && (disk.stat(dotGit)?.isDirectory() ? dotGit : pointerIn(dotGit, disk))
  return own ? { own, common: pointerIn(join(own, 'commondir'), disk) ?? own } : undefined
}

/** The nearest working tree at or above `root`. One at the home folder holds dotfiles, and is skipped. */
export function worktreeAround(root: string, disk: StatCache): string | undefined {
  const home = realOrSame(homedir())
  for (let folder = root; folder === root || !isWithin(folder, home); folder = dirname(folder)) {
    if (disk.stat(join(folder, '.git'))) return folder
    if (folder === dirname(folder)) break
  }
  return undefined
}

/** The project's repository, where its git folder lies outside the project. */
export function outerRepository(root: string, disk: StatCache) {
  const worktree = worktreeAround(root, disk)
  const gitFolder = worktree && trustedGitFolder(worktree, disk)
  return worktree && gitFolder && !isWithin(root, gitFolder) ? { worktree, gitFolder } : undefined
}

/** Any command can write a `.git` file or link, so it is trusted only if its target points back. */
function trustedGitFolder(root: string, disk: StatCache): string | undefined {
  const folders = gitFoldersOf(root, disk)
  if (!folders) return undefined
  const { own, common } = folders
  if (own === join(root, '.git')) return own
  const isWorktree =
    dirname(own) === join(common, 'worktrees') &&
    pointerIn(join(own, 'gitdir'), disk) === join(root, '.git')
  const isSubmodule =
    own === common &&
    valuesOf(disk.text(join(own, 'config')), 'worktree').some((path) => resolve(own, path) === root)
  return isWorktree || isSubmodule ? common : undefined
}

/** The folder, and each hook by itself, since one may be a link to a script in the project. */
function hookPaths(folder: string, disk: StatCache): string[] {
  const names = disk.list(disk.resolve(folder) ?? folder)
  const hooks = names.filter((name) => !name.endsWith('.sample')).map((name) => join(folder, name))
  // Husky's hooks in `.husky/_` only pass on to the scripts beside that folder.
  return [folder, ...hooks, ...(basename(folder) === '_' ? [dirname(folder)] : [])]
}

function submoduleFolders(folder: string, disk: StatCache, depth = 0): string[] {
  if (depth > MAX_DEPTH) return []
  return disk.list(folder).flatMap((name) => {
    const child = join(folder, name)
    if (!disk.stat(join(child, 'config'))?.isFile()) return submoduleFolders(child, disk, depth + 1)
    return [child, ...submoduleFolders(join(child, 'modules'), disk, depth + 1)]
  })
}

function pathsInGitFolder(folder: string, disk: StatCache): string[] {
  const config = join(folder, 'config')
  const worktrees = disk
    .list(join(folder, 'worktrees'))
    .map((name) => join(folder, 'worktrees', name))
  const perWorktree = /worktreeconfig/i.test(disk.text(config)) ? [folder, ...worktrees] : []
  return [
    ...configFiles(config, disk),
    ...perWorktree.flatMap((own) => [...configFiles(join(own, 'config.worktree'), disk)]),
    ...hookPaths(join(folder, 'hooks'), disk),
    ...[folder, ...worktrees].map((own) => join(own, 'commondir')),
    ...worktrees.map((own) => join(own, 'gitdir')),
  ]
}

/** What tells git what to run in a folder that is itself a bare repository, as one that is pushed to. */
export const bareControlPaths = (folder: string, disk: StatCache): string[] =>
  ['HEAD', 'objects', 'refs'].every((name) => disk.stat(join(folder, name)))
    ? pathsInGitFolder(folder, disk)
    : []

/** The folders that hold the config and hooks of this working tree and of its submodules. */
export function gitFoldersAt(worktree: string, disk: StatCache): string[] {
  const common = gitFoldersOf(worktree, disk)?.common
  return common ? [common, ...submoduleFolders(join(common, 'modules'), disk)] : []
}

/** Every path that tells git what to run in this working tree. Some do not exist. */
export function gitControlPaths(worktree: string, disk: StatCache): string[] {
  const folders = gitFoldersOf(worktree, disk)
  if (!folders) return []
  const { own, common } = folders
  const dotGit = join(worktree, '.git')
  const personal = [join(homedir(), '.gitconfig'), join(homedir(), '.config/git/config')]
  const hookFolders = [...personal, join(common, 'config'), join(own, 'config.worktree')]
    .flatMap((file) => [...configFiles(file, disk)])
    .flatMap((file) => valuesOf(disk.text(file), 'hookspath'))
  return [
    ...(disk.stat(dotGit)?.isFile() ? [dotGit] : []),
    // Also by this spelling, which protects `.git` itself where it is a link.
    ...(disk.stat(dotGit)?.isSymbolicLink() ? [join(dotGit, 'config')] : []),
    ...gitFoldersAt(worktree, disk).flatMap((folder) => pathsInGitFolder(folder, disk)),
    ...hookFolders.flatMap((folder) => hookPaths(absolutePath(worktree, folder), disk)),
  ]
}
