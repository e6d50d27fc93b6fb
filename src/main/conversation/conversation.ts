import type { Answer, Approval } from '../../shared/approvals.ts'
import type {
  Activity,
  ConversationSnapshot,
  ConversationStatus,
  ConversationSummary,
} from '../../shared/conversation.ts'
import type { Mode } from '../../shared/effects.ts'
import type { Outgoing } from '../../shared/ipc/conversation.ts'
import type { ConversationEvent, Entry, EntryOf, PersonMessage } from '../../shared/log.ts'
import type { ModelChoice } from '../../shared/models.ts'
import { phraseOf, UserError } from '../../shared/phrase.ts'
import { compact } from '../agent/compaction.ts'
import { callsIn } from '../agent/history.ts'
import { runTurn } from '../agent/loop.ts'
import type { RunContext, ToolOutput } from '../tools/tool.ts'
import { ApprovalQueue } from './approval-queue.ts'
import type { Commons } from './commons.ts'
import type { ConversationFiles } from './conversation-files.ts'
import { Feed } from './feed.ts'
import { Occupancy } from './occupancy.ts'
import { messageFrom, titleFrom } from './outgoing.ts'
import type { Project } from './project.ts'
import { closeOpenCalls } from './recovery.ts'
import { personMessageOf } from './standing.ts'
import { reportOf } from './sub-agent.ts'
import { Transcript } from './transcript.ts'
import { type Authority, Workbench } from './workbench.ts'

/** What a conversation asks of the engine that holds it. */
export interface Keeper extends Commons {
  onActivity(conversation: Conversation, attention?: 'approval' | 'finished'): void
  startChild(
    parent: Conversation,
    callId: string,
    title: string,
    authority: Authority,
  ): Conversation
  findChild(parent: Conversation, callId: string): Conversation | undefined
}

/** One conversation. It owns, and disposes, everything that it starts. */
export class Conversation {
  readonly id: string
  readonly transcript: Transcript
  readonly #keeper: Keeper
  readonly #authority: Authority
  readonly #feed: Feed
  readonly #approvals = new ApprovalQueue(() => this.#announce())
  readonly #occupancy = new Occupancy(() => this.#onOccupancyChange())
  #workbench: Workbench | undefined
  /** A message came while the conversation was occupied, and Stop has not been pressed since. */
  #isTurnOwed = false

