import { changeIdsIn } from '../../shared/change-ids.ts'
import type { Entry } from '../../shared/log.ts'
import { orUndefined } from '../files/stat.ts'
import type { Transcript } from '../log/transcript.ts'
import { rewindNote } from '../log/undo-notes.ts'
import type { Agent } from '../turn/agent.ts'
import type { ProjectUndo } from '../undo/project-undo.ts'
import { SavedShells } from './saved-shells.ts'

/** What an agent had when a message came. It ends with the agent, unlike the shell's state. */
interface Moment {
  seenFiles: ReadonlyMap<string, string>
  processIds: string[]
}

/** Takes a conversation back to a message: its log, its shell, and what the model has read. */
export class Rewinder {
  readonly #transcript: Transcript
  readonly #shells: SavedShells
  readonly #moments = new WeakMap<Agent, Map<number, Moment>>()

  constructor(transcript: Transcript) {
    this.#transcript = transcript
    this.#shells = new SavedShells(transcript.files)
  }

  /** Gives an agent the shell that the conversation had at its last entry. */
  resume(agent: Agent): Agent {
    agent.shell.state.restore(this.#shells.at(this.#transcript.log.branch))
    return agent
  }

  /** Called as the person's message joins the log. */
  mark({ seq }: Entry, agent: Agent): void {
    const moments = this.#moments.get(agent) ?? new Map<number, Moment>()
    const processIds = agent.shell.processes().map(({ id }) => id)
    this.#moments.set(agent, moments.set(seq, { seenFiles: agent.seenFiles.save(), processIds }))
    this.saveShell(agent, this.#transcript.log.branch.slice(0, -1))
  }

  /** On a full disk the turn goes on without it, as it does without undo. */
  saveShell(agent: Agent, branch = this.#transcript.log.branch): void {
    if (!agent.isSubAgent) orUndefined(() => this.#shells.save(branch, agent.shell.state.save()))
  }

  async rewindBefore(seq: number, agent: Agent | undefined, undo: ProjectUndo): Promise<void> {
    const moment = agent && this.#moments.get(agent)?.get(seq)
    const started = agent?.shell.processes().filter(({ id }) => !moment?.processIds.includes(id))
    for (const { id } of started ?? []) await agent?.shell.stopProcess(id)
    this.#transcript.rewindBefore(seq, await this.#noteOnKept(seq, undo))
    if (agent) this.resume(agent).seenFiles.restore(moment?.seenFiles)
  }

  /** What abandoned branches changed counts too, since their files may have been kept. */
  async #noteOnKept(seq: number, undo: ProjectUndo): Promise<string | undefined> {
    const since = this.#transcript.log.entries.filter((entry) => entry.seq > seq)
    const ids = [...new Set(changeIdsIn(since))]
    if (ids.length === 0) return undefined
    const hasUndoneLockFiles = since.some((one) => one.type === 'undo' && one.changes.lockFiles)
    try {
      const [files, git] = await Promise.all([undo.changedFiles(ids), undo.git.plan(ids)])
      return rewindNote({ ...files, git, hasUndoneLockFiles })
    } catch {
      return rewindNote({ files: [], git: [], isComplete: false })
    }
  }
}
