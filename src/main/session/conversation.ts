import type { Approval } from '../../shared/approvals.ts'
import type {
  Activity,
  ConversationSnapshot,
  ConversationStatus,
  ConversationSummary,
} from '../../shared/conversation.ts'
import type { Mode } from '../../shared/effects.ts'
import type { Outgoing } from '../../shared/api/conversation.ts'
import type { ConversationEvent, Entry, PersonMessage } from '../../shared/log.ts'
import type { ModelChoice } from '../../shared/models.ts'
import type { UndoChoice, UndoOutcome } from '../../shared/changes.ts'
import { phrase, phraseOf, UserError } from '../../shared/phrase.ts'
import { compact } from '../turn/compaction.ts'
import { runTurn } from '../turn/loop.ts'
import type { Job } from '../tools/task.ts'
import type { RunContext, ToolOutput } from '../tools/tool.ts'
import { UserControls } from '../turn/user-controls.ts'
import type { EngineServices } from './engine-services.ts'
import type { ConversationFiles } from '../log/conversation-files.ts'
import { Feed } from '../log/feed.ts'
import { JobLock } from './job-lock.ts'
import { titleFrom } from '../log/title.ts'
import { messageFrom } from './outgoing.ts'
import type { Project } from './project.ts'
import { closeOpenCalls } from './recovery.ts'
import { personMessageOf } from '../log/conversation-state.ts'
import { Rewinder } from './rewinder.ts'
import { runSubAgent } from './sub-agent.ts'
import { takeBack } from './take-back.ts'
import { Transcript } from '../log/transcript.ts'
import { Agent } from '../turn/agent.ts'

/** One conversation. It owns, and disposes, everything that it starts. */
export class Conversation {
  readonly id: string
  readonly transcript: Transcript
  readonly controls: UserControls
  readonly #services: EngineServices
  readonly #feed: Feed
  readonly #rewinder: Rewinder
  readonly #job = new JobLock(() => this.#onJobChange())
  #agent: Agent | undefined
  /** A message came while the conversation was occupied, and Stop has not been pressed since. */
  #isTurnOwed = false
  #isDisposed = false

  /** `controls` is given for a sub-agent. */
  constructor(services: EngineServices, files: ConversationFiles, controls?: UserControls) {
    this.id = files.id
    this.#services = services

    this.#feed = new Feed(
      () => this.#status(),
      (update) => services.emit('conversation:updated', { ...update, conversationId: this.id }),
    )
    this.transcript = new Transcript(files, (entry) => {
      this.#feed.addEntry(entry)
      if (entry.type === 'user' && this.#agent) this.#rewinder.mark(entry, this.#agent)
    })
    this.#rewinder = new Rewinder(this.transcript)
    this.controls =
      controls ?? new UserControls(services, this.transcript, (isNew) => this.#onQuestions(isNew))
    this.transcript.reportDamage()
    if (this.transcript.history.openCalls.length > 0) {
      void this.whileIdle(() => closeOpenCalls(this, (callId) => services.findChild(this, callId)))
    }
  }

  get project(): Project {
    return this.#services.project(this.transcript.files.about.folder)
  }

  /** Made at its first use, so that a conversation that is only read starts nothing. */
  get agent(): Agent {
    const { transcript, controls, project } = this
    const delegate = transcript.files.about.parent ? undefined : this.#delegate.bind(this)
    const services = this.#services
    return (this.#agent ??= this.#rewinder.resume(
      new Agent({
        services,
        project,
        transcript,
        feed: this.#feed,
        controls,
        delegate,
      }),
    ))
  }

