import { setImmediate } from 'node:timers/promises'
import type { Answer } from '../../shared/approvals.ts'
import type { Effect } from '../../shared/effects.ts'
import type { ConversationEvent } from '../../shared/log.ts'
import type { Block, ToolCall } from '../../shared/models.ts'
import type { Agent } from '../agent/agent.ts'
import type { History } from '../agent/history.ts'
import * as notes from '../agent/notes.ts'
import { systemPrompt } from '../agent/system-prompt.ts'
import type { Model, ReplyObserver } from '../model/model.ts'
import { Gate } from '../permissions/gate/gate.ts'
import type { GateHost, Prompt } from '../permissions/gate/host.ts'
import { runsUnknownCode } from '../permissions/command/opaque.ts'
import { readCommandLine } from '../permissions/command/steps.ts'
import { isReadDenied } from '../permissions/policy.ts'
import { loadSecretlint } from '../permissions/secrets/secretlint.ts'
import { AgentShell } from '../shell/agent-shell.ts'
import type { ToolContext } from '../tools/tool.ts'
import { SeenFiles } from '../workspace/write/seen-files.ts'
import type { Authority } from './authority.ts'
import type { Commons } from './commons.ts'
import type { Feed } from './feed.ts'
import { Outfit } from './outfit.ts'
import type { Project } from './project.ts'
import type { Transcript } from './transcript.ts'

/** Soon enough for any model's first command, and late enough for a new window to draw first. */
const WARM_UP_AFTER_MS = 600

/** It is worked out after the step's request has left. */
async function mayWriteUnseen(effects: Effect[]): Promise<boolean> {
  await setImmediate()
  return (await Promise.all(effects.map(runsUnknownCode)).catch(() => [true])).includes(true)
}

interface Parts {
  commons: Commons
  transcript: Transcript
  feed: Feed
  authority: Authority
  delegate: ToolContext['delegate']
}

/** The working half of a conversation: its shell, tools and gate, as the loop uses them. */
export class Workbench implements Agent {
  readonly shell: AgentShell
  readonly observer: ReplyObserver
  readonly #parts: Parts
  readonly #project: Project
  readonly #gate: Gate
  readonly #seenFiles = new SeenFiles()
  readonly #outfit: Outfit
  readonly #stopDoubting: () => void
  #warmUp: NodeJS.Timeout | undefined

