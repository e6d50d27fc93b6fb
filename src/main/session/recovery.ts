import type { ChangeSummary } from '../../shared/changes.ts'
import { phraseOf } from '../../shared/phrase.ts'
import { NEVER_STARTED, OUTCOME_UNKNOWN } from '../log/notes.ts'
import type { ToolOutput } from '../tools/tool.ts'
import type { Project } from './project.ts'
import { reportOf } from './sub-agent.ts'
import type { Transcript } from '../log/transcript.ts'

interface Interrupted {
  readonly transcript: Transcript
  readonly project: Project
  settled(): Promise<void>
}

function warn({ transcript }: Interrupted, error: unknown): undefined {
  transcript.log.append({ type: 'notice', level: 'warning', words: phraseOf(error) })
}

async function changesOf(conversation: Interrupted, callId: string): Promise<ChangeSummary | null> {
  const { folder, undo } = conversation.project
  const owner = conversation.transcript.files.captureOwner(callId)
  for (const failure of await folder.recovered) warn(conversation, failure)
  return undo.recover(owner.conversationId, owner.callId)
}

/** Answers the calls that the app's death left open, keeping what they changed undoable. None runs again. */
export async function closeOpenCalls(
  conversation: Interrupted,
  findChild: (callId: string) => Interrupted | undefined,
): Promise<void> {
  const { log, history } = conversation.transcript
  async function subAgentOf(callId: string): Promise<ToolOutput | undefined> {
    const child = findChild(callId)
    await child?.settled()
    return child && reportOf(child.transcript)
  }
  const report = (error: unknown): undefined => warn(conversation, error)
  const sinceReply = log.branch.slice(log.branch.findLastIndex(({ type }) => type === 'assistant'))
  for (const { id: callId } of history.openCalls) {
    const hasStarted = sinceReply.some(
      (entry) => entry.type === 'decision' && entry.callId === callId && entry.isAllowed,
    )
    const child = hasStarted ? await subAgentOf(callId).catch(report) : undefined
    const own = hasStarted ? await changesOf(conversation, callId).catch(report) : null
    log.append({
      type: 'result',
      callId,
      outcome: 'interrupted',
      text: hasStarted ? OUTCOME_UNKNOWN : NEVER_STARTED,
      changes: own ? [own] : child?.changes,
      usage: child?.usage,
      details: child?.details,
    })
  }
}
