import { join } from 'node:path'
import type { Described, ExtensionsView } from '../../shared/extensions.ts'
import { phrase } from '../../shared/phrase.ts'
import type { Folder } from '../folder/folder.ts'
import { Agents } from './agents.ts'
import { ConfigFiles, type Loaded, type Place, placesIn } from './config-files.ts'
import { Instructions } from './instructions.ts'
import { McpServers } from './mcp/servers.ts'
import type { Surroundings } from './mcp/surroundings.ts'
import { FoundSettings, type Subfolders } from './settings/found-settings.ts'
import { Skills } from './skills.ts'
import { parseYamlTool, type YamlTool } from './yaml-tool.ts'

export const describe = ({ name, description, path }: Described): Described => ({
  name,
  description,
  path,
})

/** What a folder and the person add to the agent. Loading any of it starts no process. */
export class Extensions {
  readonly instructions: Instructions
  readonly skills: Skills
  readonly agents: Agents
  readonly settings: FoundSettings
  readonly servers: McpServers
  readonly #toolFolders: Place[]
  readonly #toolFiles = new ConfigFiles(parseYamlTool)

  /** `folder.dataDir` keeps what the person has approved, which a project shares with its worktrees. */
  constructor(
    folder: Pick<Folder, 'root' | 'dataDir'> & { home?: string; subfolders?: Subfolders },
    dataDir: string,
    surroundings: Omit<Surroundings, 'root'>,
  ) {
    const { root } = folder
    this.instructions = new Instructions(root, dataDir)
    this.skills = new Skills(root, dataDir)
    this.agents = new Agents(root)
    this.settings = new FoundSettings(root, folder.home ?? root, folder.subfolders)
    this.servers = new McpServers(folder, dataDir, { ...surroundings, root })
    // The person's own come first, so that a project cannot take their names.
    this.#toolFolders = [
      { path: join(dataDir, 'tools') },
      { path: join(root, '.countersign', 'tools'), within: root },
    ]
  }

  async yamlTools(): Promise<Loaded<YamlTool>> {
    const places = this.#toolFolders.flatMap(placesIn).filter(({ path }) => /\.ya?ml$/i.test(path))
    const { values, problems } = await this.#toolFiles.load(places)
    const byName = new Map<string, YamlTool>()
    for (const tool of values) {
      const first = byName.get(tool.name)
      if (first)
        problems.push(phrase('extensions:nameTaken', { ...describe(tool), other: first.path }))
      else byName.set(tool.name, tool)
    }
    return { values: [...byName.values()], problems }
  }

  async view(): Promise<ExtensionsView> {
    const tools = await this.yamlTools()
    const servers = await this.servers.view()
    return {
      tools: tools.values.map(describe),
      servers: servers.servers,
      problems: [tools, servers].flatMap(({ problems }) => problems),
    }
  }
}
