import type { Question } from '../../shared/approvals.ts'
import type { Effect } from '../../shared/effects.ts'
import type { Described } from '../../shared/extensions.ts'
import type { EntryOf } from '../../shared/log.ts'
import type { FoundRule } from '../../shared/setup.ts'
import { phrase } from '../../shared/phrase.ts'
import type { Loaded } from '../extensions/config-files.ts'
import { realOrSame } from '../files/stat.ts'
import { readDenials } from '../policy/denied-reads.ts'
import { coversTool } from '../policy/verdict.ts'
import * as notes from '../log/notes.ts'
import { awaitingImport } from '../extensions/setup-view.ts'
import { type Skill, skillCalledIn, skillTool, textOf } from '../extensions/skills.ts'
import { unsupportedIn } from '../extensions/unsupported.ts'
import { browser } from '../tools/browser.ts'
import { usableOf } from '../extensions/mcp/offer.ts'
import { builtInTools } from '../tools/registry.ts'
import { type Role, task, taskWithRoles } from '../tools/task.ts'
import type { Tool } from '../tools/tool.ts'
import type { Agent } from './agent.ts'
import { Findings } from './findings.ts'
import { executeShellLine } from './gate.ts'
import { Hooks } from './hooks/hooks.ts'
import { InstructionDelivery } from './instruction-delivery.ts'
import { scan } from './scan.ts'
import { scanHead } from './scan-head.ts'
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

/** What one conversation's agent is given: its tools, skills and instructions. */
export class AgentContext {
  tools: readonly Tool[] = []
  /** Set for a named sub-agent. */
  role: Role | undefined
  readonly hooks: Hooks
  readonly #agent: Agent
  readonly #findings: Findings
  readonly #instructions: InstructionDelivery
  #skills: Skill[] = []
  #fixedTools: Tool[] = []
  #offered: readonly Tool[] | undefined

  constructor(agent: Agent) {
    this.#agent = agent
    this.hooks = new Hooks(agent)
    this.#findings = new Findings(agent)
    this.#instructions = new InstructionDelivery(agent, this.#findings)
  }

  get skillFolders(): string[] {
    return this.#skills.flatMap(({ directory }) => directory ?? [])
  }

  get foundRules(): FoundRule[] {
    return this.#agent.project.extensions.settings.rules
  }

  toolNamed(name: string): Tool | undefined {
    return this.tools.find(({ spec }) => spec.name === name)
  }

  /** Starts the project's servers, and loads its rules, hooks, skills and sub-agents. Instruction files are then read anew. */
  async beginTurn(signal: AbortSignal): Promise<void> {
    const { isSubAgent, project } = this.#agent
    const { skills, agents, servers } = project.extensions
    const isApproved = async (question: Question): Promise<boolean> => {
      const answer = await this.#agent.ask({ question, cautions: [], suggestions: [] }, signal)
      return answer.action === 'approve'
    }
    if (!isSubAgent) this.#findings.add(await servers.start(isApproved, signal))
    await this.#loadSettings(signal)
    this.#skills = this.#usable(await skills.load())
    const roles = await this.#scanned(this.#usable(await agents.load()), signal)
    const lacking = [isSubAgent && task, !this.#agent.browser && browser]
    this.#fixedTools = builtInTools
      .filter((tool) => !lacking.includes(tool))
      .map((tool) => (tool === task && roles.length > 0 ? taskWithRoles(roles) : tool))
    const forModel = this.#skills.filter(({ isForModel }) => isForModel)
    if (forModel.length > 0) this.#fixedTools.push(skillTool(await this.#scanned(forModel, signal)))
    this.#instructions.beginTurn()
    this.#offered = undefined
  }

  async reloadTools(): Promise<void> {
    const { extensions } = this.#agent.project
    const { values, problems } = await extensions.yamlTools()
    this.#findings.add({ problems })
    const mayUse = ({ spec }: Tool): boolean => this.#mayUse(spec.name)
    const tools = [
      ...[...this.#fixedTools, ...values.map(({ tool }) => tool)].filter(mayUse),
      ...usableOf(extensions.servers.tools, mayUse),
    ]
    const isSame =
      tools.length === this.tools.length && tools.every((tool, index) => tool === this.tools[index])
    if (!isSame) this.tools = tools
  }

  /** Logs the head of every request, which changes only when the person's tools have. */
  async logRequestHead(signal: AbortSignal): Promise<void> {
    await this.reloadTools()
    if (this.#offered === this.tools) return
    const { transcript, project } = this.#agent
    const head = transcript.history.context
    const specs = specsAfter(head?.tools ?? [], this.tools)
    const folder = project.folder.root
    // The prompt names the folder, which may have been moved since.
    const kept = head?.system.includes(`${folder}\n`) ? head.system : undefined
    const next = { system: kept ?? (await firstSystemPrompt(this.#agent)), tools: specs }
    const { system, tools } = await scanHead(this.#agent, next, head, signal)
    if (system !== head?.system || JSON.stringify(tools) !== JSON.stringify(head.tools)) {
      transcript.log.append({ type: 'context', system, tools })
    }
    this.#offered = this.tools
  }

  /** Notes where a call works, so that the instructions for that place are delivered. */
  noteWork(effects: readonly Effect[]): void {
    this.#instructions.noteWork(effects)
  }

  /** Gives the model the instruction files that are new to it or have changed. */
  async deliverInstructions(signal: AbortSignal): Promise<void> {
    const { role } = this
    if (role) await this.#instructions.send({ path: role.path, text: role.body }, signal)
    await this.#instructions.deliver(signal)
    this.#findings.tellUnused()
  }

  /** Gives the model the files, and the `/name` skill or command, of each message that is new to it. */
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
      // A sub-agent's messages are written by the model.
      const callable = this.#skills.filter((skill) => skill.isForModel || !this.#agent.isSubAgent)
      const called = skillCalledIn(entry.text, callable)
      if (!called) continue
      const run = (command: string) => executeShellLine(this.#agent, command, signal)
      const text = await textOf(called.skill, called.given, run)
      parts.push(notes.skill(await scan(this.#agent, text, called.skill.path, signal)))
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

  async #loadSettings(signal: AbortSignal): Promise<void> {
    const { project, services } = this.#agent
    const { root } = project.folder
    const found = await project.extensions.settings.load()
    const waiting = awaitingImport(found.rules, services.rules.applicable(root, ''))
    this.#findings.add(found)
    this.#findings.add({ unused: [...waiting, ...unsupportedIn(root)] })
    await this.hooks.beginTurn(found.hooks, signal)
  }

  /** Reports on what was loaded, and leaves out a link that would lead past a deny rule. */
  #usable<Value extends { path: string }>(loaded: Loaded<Value>): Value[] {
    this.#findings.add(loaded)
    return loaded.values.filter(({ path }) => {
      const real = realOrSame(path)
      if (real === path || !readDenials(this.#agent.policy())(real)) return true
      this.#findings.add({ problems: [phrase('setup:importDenied', { path: real, from: path })] })
      return false
    })
  }

  /** Descriptions go out with every request, in the definition of a tool. */
  async #scanned<Value extends Described>(values: Value[], signal: AbortSignal): Promise<Value[]> {
    const scanned: Value[] = []
    for (const value of values) {
      const description = await scan(this.#agent, value.description, value.path, signal)
      scanned.push({ ...value, description })
    }
    signal.throwIfAborted()
    return scanned
  }

  #mayUse(name: string): boolean {
    if (this.role && !this.role.mayUse(name)) return false
    return !this.foundRules.some(({ tools }) => tools?.some((taken) => coversTool(taken, name)))
  }
}
