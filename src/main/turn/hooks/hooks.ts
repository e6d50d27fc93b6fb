import type { ChangeSummary } from '../../../shared/changes.ts'
import type { EventOf } from '../../../shared/log.ts'
import type { ToolCall } from '../../../shared/models.ts'
import { messageOf, type Phrase, phrase } from '../../../shared/phrase.ts'
import type { Hook } from '../../../shared/setup.ts'
import { approve, fingerprintOf, isApproved } from '../../extensions/settings/hook-approval.ts'
import { matchesTool } from '../../extensions/settings/hooks.ts'
import { theirNames } from '../../extensions/tool-names.ts'
import { Queue } from '../../files/queue.ts'
import { note } from '../../log/notes.ts'
import type { PreparedCall } from '../../tools/tool.ts'
import type { Agent } from '../agent.ts'
import { scan } from '../scan.ts'
import { answerIn, describeCall, type HookAnswer } from './protocol.ts'
import { describeRewrite } from './rewritten.ts'
import { runHook } from './run-hook.ts'

/** How often in one turn a hook can send the agent back to work. */
const MAX_CONTINUATIONS = 8

type Output = Omit<EventOf<'result'>, 'type' | 'callId'>
type Answer = HookAnswer & { changes?: ChangeSummary | null }

/** Why a call must not run, or why the person should be asked about it. */
export interface Objections {
  objection?: string
  caution?: Phrase
}

const isWrite = (call?: ToolCall): boolean => ['edit_file', 'write_file'].includes(call?.name ?? '')

/** One conversation's hooks. They can object or add a message, and have no say in what is allowed. */
export class Hooks {
  readonly #agent: Agent
  /** Calls that run side by side share one shell for their hooks. */
  readonly #queue = new Queue()
  #hooks: Hook[] = []
  /** What hooks said before each call, for its result. */
  readonly #messages = new Map<string, string[]>()
  /** The calls that ran and have not had their hooks yet. */
  #ran: { call: ToolCall; prepared: PreparedCall }[] = []
  /** Each one's failure is told once in a turn. */
  readonly #failed = new Set<Hook>()
  #continuations = 0

  constructor(agent: Agent) {
    this.#agent = agent
  }

  /** Keeps the approved hooks for this turn. */
  async beginTurn(found: Hook[], signal: AbortSignal): Promise<void> {
    const approved = await this.#approvedOf(found, signal)
    // The same hook in two files runs once.
    this.#hooks = [...new Map(approved.map((hook) => [fingerprintOf(hook), hook])).values()]
    this.#ran = []
    this.#failed.clear()
    this.#continuations = 0
  }

