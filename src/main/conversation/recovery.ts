import type { ChangeSummary } from '../../shared/changes.ts'
import { phraseOf } from '../../shared/phrase.ts'
import { NEVER_STARTED, OUTCOME_UNKNOWN } from '../agent/notes.ts'
import type { ToolOutput } from '../tools/tool.ts'
import type { Transcript } from './transcript.ts'

interface Sources {
  changesOf(callId: string): Promise<ChangeSummary | null>
  subAgentOf(callId: string): Promise<ToolOutput | undefined>
}

/** Answers the calls that the app's death left open, keeping what they changed undoable. None runs again. */
export async function closeOpenCalls(
  { log, history }: Transcript,
  sources: Sources,
): Promise<void> {
  function warn(error: unknown): undefined {
    log.append({ type: 'notice', level: 'warning', words: phraseOf(error) })
  }
  const sinceReply = log.branch.slice(log.branch.findLastIndex(({ type }) => type === 'assistant'))
  for (const { id: callId } of history.openCalls) {
    const hasStarted = sinceReply.some(
      (entry) => entry.type === 'decision' && entry.callId === callId && entry.isAllowed,
    )
    const child = hasStarted ? await sources.subAgentOf(callId).catch(warn) : undefined
    const own = hasStarted ? await sources.changesOf(callId).catch(warn) : null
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
