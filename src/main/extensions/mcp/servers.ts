import { EventEmitter } from 'node:events'
import { join } from 'node:path'
import { z } from 'zod'
import type { Question } from '../../../shared/approvals.ts'
import type { Described, ServerView } from '../../../shared/extensions.ts'
import { type Phrase, phrase, phraseOf, UserError } from '../../../shared/phrase.ts'
import { JsonFile } from '../../files/json-file.ts'
import { orUndefined } from '../../files/stat.ts'
import { errorText } from '../../tools/english.ts'
import type { Tool } from '../../tools/tool.ts'
import { unlessAborted } from '../../files/abort.ts'
import type { Folder } from '../../folder/folder.ts'
import { ConfigFiles } from '../config-files.ts'
import { inProject } from '../locations.ts'
import { fingerprintOf, offerOf, type ServerEntry, type ServerList, targetOf } from './config.ts'
import { withEnvFiles } from './env-files.ts'
import { findServers } from './found.ts'
import { merged } from './merge.ts'
import { offer } from './offer.ts'
import { PersonalServers } from './personal.ts'
import { parseProjectFile, PROJECT_FILES, type ProjectFile } from './project-file.ts'
import { askForPrompt, commandFor, usageOf } from './prompts.ts'
import { McpServer } from './server.ts'
import type { Surroundings } from './surroundings.ts'
import { variablesIn } from './variables.ts'

type Entries = ServerList['mcpServers']

/** One of the person's own servers asks too, if a project or its agent can write its variables. */
const isSteered = ({ envFileSeen }: ServerEntry): boolean => Boolean(envFileSeen?.names.length)
const steeredAmong = (personal: Entries): Entries =>
  Object.fromEntries(Object.entries(personal).filter(([, entry]) => isSteered(entry)))

/** A folder's MCP servers: the person's own, and the project's once they are approved. */
export class McpServers extends EventEmitter<{ change: [] }> {
  readonly #surroundings: Surroundings
  readonly #projectFiles = new ConfigFiles(parseProjectFile)
  readonly #personal: PersonalServers
  readonly #approvalFile: JsonFile<{ fingerprint: string }>
  readonly #servers = new Map<string, McpServer>()
  #places: ReturnType<typeof inProject> | undefined
  #hasLookedElsewhere = false
  #tools: Tool[] | undefined
  /** A denial holds until the app restarts or the file changes. */
  #deniedFingerprint: string | undefined
  #isDisposed = false

