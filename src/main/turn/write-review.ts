import type { Answer, ProposedWrite, WriteChoice } from '../../shared/approvals.ts'
import type { ToolCall } from '../../shared/models.ts'
import { isWithin } from '../files/paths.ts'
import { applyHunks, diffTexts } from '../files/text/diff.ts'
import type { PendingWrite } from '../files/write/pending-write.ts'
import { judge } from '../policy/policy.ts'
import { joinOffers } from '../policy/verdict.ts'
import type { Agent } from './agent.ts'
import { prepareCall } from './prepare.ts'
import type { Choice } from './questions.ts'
import type { Prompt } from './user-controls.ts'

const MAX_EDITABLE_LENGTH = 1_000_000
const MAX_CHANGESET = 50

type Terms = Omit<Prompt, 'question'>

interface Candidate {
  callId: string
  write: PendingWrite
  terms: Terms
}

async function proposalOf({ callId, write }: Candidate): Promise<ProposedWrite> {
  const { path, before, after } = write
  const diff = await diffTexts(path.display, before ?? '', after)
  const content = after.length <= MAX_EDITABLE_LENGTH ? after : undefined
  const { name } = write.result.encoding
  const encoding = name === 'utf-8' ? undefined : name
  return { callId, diff, isNew: before === null, encoding, content }
}

function choiceOn(write: PendingWrite, { callId, diff }: ProposedWrite, answer: Answer): Choice {
  const { reason } = answer
  if (answer.action !== 'approve') return { isAllowed: false, reason }
  const { content, hunks, isLeftOut } = answer.writes?.find((each) => each.callId === callId) ?? {}
  if (isLeftOut || (content === undefined && hunks?.length === 0))
    return { isAllowed: false, reason }
  const text = content ?? (hunks ? applyHunks(write.before ?? '', diff, hunks) : write.after)
  return { isAllowed: true, replacement: text === write.after ? undefined : text }
}

const isSameWrite = (a: PendingWrite, b: PendingWrite): boolean =>
  a.path.real === b.path.real && a.before === b.before && a.after === b.after

/** The person's review of the writes of one reply. Consecutive ones come as one changeset. */
export class WriteReview {
  readonly #agent: Agent
  readonly #calls: readonly ToolCall[]
  readonly #reviewed = new Map<ToolCall['id'], { write: PendingWrite; choice: Choice }>()
  /** What the person had chosen in a changeset when they asked for one write at a time. */
  readonly #begun = new Map<ToolCall['id'], { write: PendingWrite; choice: WriteChoice }>()
  #isOneByOne = false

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

  /** Whether the person has changed this write. No rule or mode may then run the model's version. */
  isRevised(callId: string): boolean {
    const choice = this.#reviewed.get(callId)?.choice
    return (
      this.#begun.has(callId) || (choice?.isAllowed === true && choice.replacement !== undefined)
    )
  }

  async ask(
    callId: string,
    write: PendingWrite,
    terms: Terms,
    signal: AbortSignal,
  ): Promise<Choice> {
    const first = { callId, write, terms }
    // A write with a caution is asked about alone, so that it cannot pass among ordinary ones.
    const isAlone = this.#isOneByOne || terms.cautions.length > 0
    const answer = await this.#review(
      [first, ...(isAlone ? [] : await this.#writesAfter(first))],
      signal,
    )
    if (answer.action === 'one-by-one') return this.ask(callId, write, terms, signal)
    return this.earlierChoice(callId, write) ?? { isAllowed: false }
  }

  async #review(candidates: Candidate[], signal: AbortSignal): Promise<Answer> {
    const shown = await Promise.all(
      candidates.map(async (candidate) => ({
        ...candidate,
        proposal: await proposalOf(candidate),
      })),
    )
    const { project, shell } = this.#agent
    // Nothing in the temporary folder is a loss to warn of.
    const paths = candidates
      .map(({ write }) => write.path.real)
      .filter((path) => !isWithin(shell.view.temporary, path))
    const beyondUndo = await project.undo.beyondUndo(paths, true)
    const writes = shown.map(({ proposal }) => proposal)
    const begun = candidates.flatMap(({ callId, write }) => {
      const earlier = this.#begun.get(callId)
      return earlier && isSameWrite(earlier.write, write) ? earlier.choice : []
    })
    const prompt: Prompt = {
      question: { kind: 'write', writes, beyondUndo },
      cautions: candidates.flatMap(({ terms }) => terms.cautions),
      ...joinOffers(candidates.map(({ terms }) => terms)),
      offersAuto: candidates[0]?.terms.offersAuto,
      revision: { writes: begun },
      partialText(callId, hunks) {
        const one = shown.find((each) => each.callId === callId)
        return one && applyHunks(one.write.before ?? '', one.proposal.diff, hunks)
      },
    }
    const answer = await this.#agent.ask(prompt, signal)
    if (answer.action === 'one-by-one') this.#isOneByOne = true
    for (const { callId, write, proposal } of shown) {
      if (answer.action === 'one-by-one') {
        const choice = answer.writes?.find((each) => each.callId === callId)
        if (choice) this.#begun.set(callId, { write, choice })
      } else this.#reviewed.set(callId, { write, choice: choiceOn(write, proposal, answer) })
    }
    return answer
  }

  /** The ordinary writes right after this one that would ask too, each built on those before it. */
  async #writesAfter(first: Candidate): Promise<Candidate[]> {
    const start = this.#calls.findIndex(({ id }) => id === first.callId) + 1
    const staged = new Map([[first.write.path.real, first.write]])
    const candidates: Candidate[] = []

    for (const call of this.#calls.slice(start, start + MAX_CHANGESET)) {
      if (this.#reviewed.has(call.id)) break
      // A call that cannot be prepared reports that when its turn comes.
      const prepared = await prepareCall(this.#agent, call, staged).catch(() => undefined)
      if (!prepared?.write) break
      const verdict = await judge(prepared.effects, this.#agent.policy())
      if (verdict.action !== 'ask' || verdict.cautions.length > 0) break
      staged.set(prepared.write.path.real, prepared.write)
      candidates.push({ callId: call.id, write: prepared.write, terms: verdict })
    }
    return candidates
  }
}