  get #approvals(): Approval[] {
    return this.controls.conversationId === this.id ? this.controls.approvals.all : []
  }

  get #question(): ConversationStatus['question'] {
    return this.controls.conversationId === this.id ? this.controls.inquiry.question : undefined
  }

  get activity(): Activity {
    if (this.#approvals.length > 0 || this.#question) return 'waiting'
    if (this.#feed.isCompacting) return 'compacting'
    return this.#job.isTurn ? 'working' : 'idle'
  }

  /** Whether disposing of it now would end something that the person is waiting for. */
  get isInUse(): boolean {
    return this.#job.isTaken || this.#processes().some(({ isRunning }) => isRunning)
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

  whileIdle<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.#checkAlive()
    return this.#job.take(false, work)
  }

  /** Resolves when the present turn, or other work, is over. */
  settled(): Promise<void> {
    return this.#job.released()
  }

  /** Resolves once the message is saved. While the agent works, it joins at the next step. */
  async send(outgoing: Outgoing): Promise<void> {
    const { files, log } = this.transcript
    const message = await messageFrom(outgoing, files, this.#services.fitImage)
    this.#checkAlive()
    if (!files.about.title) files.about = { ...files.about, title: titleFrom(message) }
    if (this.#job.isTaken) {
      log.commit({ type: 'queued', ...message })
      this.#isTurnOwed = true
      this.controls.inquiry.yieldToMessage()
      return
    }
    this.transcript.admitQueued()
    log.commit({ type: 'user', ...message })
    this.#startTurn()
    this.#feed.flush()
  }

  stop(): void {
    this.#isTurnOwed = false
    this.#job.abort()
  }

  /** Repeats what failed or was paused. After a finished reply, asks for that reply again. */
  retry(): void {
    if (this.#job.isTaken) throw new UserError('conversation:busy')
    const last = this.branch().findLast(({ type }) => type !== 'settings')
    if (last?.type === 'notice' && last.compaction) return this.compact(last.compaction.focus)
    this.transcript.reopenLastStep()
    this.#startTurn()
  }

  restoreReply(seq: number): Promise<void> {
    return this.whileIdle(async () => this.transcript.restoreReply(seq))
  }

  /** `focus` is what the person wants the summary to keep. */
  compact(focus?: string): void {
    if (!this.transcript.history.canShrink) throw new UserError('conversation:nothingToCompact')
    this.#work((agent, signal) => compact(agent, { mayFit: true, focus }, signal), { focus })
  }

  rewind(seq: number): Promise<PersonMessage> {
    const message = personMessageOf(this.transcript.personEntry(seq))
    return this.whileIdle(async () => {
      await this.#rewinder.rewindBefore(seq, this.#agent, this.project.undo)
      return message
    })
  }

  async configure({
    endsCommands,
    ...settings
  }: {
    mode?: Mode
    model?: ModelChoice
    endsCommands?: boolean
  }): Promise<void> {
    if (settings.mode === 'plan' && this.controls.mode !== 'plan')
      await this.#endCommands(endsCommands)
    await this.controls.configure(settings)
    // The person's next choice builds on what the window shows.
    this.#feed.flush()
  }

  /** Leaves plan mode and has the agent carry out the plan, as the person edited it. */
  async acceptPlan(plan: string, mode: Mode): Promise<void> {
    await this.configure({ mode })
    const order = this.#services.translate(phrase('conversation:carryOutPlan'))
    await this.send({ text: `${order}\n\n${plan}` })
  }

  undo(ids: string[], choice: UndoChoice & { isWhole: boolean }): Promise<UndoOutcome> {
    return this.whileIdle(() => takeBack(this.transcript, this.project.undo, ids, choice))
  }

  approval(id: string): Approval | undefined {
    return this.controls.approvals.get(id)
  }

  async processLog(id: string): Promise<string> {
    return (await this.#agent?.shell.processLog(id)) ?? ''
  }

  async stopProcess(id: string): Promise<void> {
    await this.#agent?.shell.stopProcess(id)
  }

  /** Ends its shell and processes, and closes its log. The next turn starts them anew. */
  async release(): Promise<void> {
    const agent = this.#agent
    this.#agent = undefined
    await agent?.dispose()
    this.transcript.log.close()
  }

  async dispose(): Promise<void> {
    this.#isDisposed = true
    this.stop()
    await this.settled()
    await this.release()
    this.#feed.flush()
  }

  /** The commands that run now in a turn, and in the background, a sub-agent's included. */
  #commands(): { inTurn: string[]; background: string[] } {
    const inTurn = [...this.#feed.running.values()].flatMap(({ callId, childId }) => {
      const child = childId && this.#services.findChild(this, callId)
      if (child) return Object.values(child.#commands()).flat()
      return this.branch()
        .flatMap((entry) =>
          entry.type === 'decision' && entry.callId === callId ? entry.effects : [],
        )
        .flatMap((effect) => (effect.kind === 'command' ? effect.command : []))
    })
    const running = this.#processes().filter(({ isRunning }) => isRunning)
    return { inTurn, background: running.map(({ command }) => command) }
  }

  /** Plan mode promises that nothing is written, so what could still write has to end first. */
  async #endCommands(isWanted = false): Promise<void> {
    const { inTurn, background } = this.#commands()
    const commands = [...inTurn, ...background].join('\n')
    if (!commands) return
    if (!isWanted) throw new UserError('project:processesRun', { commands })
    if (inTurn.length > 0) {
      this.stop()
      await this.settled()
    }
    await Promise.all(this.#processes().map(({ id }) => this.stopProcess(id)))
    // The turn may have started another meanwhile.
    await this.#endCommands(true)
  }

  /** What is started after `dispose` would never be ended. */
  #checkAlive(): void {
    if (this.#isDisposed) throw new UserError('conversation:missing')
  }

  #startTurn(): void {
    this.#work((agent, signal) => {
      // Since the last turn, the person's own programs have run.
      this.project.folder.index.doubt()
      return runTurn(agent, signal)
    })
  }

  #work(
    job: (agent: Agent, signal: AbortSignal) => Promise<void>,
    compaction?: { focus?: string },
  ): void {
    this.#checkAlive()
    void this.#job.take(true, async (signal) => {
      try {
        const work = () => job(this.agent, signal)
        await (this.agent.isSubAgent ? work() : this.controls.during(work))
      } catch (error) {
        if (!signal.aborted)
          this.record({
            type: 'notice',
            level: 'error',
            words: phraseOf(error),
            canRetry: true,
            compaction,
          })
      }
      if (this.#agent) this.#rewinder.saveShell(this.#agent)
      this.#feed.showRetry(null)
      if (!signal.aborted) this.#services.onActivity(this, 'finished')
    })
  }

  async #delegate(job: Job, { callId, signal }: RunContext): Promise<ToolOutput> {
    const child = this.#services.startChild(this, callId, job.title)
    child.agent.context.role = job.role
    this.#feed.showRunning(callId, child.id)
    return runSubAgent(child, job.prompt, signal).finally(() => this.#services.unload(child))
  }

  #onQuestions(isNew: boolean): void {
    this.#announce()
    if (!isNew) return
    this.#feed.flush()
    this.#services.onActivity(this, 'approval')
  }

  #onJobChange(): void {
    const isOwed = this.#isTurnOwed && this.transcript.state.queued.length > 0
    if (isOwed && !this.#job.isTaken) {
      this.#isTurnOwed = false
      this.#startTurn()
    } else this.#announce()
  }

  #announce(): void {
    this.#feed.activityChanged()
    this.#services.onActivity(this)
  }

  #processes(): ConversationStatus['processes'] {
    return this.#agent?.shell.processes() ?? []
  }

  #status(): ConversationStatus {
    const { state, history } = this.transcript
    const model = this.controls.usableModel
    return {
      activity: this.activity,
      mode: this.controls.mode,
      model: this.controls.modelChoice,
      usage: state.usage,
      context: { tokens: history.tokens, window: model?.contextWindow ?? null },
      takesImages: model?.takesImages ?? true,
      retry: this.#feed.retry,
      queued: state.queued,
      approvals: this.#approvals,
      question: this.#question,
      running: [...this.#feed.running.values()],
      processes: this.#processes(),
    }
  }
}
