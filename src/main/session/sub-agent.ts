import { checkKey } from '../../shared/checks.ts'
import type { ChangeSummary } from '../../shared/changes.ts'
import { hostsAllowedIn } from '../../shared/hosts-allowed.ts'
import type { Entry, ResultDetails } from '../../shared/log.ts'
import { textIn } from '../../shared/replies.ts'
import { callsIn } from '../log/history.ts'
import { inEnglish } from '../tools/english.ts'
import type { ToolOutput } from '../tools/tool.ts'
import type { Transcript } from '../log/transcript.ts'

/** A background process's record is logged anew as it grows, so the last of each counts. */
function changesIn(entries: readonly Entry[]): ChangeSummary[] {
  const all = entries.flatMap((entry) =>
    entry.type === 'result' || entry.type === 'swept' ? (entry.changes ?? []) : [],
  )
  return [...new Map(all.map((changes) => [changes.id, changes])).values()]
}

/** What the parent's receipt needs to know of a sub-agent's commands. */
function evidenceIn(entries: readonly Entry[]): Pick<ResultDetails, 'checks' | 'hosts'> {
  const lastChange = entries.findLastIndex((entry) =>
    changesIn([entry]).some(({ total }) => total > 0),
  )
  const checks = entries.flatMap((entry, at) =>
    ((entry.type === 'result' && entry.details?.checks) || []).map((check) => ({
      ...check,
      mayPrecedeChanges: at < lastChange || (at === lastChange && check.mayPrecedeChanges),
    })),
  )
  const latest = [...new Map(checks.map((check) => [checkKey(check), check])).values()]
  const hosts = [...new Set(entries.flatMap(hostsAllowedIn))]
  return { ...(latest.length > 0 && { checks: latest }), ...(hosts.length > 0 && { hosts }) }
}

interface Child {
  transcript: Transcript
  send(message: { text: string }): Promise<void>
  settled(): Promise<void>
  stop(): void
  dispose(): Promise<void>
}

/** Gives a new conversation its job and waits for it. Nothing that it started outlives the call. */
export async function runSubAgent(
  child: Child,
  prompt: string,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const stop = (): void => child.stop()
  signal.addEventListener('abort', stop)
  try {
    await child.send({ text: prompt })
    if (!signal.aborted) await child.settled()
  } finally {
    signal.removeEventListener('abort', stop)
    await child.dispose()
  }
  return reportOf(child.transcript)
}

/** What a sub-agent's conversation gives back to the call that started it. */
export function reportOf({ files, log, state }: Transcript): ToolOutput {
  const last = log.branch.findLast(
    (entry) => entry.type === 'assistant' || (entry.type === 'notice' && entry.canRetry),
  )
  const failure =
    last?.type === 'notice'
      ? `The sub-agent failed: ${inEnglish(last.words)}`
      : 'The sub-agent was stopped.'
  const isFinished =
    last?.type === 'assistant' && !last.isPartial && callsIn(last.blocks).length === 0
  return {
    text: isFinished ? textIn(last.blocks) : failure,
    isError: !isFinished,
    changes: changesIn(log.branch),
    usage: state.usage,
    details: { childId: files.id, ...evidenceIn(log.branch) },
  }
}
