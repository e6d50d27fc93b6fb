import { EventEmitter } from 'node:events'
import { join } from 'node:path'
import { z } from 'zod'
import type { Question } from '../../../shared/approvals.ts'
import type { ServerView } from '../../../shared/extensions.ts'
import { type Phrase, phrase, phraseOf } from '../../../shared/phrase.ts'
import { JsonFile } from '../../files/json-file.ts'
import type { Tool } from '../../tools/tool.ts'
import { unlessAborted } from '../../files/abort.ts'
import type { Folder } from '../../folder/folder.ts'
import { ConfigFiles } from '../config-files.ts'
import {
  fingerprintOf,
  offerOf,
  type ServerEntry,
  type ServerList,
  serverList,
  targetOf,
} from './config.ts'
import { parseProjectFile, type ProjectFile } from './project-file.ts'
import { McpServer } from './server.ts'
import type { Surroundings } from './transport.ts'

type Entries = ServerList['mcpServers']

/** A folder's MCP servers: the person's own, and the project's once they are approved. */
export class McpServers extends EventEmitter<{ change: [] }> {
  readonly #surroundings: Surroundings
  readonly #projectFile = new ConfigFiles(parseProjectFile)
  readonly #personalFile: JsonFile<ServerList>
  readonly #approvalFile: JsonFile<{ fingerprint: string }>
  readonly #servers = new Map<string, McpServer>()
  /** A denial holds until the app restarts or the file changes. */
  #deniedFingerprint: string | undefined
  #isDisposed = false

  constructor(folder: Pick<Folder, 'dataDir'>, dataDir: string, surroundings: Surroundings) {
    super()
    this.#surroundings = surroundings
    this.#personalFile = new JsonFile(join(dataDir, 'mcp.json'), 1, serverList)
    this.#approvalFile = new JsonFile(
      join(folder.dataDir, 'mcp-approval.json'),
      1,
      z.object({ fingerprint: z.string() }),
    )
  }

  get tools(): Tool[] {
    const all = [...this.#servers.values()].flatMap(({ tools }) => tools)
    // A provider refuses a whole request in which two tools share a name.
    return [...new Map(all.map((tool) => [tool.spec.name, tool])).values()]
  }

  /** Starts what may run, asking about the project's servers first. Returns what went wrong. */
  async start(
    ask: (question: Question) => Promise<boolean>,
    signal: AbortSignal,
  ): Promise<Phrase[]> {
    const { project, personal, problems, path } = await this.#read()
    const offers = Object.entries(project?.mcpServers ?? {}).map(([name, entry]) =>
      offerOf(name, entry),
    )
    if (
      project &&
      offers.length > 0 &&
      !this.#isApproved(project) &&
      project.fingerprint !== this.#deniedFingerprint
    ) {
      if (await ask({ kind: 'servers', file: path, servers: offers }))
        this.#approvalFile.write({ fingerprint: project.fingerprint })
      else this.#deniedFingerprint = project.fingerprint
    }
    this.#keepAllowed(project, personal)

    const unstarted = [...this.#servers.values()].filter(
      ({ state }) => state === 'stopped' || state === 'starting',
    )
    await unlessAborted(Promise.all(unstarted.map((server) => server.start())), signal)
    const unready = unstarted.filter(({ state }) => state !== 'ready')
    return [
      ...problems,
      ...unready.map(({ name }) => phrase('extensions:serverNotReady', { name })),
    ]
  }

  async view(): Promise<{ servers: ServerView[]; problems: Phrase[] }> {
    const { project, personal, problems } = await this.#read()
    const viewOf = (
      origin: ServerView['origin'],
      entries: Entries,
      isApproved: boolean,
    ): ServerView[] =>
      Object.entries(entries).map(([name, entry]) => {
        const state = isApproved ? 'stopped' : 'unapproved'
        return {
          name,
          origin,
          target: targetOf(entry),
          state,
          tools: [],
          log: '',
          ...this.#running(name, entry)?.view,
        }
      })
    const fromProject = project
      ? viewOf('project', project.mcpServers, this.#isApproved(project))
      : []
    return { servers: [...fromProject, ...viewOf('personal', personal, true)], problems }
  }

  /** Sets one of the person's own servers, or with no entry removes it. */
  async setPersonal(name: string, entry?: ServerEntry): Promise<void> {
    const { [name]: _, ...others } = this.#personalFile.read()?.mcpServers ?? {}
    this.#personalFile.write({ mcpServers: entry ? { ...others, [name]: entry } : others })
    await this.restart(name)
  }

  async restart(name: string): Promise<void> {
    this.#deniedFingerprint = undefined
    const { project, personal } = await this.#read()
    const old = this.#servers.get(name)
    this.#servers.delete(name)
    await old?.retire()
    this.#keepAllowed(project, personal)
    void this.#servers.get(name)?.start()
    this.emit('change')
  }

  async dispose(): Promise<void> {
    const servers = [...this.#servers.values()]
    this.#isDisposed = true
    this.#servers.clear()
    await Promise.all(servers.map((server) => server.retire()))
  }

  async #read() {
    const { root } = this.#surroundings
    const path = join(root, '.mcp.json')
    const { values, problems } = await this.#projectFile.load([{ path, within: root }])
    problems.push(...values.flatMap((file) => file.problems))
    let personal: Entries = {}
    try {
      personal = this.#personalFile.read()?.mcpServers ?? {}
    } catch (error) {
      problems.push(phraseOf(error))
    }
    return { project: values[0], personal, problems, path }
  }

  #isApproved({ fingerprint }: { fingerprint: string }): boolean {
    return this.#approvalFile.read()?.fingerprint === fingerprint
  }

  #running(name: string, entry: ServerEntry | undefined): McpServer | undefined {
    const server = this.#servers.get(name)
    return entry && server && fingerprintOf(server.entry) === fingerprintOf(entry)
      ? server
      : undefined
  }

  #keepAllowed(project: ProjectFile | undefined, personal: Entries): void {
    if (this.#isDisposed) return
    const entries = { ...(project && this.#isApproved(project) && project.mcpServers), ...personal }
    for (const [name, server] of this.#servers) {
      if (this.#running(name, entries[name])) continue
      this.#servers.delete(name)
      void server.retire()
    }
    for (const [name, entry] of Object.entries(entries)) {
      if (this.#servers.has(name)) continue
      this.#servers.set(
        name,
        new McpServer(name, entry, this.#surroundings, () => this.emit('change')),
      )
    }
  }
}
