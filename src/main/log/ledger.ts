import { meantCall } from '../../shared/call-by-name.ts'
import type { LedgerRow } from '../../shared/conversation.ts'
import type { Entry, EntryOf } from '../../shared/log.ts'
import { callsIn } from './history.ts'
import type { ConversationFiles } from './conversation-files.ts'
import { peekLog } from './log-file.ts'

type Origin = Pick<LedgerRow, 'conversationId' | 'conversationTitle'>

const SECRET_FATES = { mask: 'Secret masked', reveal: 'Secret sent', withhold: 'Secret withheld' }

function secretRow({ at, source, labels, answer }: EntryOf<'secret'>, origin: Origin): LedgerRow {
  const isAllowed = answer !== 'withhold'
  const reason = `${SECRET_FATES[answer]}: ${labels.join(', ')}`
  const decision = { isAllowed, by: 'user' as const, reason }
  const outcome = isAllowed ? 'done' : 'denied'
  return { ...origin, at, tool: source, effects: [], decision, outcome }
}

/** A row for each call, for each host that a call reached for, and for each answer about secrets. */
function rowsOf(entries: readonly Entry[], origin: Origin): LedgerRow[] {
  const rows: LedgerRow[] = []
  const calls = new Map<string, LedgerRow>()
  for (const entry of entries) {
    const { at } = entry
    const row = 'callId' in entry ? calls.get(entry.callId) : undefined
    if (entry.type === 'assistant') {
      for (const { id, name } of callsIn(entry.blocks).map(meantCall)) {
        const opened = { ...origin, at, tool: name, effects: [], decision: null, outcome: null }
        calls.set(id, opened)
        rows.push(opened)
      }
    } else if (entry.type === 'decision' && row) {
      const { effects, isAllowed, by, rules, reason } = entry
      const decided = { at, effects, decision: { isAllowed, by, rules, reason } }
      if (row.decision) rows.push({ ...row, ...decided, outcome: isAllowed ? 'done' : 'denied' })
      else Object.assign(row, decided)
    } else if (entry.type === 'decision' && entry.callId.includes(':')) {
      // The model did not call it: a hook, an import or a command's shell line, named by its id.
      const { callId, effects, isAllowed, by, rules, reason } = entry
      const decision = { isAllowed, by, rules, reason }
      const outcome = isAllowed ? 'done' : 'denied'
      rows.push({ ...origin, at, tool: callId.split(':')[0]!, effects, decision, outcome })
    } else if (entry.type === 'result' && row) row.outcome = entry.outcome
    else if (entry.type === 'secret') rows.push(secretRow(entry, origin))
  }
  return rows
}

/** The same for an entry and for its copy in a fork. */
function identityOf(entry: Entry): string {
  const call = entry.type === 'assistant' ? callsIn(entry.blocks)[0] : undefined
  return `${entry.seq} ${entry.at} ${'callId' in entry ? entry.callId : call?.id}`
}

/** Every call of these conversations, those of rewound branches too, once and newest first. */
export async function ledgerOf(conversations: ConversationFiles[]): Promise<LedgerRow[]> {
  const rows: LedgerRow[][] = []
  const listed = new Set<string>()
  const oldestFirst = conversations.toSorted((a, b) => a.about.createdAt - b.about.createdAt)
  for (const { id, about, logPath } of oldestFirst) {
    const conversationId = about.parent?.conversationId ?? id
    const entries = (await peekLog(logPath)).filter((entry) => !listed.has(identityOf(entry)))
    for (const entry of entries) listed.add(identityOf(entry))
    rows.push(rowsOf(entries, { conversationId, conversationTitle: about.title }))
  }
  return rows
    .flat()
    .reverse()
    .sort((a, b) => b.at - a.at)
}
