import { join } from 'node:path'
import { type Phrase, phrase } from '../../shared/phrase.ts'
import { exists } from './config-files.ts'
import { inProject, personalFolders } from './locations.ts'

/** What other agents read and this app does not, by the agent's folder. */
const UNSUPPORTED = {
  claude: ['output-styles', 'plugins/installed_plugins.json'],
  codex: ['rules', 'hooks.json', 'agents'],
  cursor: ['hooks.json', 'agents'],
  opencode: ['agent', 'agents', 'plugin', 'plugins', 'tool', 'tools'],
}

export function unsupportedIn(root: string): Phrase[] {
  const own: Record<string, string> = personalFolders()
  const paths = Object.entries(UNSUPPORTED).flatMap(([agent, names]) =>
    [...inProject(root, [`.${agent}`]), { path: own[agent]! }]
      .filter(exists)
      .flatMap(({ path }) => names.map((name) => join(path, name))),
  )
  return [...new Set(paths)]
    .filter((path) => exists({ path }))
    .map((path) => phrase('setup:unused.format', { path }))
}
