import { writeLog } from '../../src/main/log/log-file.ts'
import { ConversationStore } from '../../src/main/session/store.ts'
import type { ConversationEvent } from '../../src/shared/log.ts'
import { sourceOf } from './folders.ts'
import { times } from './measure.ts'

const origin = {
  providerId: 'environment-anthropic',
  dialect: 'messages',
  model: 'claude-sonnet-5-6',
} as const

/** Four messages: a request, a call, its result and a reply with a list and code. */
function exchange(n: number): ConversationEvent[] {
  const path = `src/file${n}.ts`
  const call = {
    type: 'call',
    id: `call_${n}`,
    name: 'read_file',
    arguments: JSON.stringify({ path }),
  } as const
  const text = `Part ${n} is **done**:\n\n- one point\n- another, in \`${path}\`\n\n\`\`\`ts\n${sourceOf(n, 5)}\`\`\``
  return [
    { type: 'user', id: `${n}`, text: `Look at part ${n}. 请看第 ${n} 部分。` },
    { type: 'assistant', origin, blocks: [call] },
    {
      type: 'decision',
      callId: call.id,
      effects: [{ kind: 'read', path }],
      isAllowed: true,
      by: 'default',
    },
    { type: 'result', callId: call.id, outcome: 'done', text: sourceOf(n, 30) },
    { type: 'assistant', origin, blocks: [{ type: 'text', text }] },
  ]
}

/** Writes a conversation of this many messages into a data folder, and returns its id. */
export function saveConversation(
  dataDir: string,
  folder: string,
  title: string,
  messages: number,
): string {
  const files = new ConversationStore(dataDir).create({ folder, title })
  const context: ConversationEvent = { type: 'context', system: 'A saved conversation.', tools: [] }
  const events = [context, ...times(messages / 4, exchange).flat()]
  writeLog(
    files.logPath,
    events.map((event, index) => ({
      v: 1,
      seq: index + 1,
      parent: index || null,
      at: Date.now(),
      ...event,
    })),
  )
  return files.id
}
