import type { ConversationSnapshot, ConversationUpdate } from '../../shared/conversation.ts'
import { extendReply } from '../../shared/replies.ts'

/** What an update leaves alone keeps its identity, so that nothing else is drawn again. */
export function applyUpdate(
  snapshot: ConversationSnapshot,
  update: ConversationUpdate,
): ConversationSnapshot {
  if (update.revision <= snapshot.revision) return snapshot
  let { entries, reply, output } = snapshot
  const { keepThrough, status = snapshot.status } = update
  if (keepThrough !== undefined) {
    entries = keepThrough === null ? [] : entries.filter(({ seq }) => seq <= keepThrough)
  }
  if (update.entries) entries = entries.concat(update.entries)
  if (update.clearReply) reply = null
  if (update.reply) reply = extendReply(reply, update.reply)
  if (update.output) output = { ...output, ...update.output }
  for (const entry of update.entries ?? []) {
    if (entry.type !== 'result' || !Object.hasOwn(output, entry.callId)) continue
    const { [entry.callId]: _, ...stillRunning } = output
    output = stillRunning
  }
  return { ...snapshot, revision: update.revision, entries, reply, output, status }
}
