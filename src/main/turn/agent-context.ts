import { dirname } from 'node:path'
import type { Question } from '../../shared/approvals.ts'
import type { Effect } from '../../shared/effects.ts'
import type { EntryOf } from '../../shared/log.ts'
import type { Phrase } from '../../shared/phrase.ts'
import type { FoundRule } from '../../shared/setup.ts'
import { coversTool } from '../policy/verdict.ts'
import * as notes from '../log/notes.ts'
import { isFolder } from '../extensions/config-files.ts'
import { type Skill, skillTool } from '../extensions/skills.ts'
import { browser } from '../tools/browser.ts'
import { builtInTools } from '../tools/registry.ts'
import { task } from '../tools/task.ts'
import type { Tool } from '../tools/tool.ts'
import { resolvePath } from '../files/paths.ts'
import type { Agent } from './agent.ts'
import { scan } from './scan.ts'
import { deliverEndings, deliverMode, firstSystemPrompt } from './situation.ts'

type Specs = EntryOf<'context'>['tools']

/** A server's tools stay as a conversation first saw them, so that its cached prefix holds. */
function specsAfter(previous: Specs, tools: readonly Tool[]): Specs {
  const known = new Set(previous.flatMap(({ source }) => source ?? []))
  const fresh = tools.flatMap(({ spec, source, isUnlisted }) =>
    isUnlisted || (source && known.has(source)) ? [] : { ...spec, source },
  )
  const kept = previous.filter(
    ({ source, name }) => source && !fresh.some((spec) => spec.name === name),
  )
  return [
    ...fresh.filter(({ source }) => !source),
    ...kept,
    ...fresh.filter(({ source }) => source),
  ]
}

function folderOf(effect: Effect): string | undefined {
  if (effect.kind === 'command') return effect.cwd
  if (!('path' in effect)) return undefined
  return effect.kind === 'read' && isFolder(effect.path) ? effect.path : dirname(effect.path)
}

/** What one conversation's agent is given: its tools, skills and instructions. */
export class AgentContext {
  tools: readonly Tool[] = []
  readonly #agent: Agent
  /** Where the agent has worked. */
  readonly #folders: Set<string>
  readonly #reported = new Set<string>()
  #unreadFolders: string[] = []
  #skills: Skill[] = []
  #fixedTools: Tool[] = []
  #offered: readonly Tool[] | undefined

  constructor(agent: Agent) {
    this.#agent = agent
    this.#folders = new Set([agent.project.folder.root])
  }

  get skillFolders(): string[] {
    return this.#skills.map(({ directory }) => directory)
  }

  get foundRules(): FoundRule[] {
    return this.#agent.project.extensions.settings.rules
  }

  toolNamed(name: string): Tool | undefined {
    return this.tools.find(({ spec }) => spec.name === name)
  }

