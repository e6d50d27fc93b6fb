// Where other agents keep a set-up.
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { isWithin } from '../files/paths.ts'
import { realOrSame } from '../files/stat.ts'
import { repositoryOf } from '../folder/git.ts'
import type { Place } from './config-files.ts'

/** The person's own folder for each agent. */
export const personalFolders = () => ({
  agents: join(homedir(), '.agents'),
  claude: process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'),
  codex: process.env.CODEX_HOME || join(homedir(), '.codex'),
  cursor: join(homedir(), '.cursor'),
  opencode: join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode'),
})

/** The open folder, then those above it in its repository. One that holds the home is no project. */
export function projectFolders(root: string): string[] {
  const top = repositoryOf(root)
  const folders = [root]
  if (!top || isWithin(top, realOrSame(homedir()))) return folders
  while (folders.at(-1) !== top) folders.push(dirname(folders.at(-1)!))
  return folders
}

/** These names in each of the project's folders, nearest first. */
export function inProject(root: string, names: string[]): (Place & { folder: string })[] {
  const folders = projectFolders(root)
  return folders.flatMap((folder) =>
    names.map((name) => ({ path: join(folder, name), within: folders.at(-1), folder })),
  )
}