  /** Asks first about those that are new or changed. */
  async #approvedOf(found: Hook[], signal: AbortSignal): Promise<Hook[]> {
    const { project, shell, isSubAgent } = this.#agent
    const { declinedHooks } = project.extensions.settings
    const hooks = found.filter(
      (hook) => !isApproved(hook, project.settings) && !declinedHooks.has(fingerprintOf(hook)),
    )
    if (hooks.length > 0 && !isSubAgent) {
      const shown = hooks.map(fingerprintOf)
      const confinement = await shell.confinement('ask', false)
      const question = { kind: 'hooks', hooks, confinement } as const
      const { action } = await this.#agent.ask({ question, cautions: [], suggestions: [] }, signal)
      if (action === 'approve') approve(shown, project.settings)
      else for (const fingerprint of shown) declinedHooks.add(fingerprint)
    }
    return found.filter((hook) => isApproved(hook, project.settings))
  }

  /** What the hooks have against a call that is prepared and not yet decided. */
  async before(call: ToolCall, prepared: PreparedCall, signal: AbortSignal): Promise<Objections> {
    const hooks = this.#matching('PreToolUse', call)
    if (hooks.length === 0) return {}
    const event = describeCall(call, prepared, this.#agent.project.folder.root)
    const answers = await this.#runAll(hooks, event, signal)
    this.#logChanges(answers)
    this.#messages.set(
      call.id,
      answers.flatMap(({ forModel }) => forModel ?? []),
    )
    const objection = answers.find((answer) => answer.objection)?.objection
    const reason = answers.find((answer) => answer.question)?.question
    return { objection, caution: reason ? phrase('setup:hookAsks', { reason }) : undefined }
  }

  noteRun(call: ToolCall, prepared: PreparedCall): void {
    if (this.#matching('PostToolUse', call).length === 0) return
    this.#ran = [...this.#ran.filter((ran) => ran.call !== call), { call, prepared }]
  }

  /**
   * Adds to a result what hooks said and changed. Those of consecutive writes wait for the last,
   * since a formatter would pull the file from under the edits that were reviewed with the first.
   */
  async after(call: ToolCall, output: Output, next: ToolCall | undefined, signal: AbortSignal) {
    if (this.#hooks.length === 0) return output
    if (output.outcome !== 'done') this.#ran = this.#ran.filter((ran) => ran.call !== call)
    const waits = isWrite(call) && isWrite(next)
    const due = waits ? [] : this.#ran.filter((ran) => ran.call === call || isWrite(ran.call))
    this.#ran = this.#ran.filter((ran) => !due.includes(ran))

    const answers: Answer[] = []
    for (const ran of due) {
      const event = describeCall(ran.call, ran.prepared, this.#agent.project.folder.root)
      const tool_response = ran.prepared.write
        ? { filePath: ran.prepared.write.path.real, success: true }
        : { stdout: output.text, success: true }
      const hooks = this.#matching('PostToolUse', ran.call)
      answers.push(...(await this.#runAll(hooks, { ...event, tool_response }, signal)))
    }
    const said: string[] = [
      ...(this.#messages.get(call.id) ?? []),
      ...answers.flatMap(({ objection, forModel }) => [objection ?? [], forModel ?? []].flat()),
    ].map((message) => `A hook says: ${message}`)
    this.#messages.delete(call.id)
    const writes = due.flatMap(({ prepared }) => prepared.write ?? [])
    for (const write of new Map(writes.map((each) => [each.path.real, each])).values())
      said.push((await describeRewrite(write, this.#agent.seenFiles).catch(() => '')) ?? '')

    const changes = [...(output.changes ?? []), ...answers.flatMap((one) => one.changes ?? [])]
    const text = [output.text, ...said.filter(Boolean)].join('\n\n')
    return { ...output, text, ...(changes.length > 0 && { changes }) }
  }

  /** Runs when the model has finished. True if a hook sends it back to work. */
  async objectToEnd(signal: AbortSignal): Promise<boolean> {
    const { isSubAgent, transcript } = this.#agent
    const hooks = this.#hooks.filter(
      ({ event }) => event === (isSubAgent ? 'SubagentStop' : 'Stop'),
    )
    const answers = await this.#runAll(hooks, { stop_hook_active: this.#continuations > 0 }, signal)
    this.#logChanges(answers)
    const objections = answers.flatMap(({ objection }) => objection ?? []).join('\n\n')
    if (!objections || signal.aborted) return false
    if (++this.#continuations > MAX_CONTINUATIONS) {
      this.#tell(phrase('setup:hookInsists', { limit: MAX_CONTINUATIONS }), 'warning')
      return false
    }
    const reason = await scan(this.#agent, objections, 'hook', signal)
    this.#tell(phrase('setup:hookContinues', { reason }), 'info')
    const text = note(`A hook says that the work is not done:\n\n${reason}`)
    transcript.log.append({ type: 'note', about: 'process', text })
    return true
  }

  #matching(event: Hook['event'], { name }: ToolCall): Hook[] {
    return this.#hooks.filter(
      (hook) => hook.event === event && matchesTool(hook, [name, ...theirNames(name)]),
    )
  }

  async #runAll(hooks: Hook[], event: object, signal: AbortSignal): Promise<Answer[]> {
    const answers: Answer[] = []
    for (const hook of hooks) {
      const answer = await this.#queue
        .run(async (): Promise<Answer> => {
          signal.throwIfAborted()
          // Its script may have changed since the turn began.
          if ((await this.#approvedOf([hook], signal)).length === 0) return {}
          const output = await runHook(this.#agent, hook, event, signal)
          return { ...answerIn(output, hook.event), changes: output.changes }
        })
        .catch((error): Answer => ({ failure: messageOf(error) }))
      const { failure: detail, forPerson: message } = answer
      if (detail && !signal.aborted && !this.#failed.has(hook)) {
        this.#failed.add(hook)
        this.#tell(phrase('setup:hookFailed', { command: hook.command, detail }), 'warning')
      }
      if (message) this.#tell(phrase('setup:hookSays', { message }), 'info')
      answers.push(answer)
    }
    return answers
  }

  #logChanges(answers: Answer[]): void {
    for (const { changes } of answers)
      if (changes) this.#agent.transcript.log.append({ type: 'swept', changes })
  }

  #tell(words: Phrase, level: 'info' | 'warning'): void {
    this.#agent.transcript.log.append({ type: 'notice', level, words })
  }
}
