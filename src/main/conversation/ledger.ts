import type { LedgerRow } from '../../shared/conversation.ts'
import type { Entry } from '../../shared/log.ts'
import { callsIn } from '../agent/history.ts'
import type { ConversationFiles } from './conversation-files.ts'
import { peekLog } from './log-file.ts'

type Origin = Pick<LedgerRow, 'conversationId' | 'conversationTitle'>

/** A row for each call, and one more for each host that a call reached for. */
function rowsOf(entries: readonly Entry[], origin: Origin): LedgerRow[] {
  const rows: LedgerRow[] = []
  const calls = new Map<string, LedgerRow>()
  for (const entry of entries) {
    const row = 'callId' in entry ? calls.get(entry.callId) : undefined
    if (entry.type === 'assistant') {
      for (const { id, name } of callsIn(entry.blocks)) {
        const opened = {
          ...origin,
          at: entry.at,
          tool: name,
          effects: [],
          decision: null,
          outcome: null,
        }
        calls.set(id, opened)
        rows.push(opened)
      }
    } else if (entry.type === 'decision' && row) {
      const { at, effects, isAllowed, by, rules, reason } = entry
      const decided = { at, effects, decision: { isAllowed, by, rules, reason } }
      if (row.decision) rows.push({ ...row, ...decided, outcome: isAllowed ? 'done' : 'denied' })
      else Object.assign(row, decided)
    } else if (entry.type === 'result' && row) row.outcome = entry.outcome
  }
  return rows
}

/** Every call of these conversations, those of rewound branches too, newest first. */
export async function ledgerOf(conversations: ConversationFiles[]): Promise<LedgerRow[]> {
  const rows: LedgerRow[][] = []
  for (const { id, about, logPath } of conversations) {
    const conversationId = about.parent?.conversationId ?? id
    rows.push(rowsOf(await peekLog(logPath), { conversationId, conversationTitle: about.title }))
  }
  return rows
    .flat()
    .reverse()
    .sort((a, b) => b.at - a.at)
}
