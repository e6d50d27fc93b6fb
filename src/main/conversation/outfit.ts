import { dirname } from 'node:path'
import type { Question } from '../../shared/approvals.ts'
import type { Effect } from '../../shared/effects.ts'
import type { EntryOf } from '../../shared/log.ts'
import type { Phrase } from '../../shared/phrase.ts'
import * as notes from '../agent/notes.ts'
import { isFolder } from '../extensions/config-files.ts'
import { type Skill, skillTool } from '../extensions/skills.ts'
import { builtInTools } from '../tools/registry.ts'
import { task } from '../tools/task.ts'
import type { Tool } from '../tools/tool.ts'
import { resolvePath } from '../workspace/paths.ts'
import type { Project } from './project.ts'
import type { Transcript } from './transcript.ts'

type Specs = EntryOf<'context'>['tools']

interface Checks {
  ask(question: Question, signal: AbortSignal): Promise<boolean>
  screen(text: string, source: string, signal: AbortSignal): Promise<string>
}

/** A server's tools stay as a conversation first saw them, so that its cached prefix holds. */
function specsAfter(previous: Specs, tools: readonly Tool[]): Specs {
  const known = new Set(previous.flatMap(({ source }) => source ?? []))
  const fresh = tools.flatMap(({ spec, source }) =>
    source && known.has(source) ? [] : { ...spec, source },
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
export class Outfit {
  tools: readonly Tool[] = []
  readonly #project: Project
  readonly #transcript: Transcript
  readonly #checks: Checks
  /** Where the agent has worked. */
  readonly #folders: Set<string>
  readonly #reported = new Set<string>()
  #unreadFolders: string[] = []
  #skills: Skill[] = []
  #fixedTools: Tool[] = []
  #offered: readonly Tool[] | undefined

  constructor(project: Project, transcript: Transcript, checks: Checks) {
    this.#project = project
    this.#transcript = transcript
    this.#checks = checks
    this.#folders = new Set([project.workspace.root])
  }

  get skillFolders(): string[] {
    return this.#skills.map(({ directory }) => directory)
  }

  get hasUnreadFolders(): boolean {
    return this.#unreadFolders.length > 0
  }

  async beginTurn(signal: AbortSignal): Promise<void> {
    const { skills, servers } = this.#project.extensions
    const isSubAgent = this.#transcript.files.about.parent !== undefined
    if (!isSubAgent)
      this.#report(await servers.start((question) => this.#checks.ask(question, signal), signal))
    const { values, problems } = await skills.load()
    this.#report(problems)
    this.#skills = values
    this.#fixedTools = builtInTools.filter((tool) => !(isSubAgent && tool === task))
    if (values.length > 0) this.#fixedTools.push(skillTool(values))
    this.#unreadFolders = [...this.#folders]
    this.#offered = undefined
  }

  async reloadTools(): Promise<void> {
    const { extensions } = this.#project
    const { values, problems } = await extensions.yamlTools()
    this.#report(problems)
    const tools = [
      ...this.#fixedTools,
      ...values.map(({ tool }) => tool),
      ...extensions.servers.tools,
    ]
    const isSame =
      tools.length === this.tools.length && tools.every((tool, index) => tool === this.tools[index])
    if (!isSame) this.tools = tools
  }

  /** The tools for the head of the next request, if they differ from those that it has. */
  async changedSpecs(): Promise<Specs | undefined> {
    await this.reloadTools()
    if (this.#offered === this.tools) return undefined
    this.#offered = this.tools
    const previous = this.#transcript.history.context?.tools ?? []
    const specs = specsAfter(previous, this.tools)
    return JSON.stringify(specs) === JSON.stringify(previous) ? undefined : specs
  }

  noteWork(effects: readonly Effect[]): void {
    for (const effect of effects) {
      const path = folderOf(effect)
      if (!path || this.#folders.has(path)) continue
      for (const folder of this.#project.extensions.instructions.foldersAbove(path)) {
        if (this.#folders.has(folder)) continue
        this.#folders.add(folder)
        this.#unreadFolders.push(folder)
      }
    }
  }

  /** Gives the model the instruction files that are new to it or have changed. */
  async deliverInstructions(signal: AbortSignal): Promise<void> {
    if (!this.hasUnreadFolders) return
    const { workspace, extensions } = this.#project
    const { values, problems } = await extensions.instructions.load(this.#unreadFolders.splice(0))
    this.#report(problems)
    for (const file of values) {
      const path = resolvePath(workspace.root, file.path).display
      const text = await this.#checks.screen(file.text, path, signal)
      signal.throwIfAborted()
      if (this.#transcript.history.instructions.get(path) === text) continue
      this.#transcript.log.append({ type: 'instructions', path, text })
    }
  }

  /** Gives the model the files, and the `/name` skill, of each message that is new to it. */
  async deliverEnclosures(signal: AbortSignal): Promise<void> {
    const { log } = this.#transcript
    const start = log.branch.findLastIndex(
      (entry) => entry.type === 'assistant' || (entry.type === 'note' && entry.about === 'message'),
    )
    const parts: string[] = []
    for (const entry of log.branch.slice(start + 1)) {
      if (entry.type !== 'user') continue
      for (const { name, text } of entry.files ?? []) {
        parts.push(notes.attachment(name, await this.#checks.screen(text, name, signal)))
      }
      const name = /^\s*\/(\S+)/.exec(entry.text)?.[1]
      const skill = this.#skills.find((candidate) => candidate.name === name)
      if (skill) parts.push(notes.skill(await this.#checks.screen(skill.text, skill.path, signal)))
    }
    if (parts.length === 0) return
    signal.throwIfAborted()
    log.append({ type: 'note', about: 'message', text: parts.join('\n\n') })
  }

  #report(problems: Phrase[]): void {
    for (const words of problems) {
      const identity = JSON.stringify(words)
      if (this.#reported.has(identity)) continue
      this.#reported.add(identity)
      this.#transcript.log.append({ type: 'notice', level: 'warning', words })
    }
  }
}
