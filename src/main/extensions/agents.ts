import { join, parse } from 'node:path'
import { coversTool } from '../policy/verdict.ts'
import type { Role } from '../tools/task.ts'
import { ConfigError, ConfigFiles, type Loaded, markdownIn } from './config-files.ts'
import { type Definition, definitionOf, firstOfEachName } from './definitions.ts'
import { parseFrontMatter } from './front-matter.ts'
import { inProject, personalFolders } from './locations.ts'
import { ourNames } from './tool-names.ts'

const UNSUPPORTED = ['model', 'permissionMode', 'hooks', 'skills', 'mcpServers', 'maxTurns']
const NAME = /[\w*-]+(\([^)]*\))?/g

async function parseAgent(source: string, path: string): Promise<Definition & Role> {
  const head = await parseFrontMatter(source)
  if (!head.text('description'))
    throw new ConfigError(1, 'It must begin with a name and a description between two lines of ---')
  const agent = definitionOf(head, path, head.text('name') ?? parse(path).name, UNSUPPORTED)
  const namesAt = (key: string) => head.list(key)?.flatMap((item) => item.match(NAME) ?? [])
  // A limit to part of a tool, as in `Bash(git:*)`, takes the whole tool away rather than none.
  const partial = namesAt('tools')?.filter((name) => name.includes('(')) ?? []
  const allowed = namesAt('tools')?.flatMap(ourNames) ?? ['*']
  const denied = (namesAt('disallowedTools') ?? []).flatMap((name) => ourNames(name.split('(')[0]!))
  const lists = (patterns: string[], name: string) => patterns.some((one) => coversTool(one, name))
  return {
    ...agent,
    ignored: [...agent.ignored, ...partial],
    mayUse: (name) => lists(allowed, name) && !lists(denied, name),
  }
}

/** Named sub-agents in Claude Code's format. Where two share a name, the folder's wins. */
export class Agents {
  readonly #root: string
  readonly #files = new ConfigFiles(parseAgent)

  constructor(root: string) {
    this.#root = root
  }

  async load(): Promise<Required<Loaded<Definition & Role>>> {
    const own = { path: join(personalFolders().claude, 'agents') }
    const folders = [...inProject(this.#root, ['.claude/agents']), own]
    const places = folders.flatMap(markdownIn).filter(({ path }) => !/readme\.md$/i.test(path))
    return firstOfEachName(await this.#files.load(places))
  }
}
