import { randomUUID } from 'node:crypto'
import { dirname } from 'node:path'
import type { Effect } from '../../shared/effects.ts'
import { phrase } from '../../shared/phrase.ts'
import { isFolder } from '../extensions/config-files.ts'
import type { InstructionFile } from '../extensions/instructions.ts'
import { coversFile } from '../extensions/rule-files.ts'
import { isWithin, resolvePath } from '../files/paths.ts'
import { realOrSame } from '../files/stat.ts'
import { judge } from '../policy/policy.ts'
import type { Agent } from './agent.ts'
import type { Findings } from './findings.ts'
import { askAbout } from './questions.ts'
import { scan } from './scan.ts'

const MAX_IMPORT_DEPTH = 5

/** What the person said about each import from outside the project. Sub-agents share it. */
const answersOf = new WeakMap<Agent['controls'], Map<string, boolean>>()

function folderOf(effect: Effect): string | undefined {
  if (effect.kind === 'command') return effect.cwd
  if (!('path' in effect) || !effect.path) return undefined
  return effect.kind === 'read' && isFolder(effect.path) ? effect.path : dirname(effect.path)
}

/** Gives one conversation's model the instruction files for where it works. */
export class InstructionDelivery {
  readonly #agent: Agent
  readonly #findings: Findings
  /** Where the agent has worked, and on what. */
  readonly #folders: Set<string>
  readonly #files = new Set<string>()
  readonly #answers: Map<string, boolean>
  /** The real paths of the files given in this turn, which also ends a cycle of imports. */
  readonly #given = new Set<string>()
  #unreadFolders: string[] = []
  #unmatchedFiles: string[] = []
  /** Rules for files that the agent has not touched. */
  #waiting: InstructionFile[] = []

  constructor(agent: Agent, findings: Findings) {
    this.#agent = agent
    this.#findings = findings
    this.#answers = answersOf.get(agent.controls) ?? new Map()
    answersOf.set(agent.controls, this.#answers)
    this.#folders = new Set([agent.project.folder.root])
  }

  /** Has every file read anew. */
  beginTurn(): void {
    this.#unreadFolders = [...this.#folders]
    this.#waiting = []
    this.#given.clear()
  }

  noteWork(effects: readonly Effect[]): void {
    for (const effect of effects) {
      if ((effect.kind === 'read' || effect.kind === 'write') && !this.#files.has(effect.path)) {
        this.#files.add(effect.path)
        this.#unmatchedFiles.push(effect.path)
      }
      const path = folderOf(effect)
      if (!path || this.#folders.has(path)) continue
      for (const folder of this.#agent.project.extensions.instructions.foldersAbove(path)) {
        if (this.#folders.has(folder)) continue
        this.#folders.add(folder)
        this.#unreadFolders.push(folder)
      }
    }
  }

  /** Gives the model the files that are new to it or have changed. */
  async deliver(signal: AbortSignal): Promise<void> {
    let touched = this.#unmatchedFiles.splice(0)
    if (this.#unreadFolders.length > 0) {
      const { instructions } = this.#agent.project.extensions
      const loaded = await instructions.load(this.#unreadFolders.splice(0))
      this.#findings.add(loaded)
      this.#waiting.push(...loaded.values)
      touched = [...this.#files]
    }
    const isDue = ({ scope }: InstructionFile) =>
      !scope || touched.some((file) => coversFile(scope.rule, scope.base, file))
    const due = this.#waiting.filter(isDue)
    this.#waiting = this.#waiting.filter((file) => !due.includes(file))
    for (const file of due) {
      const real = realOrSame(file.path)
      // A project's link must not lead past a deny rule.
      const isLinked = file.within && real !== file.path
      if (!isLinked || (await this.#mayRead(real, file, signal))) await this.#give(file, 0, signal)
    }
  }

  /** Logs a text, unless the model has it already. */
  async send({ path: absolute, text }: InstructionFile, signal: AbortSignal): Promise<void> {
    const { project, transcript } = this.#agent
    const path = resolvePath(project.folder.root, absolute).display
    const scanned = await scan(this.#agent, text, path, signal)
    signal.throwIfAborted()
    if (transcript.history.instructions.get(path) === scanned) return
    transcript.log.append({ type: 'instructions', path, text: scanned })
  }

  async #give(file: InstructionFile, depth: number, signal: AbortSignal): Promise<void> {
    const real = realOrSame(file.path)
    if (this.#given.has(real)) return
    this.#given.add(real)
    await this.send(file, signal)

    const { instructions } = this.#agent.project.extensions
    const { paths, unused } = instructions.importsOf(file)
    this.#findings.add({ unused })
    for (const path of paths) {
      if (this.#given.has(path)) continue
      if (depth === MAX_IMPORT_DEPTH) {
        const words = phrase('setup:importTooDeep', { path, limit: MAX_IMPORT_DEPTH })
        this.#findings.add({ problems: [words] })
      } else if (await this.#mayRead(path, file, signal)) {
        const { values, problems } = await instructions.loadImport(path)
        this.#findings.add({ problems })
        // What the person's own file takes from a project does not speak for the person.
        const { root } = this.#agent.project.folder
        const within = file.within ?? (isWithin(root, path) ? root : undefined)
        for (const found of values) await this.#give({ ...found, within }, depth + 1, signal)
      }
    }
  }

  /** The person's own files import freely. A project's ask before they leave the project. */
  async #mayRead(path: string, from: InstructionFile, signal: AbortSignal): Promise<boolean> {
    const agent = this.#agent
    const effects: Effect[] = [{ kind: 'read', path }]
    const verdict = await judge(effects, agent.policy())
    if (verdict.action === 'allow') return true
    if (verdict.action === 'refuse') {
      this.#findings.add({ problems: [phrase('setup:importDenied', { path, from: from.path })] })
      return false
    }
    const isNear = !from.within || isWithin(from.within, path)
    if (isNear && verdict.cautions.length === 0) return true
    if (!this.#answers.has(path)) {
      const cautions = [phrase('setup:importLeaves', { from: from.path }), ...verdict.cautions]
      const { isAllowed } = await askAbout(
        agent,
        effects,
        { ...verdict, cautions, canEdit: false },
        signal,
      )
      const callId = `import:${randomUUID()}`
      agent.transcript.log.commit({ type: 'decision', callId, effects, isAllowed, by: 'user' })
      this.#answers.set(path, isAllowed)
    }
    return this.#answers.get(path)!
  }
}
