import { join } from 'node:path'
import { JsonFile } from '../../files/json-file.ts'
import { type ServerEntry, type ServerList, serverList } from './config.ts'

/** The person's own servers, in the data folder. */
export class PersonalServers {
  readonly #file: JsonFile<ServerList>

  constructor(dataDir: string) {
    this.#file = new JsonFile(join(dataDir, 'mcp.json'), 2, serverList)
  }

  all(): ServerList['mcpServers'] {
    return this.#file.read()?.mcpServers ?? {}
  }

  /** With no entry, removes it. */
  set(name: string, entry?: ServerEntry): void {
    const { [name]: _, ...others } = this.all()
    this.#file.write({ mcpServers: entry ? { ...others, [name]: entry } : others })
  }
}