  /** `authority` is given for a sub-agent. */
  constructor(keeper: Keeper, files: ConversationFiles, authority?: Authority) {
    this.id = files.id
    this.#keeper = keeper
    this.#authority = authority ?? this.#ownAuthority()
    this.#feed = new Feed(
      () => this.#status(),
      (update) => keeper.emit('conversation:updated', { ...update, conversationId: this.id }),
    )
    this.transcript = new Transcript(files, (entry) => this.#feed.addEntry(entry))
    this.transcript.reportDamage()
    if (this.transcript.history.openCalls.length > 0) void this.whileIdle(() => this.#recover())
  }

  get project(): Project {
    return this.#keeper.project(this.transcript.files.about.folder)
  }

  get activity(): Activity {
    if (this.#approvals.all.length > 0) return 'waiting'
    if (this.#feed.isCompacting) return 'compacting'
    return this.#occupancy.isTurn ? 'working' : 'idle'
  }

  /** Whether disposing of it now would end something that the person is waiting for. */
  get isInUse(): boolean {
    return this.#occupancy.isTaken || this.#processes().some(({ isRunning }) => isRunning)
  }

  get summary(): ConversationSummary {
    return this.transcript.files.summary(this.activity)
  }

  snapshot(): ConversationSnapshot {
    const { files, log } = this.transcript
    return { ...this.#feed.snapshot(log.branch), summary: this.summary, draft: files.draft }
  }

  branch(): readonly Entry[] {
    return this.transcript.log.branch
  }

  record(event: ConversationEvent): Entry {
    return this.transcript.log.append(event)
  }

  whileIdle<T>(work: () => Promise<T>): Promise<T> {
    return this.#occupancy.take(false, work)
  }

  /** Resolves when the present turn, or other work, is over. */
  settled(): Promise<void> {
    return this.#occupancy.released()
  }

  /** Resolves once the message is saved. While the agent works, it joins at the next step. */
  async send(outgoing: Outgoing): Promise<void> {
    const { files, log } = this.transcript
    const message = await messageFrom(outgoing, files)
    if (!files.about.title) files.about = { ...files.about, title: titleFrom(message) }
    if (this.#occupancy.isTaken) {
      log.commit({ type: 'queued', ...message })
      this.#isTurnOwed = true
      return
    }
    this.transcript.admitQueued()
    log.commit({ type: 'user', ...message })
    this.#startTurn()
  }

  stop(): void {
    this.#isTurnOwed = false
    this.#occupancy.abort()
  }

  /** Goes on from an error or a pause. After a finished reply, asks for that reply again. */
  retry(): void {
    if (this.#occupancy.isTaken) throw new UserError('conversation:busy')
    const last = this.branch().findLast(
      ({ type }) => type === 'assistant' || type === 'user' || type === 'compaction',
    )
    if (!last) throw new UserError('conversation:emptyMessage')
    if (last.type === 'assistant' && callsIn(last.blocks).length === 0) {
      this.transcript.rewindBefore(last.seq, ['undo', 'swept'])
    }
    this.#startTurn()
  }

  compact(): void {
    if (!this.transcript.history.canShrink) throw new UserError('conversation:nothingToCompact')
    this.#work((workbench, signal) => compact(workbench, true, signal))
  }

  rewind(seq: number): Promise<PersonMessage> {
    const message = personMessageOf(this.personEntry(seq))
    return this.whileIdle(async () => {
      this.transcript.rewindBefore(seq)
      return message
    })
  }

  personEntry(seq: number): EntryOf<'user'> {
    const entry = this.branch().find((candidate) => candidate.seq === seq)
    if (entry?.type !== 'user') throw new UserError('conversation:messageMissing')
    return entry
  }

  async configure(settings: { mode?: Mode; model?: ModelChoice }): Promise<void> {
    if (settings.mode === 'auto' && !(await this.#keeper.sandbox.status()).isAvailable) {
      throw new UserError('conversation:autoNeedsSandbox')
    }
    this.transcript.log.commit({ type: 'settings', ...settings })
  }

  approval(id: string): Approval | undefined {
    return this.#approvals.get(id)
  }

  answer(approvalId: string, answer: Answer): void {
    if (!this.#approvals.get(approvalId)) throw new UserError('conversation:questionGone')
    if ('rules' in answer && answer.rules) {
      this.#keeper.rules.add(answer.rules, this.transcript.files.about.folder, this.id)
    }
    this.#approvals.answer(approvalId, answer)
  }

  async stopProcess(id: string): Promise<void> {
    await this.#workbench?.shell.stopProcess(id)
  }

  /** Ends its shell and processes. The next turn starts them anew. */
  async release(): Promise<void> {
    const workbench = this.#workbench
    this.#workbench = undefined
    await workbench?.dispose()
  }

  async dispose(): Promise<void> {
    this.stop()
    await this.settled()
    await this.release()
    this.#feed.flush()
    this.transcript.log.close()
  }

  #startTurn(): void {
    this.#work(async (workbench, signal) => {
      await workbench.beginTurn(signal)
      await runTurn(workbench, signal).finally(() => workbench.endTurn())
    })
  }

  #work(job: (workbench: Workbench, signal: AbortSignal) => Promise<void>): void {
    void this.#occupancy.take(true, async (signal) => {
      try {
        await job((this.#workbench ??= this.#newWorkbench()), signal)
      } catch (error) {
        if (!signal.aborted)
          this.record({ type: 'notice', level: 'error', words: phraseOf(error), canRetry: true })
      }
      this.#feed.showRetry(null)
      if (!signal.aborted) this.#keeper.onActivity(this, 'finished')
    })
  }

  #newWorkbench(): Workbench {
    const { transcript } = this
    const delegate = transcript.files.about.parent ? undefined : this.#delegate.bind(this)
    return new Workbench({
      commons: this.#keeper,
      transcript,
      feed: this.#feed,
      authority: this.#authority,
      delegate,
    })
  }

  async #delegate(
    { title, prompt }: { title: string; prompt: string },
    { callId, signal }: RunContext,
  ): Promise<ToolOutput> {
    const child = this.#keeper.startChild(this, callId, title, {
      ...this.#authority,
      ask: (question, askSignal) => this.#authority.ask(question, askSignal, title),
    })
    this.#feed.showRunning(callId, child.id)
    const stopChild = (): void => child.stop()
    signal.addEventListener('abort', stopChild)
    try {
      await child.send({ text: prompt })
      if (!signal.aborted) await child.settled()
    } finally {
      signal.removeEventListener('abort', stopChild)
      await child.dispose()
    }
    return reportOf(child.transcript)
  }

  #recover(): Promise<void> {
    return closeOpenCalls(this.transcript, {
      changesOf: async (callId) => {
        const owner = this.transcript.files.captureOwner(callId)
        try {
          await this.project.workspace.recovered
          return await this.project.checkpoints.recover(owner.conversationId, owner.callId)
        } catch (error) {
          this.record({ type: 'notice', level: 'warning', words: phraseOf(error) })
          return null
        }
      },
      subAgentOf: async (callId) => {
        const child = this.#keeper.findChild(this, callId)
        await child?.settled()
        return child && reportOf(child.transcript)
      },
    })
  }

  #ownAuthority(): Authority {
    return {
      conversationId: this.id,
      mode: () => this.transcript.standing.mode,
      model: () => {
        const choice = this.#modelChoice()
        if (!choice) throw new UserError('conversation:noProvider')
        return this.#keeper.providers.model(choice)
      },
      ask: (prompt, signal, asker) => {
        const answer = this.#approvals.ask({ ...prompt, conversationId: this.id, asker }, signal)
        if (!signal.aborted) this.#keeper.onActivity(this, 'approval')
        this.#feed.flush()
        return answer
      },
    }
  }

  #modelChoice(): ModelChoice | null {
    return this.transcript.standing.model ?? this.#keeper.providers.defaultChoice()
  }

  #onOccupancyChange(): void {
    const isOwed = this.#isTurnOwed && this.transcript.standing.queued.length > 0
    if (isOwed && !this.#occupancy.isTaken) {
      this.#isTurnOwed = false
      this.#startTurn()
    } else this.#announce()
  }

  #announce(): void {
    this.#feed.statusChanged()
    this.#keeper.onActivity(this)
  }

  #processes(): ConversationStatus['processes'] {
    return this.#workbench?.shell.processes() ?? []
  }

  #contextWindow(): number | null {
    try {
      return this.#authority.model().contextWindow
    } catch {
      return null // the next turn says what is wrong with the provider
    }
  }

  #status(): ConversationStatus {
    const { standing, history } = this.transcript
    return {
      activity: this.activity,
      mode: this.#authority.mode(),
      model: this.#modelChoice(),
      usage: standing.usage,
      context: { tokens: history.tokens, window: this.#contextWindow() },
      retry: this.#feed.retry,
      queued: standing.queued,
      approvals: this.#approvals.all,
      running: [...this.#feed.running.values()],
      processes: this.#processes(),
    }
  }
}
