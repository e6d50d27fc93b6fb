import type { Answer, ProposedWrite } from '../../shared/approvals.ts'
import type { ToolCall } from '../../shared/models.ts'
import type { Phrase } from '../../shared/phrase.ts'
import { applyHunks, diffTexts } from '../files/text/diff.ts'
import type { PendingWrite } from '../files/write/pending-write.ts'
import { judge } from '../policy/policy.ts'
import type { RuleOffer } from '../policy/verdict.ts'
import type { Agent } from './agent.ts'
import { prepareCall } from './prepare.ts'
import type { Choice } from './questions.ts'
import type { Prompt } from './user-controls.ts'

const MAX_EDITABLE_LENGTH = 1_000_000
const MAX_CHANGESET = 50

interface Candidate {
  callId: string
  write: PendingWrite
  cautions: Phrase[]
}

async function proposalOf({ callId, write }: Candidate): Promise<ProposedWrite> {
  const { path, before, after } = write
  const diff = await diffTexts(path.display, before ?? '', after)
  const content = after.length <= MAX_EDITABLE_LENGTH ? after : undefined
  return { callId, diff, isNew: before === null, content }
}

function choiceOn(write: PendingWrite, { callId, diff }: ProposedWrite, answer: Answer): Choice {
  if (answer.action !== 'approve') {
    return { isAllowed: false, reason: answer.action === 'deny' ? answer.reason : undefined }
  }
  const { content, hunks } = answer.writes?.find((each) => each.callId === callId) ?? {}
  if (hunks?.length === 0) return { isAllowed: false }
  const text = content ?? (hunks ? applyHunks(write.before ?? '', diff, hunks) : write.after)
  return { isAllowed: true, replacement: text === write.after ? undefined : text }
}

const isSameWrite = (a: PendingWrite, b: PendingWrite): boolean =>
  a.path.real === b.path.real && a.before === b.before && a.after === b.after

/** The person's review of the writes of one reply, one at a time or as a changeset. */
export class WriteReview {
  readonly #agent: Agent
  readonly #calls: readonly ToolCall[]
  readonly #reviewed = new Map<ToolCall['id'], { write: PendingWrite; choice: Choice }>()

  constructor(agent: Agent, calls: readonly ToolCall[]) {
    this.#agent = agent
    this.#calls = calls
  }

  /** An approval given in a changeset holds only for the very write that was shown. */
  earlierChoice(callId: string, write: PendingWrite): Choice | undefined {
    const earlier = this.#reviewed.get(callId)
    if (!earlier) return undefined
    return !earlier.choice.isAllowed || isSameWrite(earlier.write, write)
      ? earlier.choice
      : undefined
  }

  async ask(
    callId: string,
    write: PendingWrite,
    { cautions, suggestions, narrower }: Omit<Prompt, 'question'>,
    signal: AbortSignal,
  ): Promise<Choice> {
    const first = { callId, write, cautions }
    const following = await this.#writesAfter(first)
    const isAnswered = await this.#review(
      [first],
      following.length,
      { suggestions, narrower },
      signal,
    )
    if (!isAnswered) await this.#review([first, ...following], 0, { suggestions: [] }, signal)
    return this.earlierChoice(callId, write) ?? { isAllowed: false }
  }

  async #review(
    candidates: Candidate[],
    following: number,
    offer: RuleOffer,
    signal: AbortSignal,
  ): Promise<boolean> {
    const shown = await Promise.all(
      candidates.map(async (candidate) => ({
        ...candidate,
        proposal: await proposalOf(candidate),
      })),
    )
    const paths = candidates.map(({ write }) => write.path.real)
    const beyondUndo = await this.#agent.project.undo.beyondUndo(paths, true)
    const writes = shown.map(({ proposal }) => proposal)
    const cautions = candidates.flatMap((candidate) => candidate.cautions)
    const question = { kind: 'write' as const, writes, following, beyondUndo }
    const answer = await this.#agent.ask({ question, cautions, ...offer }, signal)
    if (answer.action === 'review-together') return false

    for (const { callId, write, proposal } of shown) {
      this.#reviewed.set(callId, { write, choice: choiceOn(write, proposal, answer) })
    }
    return true
  }

  /** The writes right after this one that would ask too, each built on those before it. */
  async #writesAfter(first: Candidate): Promise<Candidate[]> {
    const start = this.#calls.findIndex(({ id }) => id === first.callId) + 1
    const staged = new Map([[first.write.path.real, first.write]])
    const candidates: Candidate[] = []

    for (const call of this.#calls.slice(start, start + MAX_CHANGESET)) {
      // A call that cannot be prepared reports that when its turn comes.
      const prepared = await prepareCall(this.#agent, call, staged).catch(() => undefined)
      if (!prepared?.write) break
      const verdict = await judge(prepared.effects, this.#agent.policy())
      if (verdict.action !== 'ask') break
      staged.set(prepared.write.path.real, prepared.write)
      candidates.push({ callId: call.id, write: prepared.write, cautions: verdict.cautions })
    }
    return candidates
  }
}