  /** Starts the project's servers and loads the skills. Instruction files are then read anew. */
  async beginTurn(signal: AbortSignal): Promise<void> {
    const { isSubAgent, project } = this.#agent
    const { skills, servers } = project.extensions
    const isApproved = async (question: Question): Promise<boolean> => {
      const answer = await this.#agent.ask({ question, cautions: [], suggestions: [] }, signal)
      return answer.action === 'approve'
    }
    if (!isSubAgent) this.#report(await servers.start(isApproved, signal))
    this.#report((await project.extensions.settings.load()).problems)
    const { values, problems } = await skills.load()
    this.#report(problems)
    this.#skills = values
    const lacking = [isSubAgent && task, !this.#agent.browser && browser]
    this.#fixedTools = builtInTools.filter((tool) => !lacking.includes(tool))
    if (values.length > 0) this.#fixedTools.push(skillTool(values))
    this.#unreadFolders = [...this.#folders]
    this.#offered = undefined
  }

  async reloadTools(): Promise<void> {
    const { extensions } = this.#agent.project
    const { values, problems } = await extensions.yamlTools()
    this.#report(problems)
    const tools = [
      ...this.#fixedTools,
      ...values.map(({ tool }) => tool),
      ...extensions.servers.tools,
    ].filter(({ spec }) => this.#mayUse(spec.name))
    const isSame =
      tools.length === this.tools.length && tools.every((tool, index) => tool === this.tools[index])
    if (!isSame) this.tools = tools
  }

  /** Logs the head of every request, which changes only when the person's tools have. */
  async logRequestHead(): Promise<void> {
    await this.reloadTools()
    if (this.#offered === this.tools) return
    const { transcript, project } = this.#agent
    const head = transcript.history.context
    const tools = specsAfter(head?.tools ?? [], this.tools)
    const folder = project.folder.root
    // The prompt names the folder, which may have been moved since.
    const kept = head?.system.includes(`${folder}\n`) ? head.system : undefined
    if (!kept || JSON.stringify(tools) !== JSON.stringify(head?.tools)) {
      const system = kept ?? (await firstSystemPrompt(this.#agent))
      transcript.log.append({ type: 'context', system, tools })
    }
    this.#offered = this.tools
  }

  /** Notes the folders that a call works in, so that their instruction files are delivered. */
  noteWork(effects: readonly Effect[]): void {
    for (const effect of effects) {
      const path = folderOf(effect)
      if (!path || this.#folders.has(path)) continue
      for (const folder of this.#agent.project.extensions.instructions.foldersAbove(path)) {
        if (this.#folders.has(folder)) continue
        this.#folders.add(folder)
        this.#unreadFolders.push(folder)
      }
    }
  }

  /** Gives the model the instruction files that are new to it or have changed. */
  async deliverInstructions(signal: AbortSignal): Promise<void> {
    if (this.#unreadFolders.length === 0) return
    const { folder, extensions } = this.#agent.project
    const { values, problems } = await extensions.instructions.load(this.#unreadFolders.splice(0))
    this.#report(problems)
    for (const file of values) {
      const path = resolvePath(folder.root, file.path).display
      const text = await scan(this.#agent, file.text, path, signal)
      signal.throwIfAborted()
      if (this.#agent.transcript.history.instructions.get(path) === text) continue
      this.#agent.transcript.log.append({ type: 'instructions', path, text })
    }
  }

  /** Gives the model the files, and the `/name` skill, of each message that is new to it. */
  async deliverAttachments(signal: AbortSignal): Promise<void> {
    const { log } = this.#agent.transcript
    const start = log.branch.findLastIndex(
      (entry) => entry.type === 'assistant' || (entry.type === 'note' && entry.about === 'message'),
    )
    const withheld = log.branch
      .slice(start + 1)
      .flatMap((entry) => (entry.type === 'screened' && entry.text === null ? entry.id : []))
    const parts: string[] = []
    for (const entry of log.branch.slice(start + 1)) {
      if (entry.type !== 'user' || withheld.includes(entry.id)) continue
      for (const { name, text } of entry.files ?? []) {
        parts.push(notes.attachment(name, await scan(this.#agent, text, name, signal)))
      }
      const prompt = await this.#agent.project.extensions.servers.promptIn(entry.text, signal)
      if (prompt) parts.push(await scan(this.#agent, prompt, 'MCP prompt', signal))
      const name = /^\s*\/(\S+)/.exec(entry.text)?.[1]
      const skill = this.#skills.find((candidate) => candidate.name === name)
      if (skill) parts.push(notes.skill(await scan(this.#agent, skill.text, skill.path, signal)))
    }
    if (parts.length === 0) return
    signal.throwIfAborted()
    log.append({ type: 'note', about: 'message', text: parts.join('\n\n') })
  }

  /** Tells the model of a new mode, and of background commands that have ended. */
  deliverNews(): void {
    deliverMode(this.#agent)
    deliverEndings(this.#agent)
  }

  #mayUse(name: string): boolean {
    return !this.foundRules.some(({ tools }) => tools?.some((taken) => coversTool(taken, name)))
  }

  #report(problems: Phrase[]): void {
    for (const words of problems) {
      const identity = JSON.stringify(words)
      if (this.#reported.has(identity)) continue
      this.#reported.add(identity)
      this.#agent.transcript.log.append({ type: 'notice', level: 'warning', words })
    }
  }
}
