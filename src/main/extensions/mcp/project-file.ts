import { z } from 'zod'
import type { Phrase } from '../../../shared/phrase.ts'
import { problemIn } from '../config-files.ts'
import { parseYaml } from '../yaml.ts'
import { fingerprintOf, serverEntry, type ServerList } from './config.ts'

/** A project's .mcp.json. */
export interface ProjectFile extends ServerList {
  fingerprint: string
  /** Why some of its servers are left out. */
  problems: Phrase[]
}

const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|\/\/.*|\/\*[^]*?(?:\*\/|$)/g
/** Where other agents' files keep their servers. Some have them at the top. */
const LIST_KEYS = ['mcpServers', 'servers']

const anyObject = z.record(z.string(), z.unknown())
const switchedOff = z.object({ disabled: z.literal(true) })

/** Lines keep their numbers. */
const withoutComments = (text: string): string =>
  text.replaceAll(STRING_OR_COMMENT, (found) =>
    found.startsWith('"') ? found : found.replaceAll(/./g, ' '),
  )

export async function parseProjectFile(text: string, path: string): Promise<ProjectFile> {
  const read = await parseYaml(withoutComments(text), 'core')
  const top = read(anyObject)
  const list = LIST_KEYS.filter((key) => key in top).slice(0, 1)
  const file: ProjectFile = { mcpServers: {}, fingerprint: fingerprintOf(text), problems: [] }
  for (const [name, entry] of Object.entries(read(anyObject, list))) {
    if (switchedOff.safeParse(entry).success) continue
    try {
      file.mcpServers[name] = read(serverEntry, [...list, name])
    } catch (error) {
      file.problems.push(problemIn(path, error))
    }
  }
  return file
}