  constructor(parts: Parts) {
    const { commons, transcript, feed } = parts
    this.#parts = parts
    this.#project = commons.project(transcript.files.about.folder)
    this.#gate = new Gate(this.#gateHost())
    this.#outfit = new Outfit(this.#project, transcript, {
      ask: async (question, signal) =>
        (await this.#ask({ question, cautions: [], suggestions: [] }, signal)).action === 'approve',
      screen: (text, source, signal) => this.#gate.screen(text, source, signal),
    })
    const { index } = this.#project.workspace
    this.shell = new AgentShell({
      root: this.#project.workspace.root,
      sandbox: commons.sandbox,
      askHost: (host, port, signal) => this.#gate.allowsHost(host, port, signal),
      onProcessesChange() {
        index.doubt()
        feed.statusChanged()
      },
    })
    this.#stopDoubting = index.doubtWhile(() => this.shell.hasBackground)
    this.observer = {
      onText: (text) => feed.addToReply({ text }),
      onThinking: (thinking) => feed.addToReply({ thinking }),
      onCall: (name) => feed.addToReply({ calls: [name] }),
      onRetry: (retry) => feed.showRetry(retry),
    }
  }

  get history(): History {
    return this.#parts.transcript.history
  }

  model(): Model {
    return this.#parts.authority.model()
  }

  record(event: ConversationEvent): void {
    this.#parts.transcript.log.append(event)
  }

  claimCallIds(blocks: readonly Block[]): Block[] {
    return this.#parts.transcript.callIds.claim(blocks)
  }

  hasWaitingMessages(): boolean {
    return this.#parts.transcript.standing.queued.length > 0
  }

  showCompacting(isCompacting: boolean): void {
    this.#parts.feed.showCompacting(isCompacting)
  }

  async beginTurn(signal: AbortSignal): Promise<void> {
    const { workspace } = this.#project
    // Since the last turn, the person's own programs have run.
    workspace.index.doubt()
    await workspace.recovered
    await this.#outfit.beginTurn(signal)
    await this.#settleContext()
    clearTimeout(this.#warmUp)
    this.#warmUp = setTimeout(() => void this.#getReady(), WARM_UP_AFTER_MS)
  }

  async beginStep(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted()
    const { transcript } = this.#parts
    await this.#settleContext()
    // Only a request with nothing but results in it may leave before the last of them is logged.
    if (!transcript.resultLogged || this.#hasNews()) await this.#deliverNews(signal)
    transcript.log.flush()
  }

  async runCalls(calls: ToolCall[], signal: AbortSignal): Promise<{ text: string }[]> {
    const { transcript } = this.#parts
    const results: { text: string }[] = []
    this.#project.workspace.lull.interrupt()
    await this.#outfit.reloadTools()
    for await (const finished of this.#gate.execute(calls, signal)) {
      this.#project.workspace.lull.interrupt()
      transcript.addResult(finished)
      results.push(finished.result)
      if (results.length < calls.length) await transcript.resultLogged
    }
    return results
  }

  resultsLogged(): Promise<void> | undefined {
    return this.#parts.transcript.resultLogged
  }

  async endTurn(): Promise<void> {
    const { files } = this.#parts.transcript
    await this.resultsLogged()
    if (files.about.parent) return // the parent's turn ends later, and sweeps then
    const changes = await this.#project.checkpoints.endTurn(files.id)
    if (changes) this.record({ type: 'swept', changes })
  }

  async dispose(): Promise<void> {
    clearTimeout(this.#warmUp)
    this.#stopDoubting()
    await this.shell.dispose()
  }

  #hasNews(): boolean {
    return this.#outfit.hasUnreadFolders || this.hasWaitingMessages() || Boolean(this.#modeNote())
  }

  async #deliverNews(signal: AbortSignal): Promise<void> {
    await this.resultsLogged()
    await this.#outfit.deliverInstructions(signal)
    this.#parts.transcript.admitQueued()
    await this.#outfit.deliverEnclosures(signal)
    const text = this.#modeNote()
    if (text) this.record({ type: 'note', about: 'mode', text })
  }

  /** What to tell a model that has not heard of the last change to or from plan mode. */
  #modeNote(): string | undefined {
    const isPlanning = this.#parts.authority.mode === 'plan'
    if (isPlanning === (this.history.modeNote === notes.PLAN_MODE_ON)) return undefined
    return isPlanning ? notes.PLAN_MODE_ON : notes.PLAN_MODE_OFF
  }

  /** The head of every request is logged, and changes only when the person's tools have. */
  async #settleContext(): Promise<void> {
    const tools = await this.#outfit.changedSpecs()
    if (!tools) return
    const folder = this.#project.workspace.root
    const isSubAgent = !this.#parts.delegate
    const system =
      this.history.context?.system ??
      systemPrompt({ folder, isSubAgent, shell: await this.shell.describe() })
    this.record({ type: 'context', system, tools })
  }

  /** Starts what the first call needs, while the model answers. A failure comes again at its use. */
  async #getReady(): Promise<void> {
    await this.#project.workspace.lull.wait()
    this.shell.warm(this.#parts.authority.mode)
    const sample = readCommandLine({ command: 'echo "a" b > c', syntax: 'bash', cwd: '' })
    await Promise.allSettled([sample, loadSecretlint()])
  }

  #ask(prompt: Prompt, signal: AbortSignal): Promise<Answer> {
    const { parent, title } = this.#parts.transcript.files.about
    return this.#parts.authority.ask({ ...prompt, asker: parent && title }, signal)
  }

  #gateHost(): GateHost {
    const { commons, transcript, feed, authority, delegate } = this.#parts
    const { workspace, checkpoints, secrets } = this.#project
    const { root } = workspace
    const policy = () => ({
      mode: authority.mode,
      root,
      dataDir: commons.dataDir,
      readableRoots: [this.shell.outputDir, ...this.#outfit.skillFolders],
      rules: commons.rules.applicable(root, authority.conversationId),
    })
    return {
      checkpoints,
      secrets,
      sandbox: commons.sandbox,
      tools: () => this.#outfit.tools,
      toolContext: () => ({
        workspace,
        shell: this.shell,
        seenFiles: this.#seenFiles,
        mode: authority.mode,
        fitImage: this.model().takesImages ? commons.fitImage : undefined,
        unmask: (text, realPath) => secrets.unmask(text, realPath),
        isReadDenied: (realPath) => isReadDenied(realPath, policy()),
        delegate,
      }),
      policy,
      ask: (prompt, signal) => this.#ask(prompt, signal),
      commit: (decision) => {
        transcript.log.commit(decision)
        if (decision.isAllowed) this.#outfit.noteWork(decision.effects)
      },
      record: (event) => this.record(event),
      captureOwner: (callId) => transcript.files.captureOwner(callId),
      storeImage: (image) => transcript.files.storeImage(image),
      onRunning: (callId) => feed.showRunning(callId),
      onRan: (effects) => workspace.index.doubt(mayWriteUnseen(effects)),
      showOutput: (callId, tail) => feed.showOutput(callId, tail),
    }
  }
}