  constructor(folder: Pick<Folder, 'dataDir'>, dataDir: string, surroundings: Surroundings) {
    super()
    this.#surroundings = surroundings
    this.#personal = new PersonalServers(dataDir)
    this.#approvalFile = new JsonFile(
      join(folder.dataDir, 'mcp-approval.json'),
      1,
      z.object({ fingerprint: z.string() }),
    )
  }

  get tools(): Tool[] {
    return (this.#tools ??= offer([...this.#servers.values()]))
  }

  /** The running servers' prompts, as `/` commands. */
  get prompts(): Described[] {
    return [...this.#servers.values()].flatMap(({ name, prompts }) =>
      prompts.map((prompt) => ({
        name: commandFor(name, prompt),
        description: `${usageOf(prompt)} ${prompt.description}`.trim(),
        path: name,
      })),
    )
  }

  /** The text of the prompt that a message begins with, if it does. */
  async promptIn(message: string, signal: AbortSignal): Promise<string | undefined> {
    const [, command, typed = ''] = /^\s*\/(mcp__\S+)(.*)$/s.exec(message) ?? []
    for (const server of command ? this.#servers.values() : []) {
      const prompt = server.prompts.find((one) => commandFor(server.name, one) === command)
      if (!prompt) continue
      try {
        return await server.ask(askForPrompt(prompt, typed), signal)
      } catch (error) {
        signal.throwIfAborted()
        return `The server did not give the prompt ${prompt.name}. Tell the user why: ${errorText(error)}`
      }
    }
    return undefined
  }

  /** Starts what may run, asking about the project's servers first. Returns what is missing. */
  async start(
    ask: (question: Question) => Promise<boolean>,
    signal: AbortSignal,
  ): Promise<{ problems: Phrase[]; unused: Phrase[] }> {
    const { project, personal, problems } = await this.#read()
    const { mcpServers, path, fingerprint } = project
    const offers = Object.entries({ ...mcpServers, ...steeredAmong(personal) }).map(
      ([name, entry]) => offerOf(name, entry),
    )
    if (
      offers.length > 0 &&
      !this.#isApproved(project) &&
      fingerprint !== this.#deniedFingerprint
    ) {
      if (await ask({ kind: 'servers', file: path, servers: offers }))
        this.#approvalFile.write({ fingerprint })
      else this.#deniedFingerprint = fingerprint
    }
    this.#keepAllowed(project, personal)

    const servers = [...this.#servers.values()]
    await unlessAborted(Promise.all(servers.map((server) => server.start())), signal)
    const unused = await this.#unusedElsewhere().catch(() => [])
    return { problems: [...problems, ...servers.flatMap(({ absence }) => absence ?? [])], unused }
  }

  async view(): Promise<{ servers: ServerView[]; problems: Phrase[] }> {
    const { project, personal, problems } = await this.#read()
    const blank = { target: '', tools: [], log: '' }
    const viewOf = (origin: ServerView['origin'], entries: Entries, state: ServerView['state']) =>
      Object.entries(entries).map(([name, entry]): ServerView => {
        const running = this.#running(name, entry)?.view
        return { ...blank, name, origin, target: targetOf(entry), state, ...running }
      })
    const servers = [
      ...viewOf(
        'project',
        project.mcpServers,
        this.#isApproved(project) ? 'stopped' : 'unapproved',
      ),
      ...project.switchedOff.map((name): ServerView => ({
        ...blank,
        name,
        origin: 'project',
        state: 'disabled',
      })),
      ...viewOf('personal', personal, 'stopped').map((view): ServerView =>
        isSteered(personal[view.name]!) && !this.#isApproved(project)
          ? { ...view, state: 'unapproved' }
          : view,
      ),
    ]
    return { servers, problems }
  }

  /** Sets one of the person's own servers, or with no entry removes it and its sign-in. */
  async setPersonal(name: string, entry?: ServerEntry): Promise<void> {
    const old = this.#personal.all()[name]
    this.#personal.set(name, entry)
    if (old?.url && !entry) await this.#forgetSignIn(old)
    await this.restart(name)
  }

  /** Gives the page on which the person signs in. */
  async signIn(name: string, allowsPlainText: boolean): Promise<string> {
    const server = this.#servers.get(name)
    if (!server) throw new UserError('extensions:serverNotReady', { name })
    return server.signIn(allowsPlainText)
  }

  async signOut(name: string): Promise<void> {
    const entry = this.#servers.get(name)?.entry
    if (entry) await this.#forgetSignIn(entry)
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

  /** Other agents' personal servers. Their files can be large, so only the first turn looks. */
  async #unusedElsewhere(): Promise<Phrase[]> {
    if (this.#hasLookedElsewhere) return []
    this.#hasLookedElsewhere = true
    const { values } = await findServers(this.#personal, this.#surroundings.root)
    return values.map(({ name, path }) => phrase('found:unusedServer', { name, path }))
  }

  async #forgetSignIn({ url = '' }: ServerEntry): Promise<void> {
    const { root, tokens } = this.#surroundings
    const expand = await variablesIn(root)
    const address = orUndefined(() => new URL(expand(url)).href)
    if (address) tokens.forget(address)
  }

  async #read() {
    const { root } = this.#surroundings
    const places = (this.#places ??= inProject(root, PROJECT_FILES))
    const { values, problems } = await this.#projectFiles.load(places)
    const project = merged(values, places, root)
    problems.push(...project.problems)
    let personal: Entries = {}
    try {
      const all = Object.entries(this.#personal.all())
      personal = Object.fromEntries(all.filter(([, { onlyIn = root }]) => onlyIn === root))
    } catch (error) {
      problems.push(phraseOf(error))
    }
    project.mcpServers = await withEnvFiles(project.mcpServers, root)
    personal = await withEnvFiles(personal, root, true)
    const steered = Object.values(steeredAmong(personal))
    const files = [...Object.values(project.mcpServers), ...steered].flatMap(
      ({ envFileSeen }) => envFileSeen ?? [],
    )
    if (files.length > 0) project.fingerprint += ` ${fingerprintOf([files, steered])}`
    project.path ||= files.map(({ path }) => path).join(', ')
    return { project, personal, problems }
  }

  #isApproved({ fingerprint }: ProjectFile): boolean {
    return fingerprint !== '' && this.#approvalFile.read()?.fingerprint === fingerprint
  }

  #running(name: string, entry: ServerEntry | undefined): McpServer | undefined {
    const server = this.#servers.get(name)
    return entry && server && fingerprintOf(server.entry) === fingerprintOf(entry)
      ? server
      : undefined
  }

  #keepAllowed(project: ProjectFile, personal: Entries): void {
    if (this.#isDisposed) return
    const entries = this.#isApproved(project)
      ? { ...project.mcpServers, ...personal }
      : Object.fromEntries(Object.entries(personal).filter(([, entry]) => !isSteered(entry)))
    for (const [name, server] of this.#servers) {
      if (this.#running(name, entries[name])) continue
      this.#servers.delete(name)
      void server.retire()
    }
    const onChange = (): void => {
      this.#tools = undefined
      this.emit('change')
    }
    for (const [name, entry] of Object.entries(entries)) {
      if (!this.#servers.has(name))
        this.#servers.set(name, new McpServer(name, entry, this.#surroundings, onChange))
    }
  }
}
