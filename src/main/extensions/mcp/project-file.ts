import { basename } from 'node:path'
import { z } from 'zod'
import type { Phrase } from '../../../shared/phrase.ts'
import { problemIn } from '../config-files.ts'
import { parseJson } from '../json.ts'
import { parseToml } from '../toml.ts'
import type { Reader } from '../yaml.ts'
import { fingerprintOf, type ServerList } from './config.ts'
import { foreignEntry, isSwitchedOff } from './foreign-entry.ts'

/** Where a project keeps its servers: for us and Claude Code, Cursor, VS Code, Codex and opencode. */
export const PROJECT_FILES = [
  '.mcp.json',
  '.cursor/mcp.json',
  '.vscode/mcp.json',
  '.codex/config.toml',
  'opencode.json',
  'opencode.jsonc',
]

export interface Servers extends ServerList {
  switchedOff: string[]
  /** Why some of its servers are left out. */
  problems: Phrase[]
}

export interface ProjectFile extends Servers {
  path: string
  fingerprint: string
}

const LIST_KEYS = ['mcpServers', 'servers', 'mcp_servers', 'mcp']

const anyObject = z.record(z.string(), z.unknown())

export const parseSettings = (text: string, path: string): Promise<Reader> =>
  path.endsWith('.toml') ? parseToml(text) : parseJson(text)

/** A file that is for servers alone may have them at its top. */
function listIn(read: Reader, path: string, start: string[]): string[] | undefined {
  const key = LIST_KEYS.find((name) => name in read(anyObject, start))
  if (!key) return basename(path).endsWith('mcp.json') ? start : undefined
  const list = [...start, key]
  // opencode's second format is one level deeper.
  const { servers } = read(anyObject, list)
  const isDeeper = key === 'mcp' && servers && !foreignEntry.safeParse(servers).success
  return isDeeper ? [...list, 'servers'] : list
}

/** The servers in the part of a file at `start`. A bad one is a problem, and the others still load. */
export function serversIn(read: Reader, path: string, start: string[] = []): Servers {
  const list = listIn(read, path, start)
  const found: Servers = { mcpServers: {}, switchedOff: [], problems: [] }
  for (const [name, entry] of Object.entries(list ? read(anyObject, list) : {})) {
    try {
      if (isSwitchedOff(entry)) found.switchedOff.push(name)
      else found.mcpServers[name] = read(foreignEntry, [...(list ?? []), name])
    } catch (error) {
      found.problems.push(problemIn(path, error))
    }
  }
  return found
}

export async function parseProjectFile(text: string, path: string): Promise<ProjectFile> {
  const servers = serversIn(await parseSettings(text, path), path)
  // The other agents' files hold more than servers, and a change to the rest needs no new approval.
  const approved = basename(path) === '.mcp.json' ? text : servers.mcpServers
  return { ...servers, path, fingerprint: fingerprintOf(approved) }
}
