import { posix, relative, sep, win32 } from 'node:path'
import { phrase } from '../../../shared/phrase.ts'
import { type ServerEntry, type ServerList, targetOf } from './config.ts'
import type { ProjectFile } from './project-file.ts'

const FOLDER_VARIABLE = /\$\{(?:workspaceFolder|workspaceRoot|CLAUDE_PROJECT_DIR)\}/g

/** An entry from a folder above the open one keeps its meaning. `up` leads there. */
function fromAbove(given: ServerEntry, up: string): ServerEntry {
  const entry = JSON.parse(
    JSON.stringify(given).replaceAll(FOLDER_VARIABLE, `$&/${up}`),
  ) as ServerEntry
  if (entry.url) return entry
  const moved = (path: string) =>
    /^[$~]/.test(path) || win32.isAbsolute(path) ? path : posix.join(up, path)
  return { ...entry, cwd: moved(entry.cwd ?? '.'), envFile: entry.envFile && moved(entry.envFile) }
}

/** A project's files as one. Where two name the same server, the first has it. */
export function merged(
  all: ProjectFile[],
  places: { path: string; folder: string }[],
  root: string,
): ProjectFile {
  const mcpServers: ServerList['mcpServers'] = Object.create(null)
  const problems = all.flatMap((file) => file.problems)
  const files = all.filter((file) => Object.keys(file.mcpServers).length > 0)
  for (const { path, mcpServers: entries } of files) {
    const folder = places.find((place) => place.path === path)?.folder ?? root
    const up = relative(root, folder).replaceAll(sep, '/')
    for (const [name, given] of Object.entries(entries)) {
      const entry = up ? fromAbove(given, up) : given
      const first = (mcpServers[name] ??= entry)
      if (targetOf(first) !== targetOf(entry))
        problems.push(phrase('extensions:serverNameTaken', { name, path }))
    }
  }
  const switchedOff = new Set(all.flatMap((file) => file.switchedOff))
  return {
    mcpServers,
    problems,
    switchedOff: [...switchedOff].filter((name) => !mcpServers[name]),
    path: files.map(({ path }) => path).join(', '),
    fingerprint: files.map(({ fingerprint }) => fingerprint).join(' '),
  }
}
