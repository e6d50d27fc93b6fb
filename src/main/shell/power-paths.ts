// The one list of what grants power: files that later run outside the sandbox, or decide what may
// run. A file tool asks before it writes one, so does a command that names one, and the sandbox
// keeps every other command from changing them.
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { isWithin } from '../files/paths.ts'
import { realOrSame } from '../files/stat.ts'
import type { StatCache } from '../files/stat-cache.ts'
import { POWER_NAMES } from '../folder/power-names.ts'
import { pathFolders } from './environment.ts'
import { bareControlPaths, gitControlPaths } from './sandbox/git-paths.ts'

const PROFILES = ['.profile', '.bash_profile', '.bash_login', '.bashrc', '.gitconfig', '.ssh']
const ZSH_PROFILES = ['.zshenv', '.zprofile', '.zshrc', '.zlogin']

/** When the project is the home folder: the settings and programs that later run unsandboxed. */
function inHome(home: string, disk: StatCache): string[] {
  const settings = disk.list(home).filter((name) => name.startsWith('.') && name !== '.git')
  const programs = pathFolders(process.env).filter((folder) => disk.resolve(folder))
  const names = [...settings, ...PROFILES, ...ZSH_PROFILES, '.config', ...programs]
  if (process.platform === 'darwin') names.push('Library')
  return names.map((name) => resolve(home, name))
}

/** What grants power in a project and the given working trees. Some are links, and some do not exist. */
export function powerPaths(root: string, worktrees: string[], disk: StatCache): string[] {
  const home = realOrSame(homedir())
  return [
    ...(isWithin(root, home) ? inHome(home, disk) : []),
    ...worktrees.flatMap((worktree) => gitControlPaths(worktree, disk)),
    ...bareControlPaths(root, disk),
    ...POWER_NAMES.map((name) => join(root, name)),
  ]
}
