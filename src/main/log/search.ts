import type { ConversationSummary, SearchHit } from '../../shared/conversation.ts'
import type { Entry } from '../../shared/log.ts'
import { textIn } from '../../shared/replies.ts'
import { callsIn } from './history.ts'
import { peekLog } from './log-file.ts'
import { branchOf } from './log.ts'

const MAX_HITS = 100
const MAX_HITS_EACH = 3
const EXCERPT_BEFORE = 24
const EXCERPT_AFTER = 100

function searchableText(entry: Entry): string {
  if (entry.type === 'user' || entry.type === 'result') return entry.text
  if (entry.type === 'compaction') return entry.summary
  if (entry.type !== 'assistant') return ''
  return [textIn(entry.blocks), ...callsIn(entry.blocks).map((call) => call.arguments)].join('\n')
}

function excerptAt(text: string, index: number): string {
  const start = Math.max(0, index - EXCERPT_BEFORE)
  const excerpt = text.slice(start, index + EXCERPT_AFTER).replaceAll(/\s+/g, ' ')
  return (start > 0 ? `…${excerpt}` : excerpt).toWellFormed()
}

const anyCase = (text: string): RegExp => new RegExp(RegExp.escape(text), 'iu')

/** Finds the messages that hold every word. Substrings match, so Chinese needs no segmenting. */
export async function searchConversations(
  conversations: ConversationSummary[],
  logPathOf: (id: string) => string,
  query: string,
): Promise<SearchHit[]> {
  const words = query.trim().split(/\s+/)
  const patterns = words.map(anyCase)
  const asSaved = words.map((word) => anyCase(JSON.stringify(word).slice(1, -1)))
  const holdsAll = (text: string, all = patterns): boolean => all.every((word) => word.test(text))
  const hits: SearchHit[] = []

  for (const conversation of conversations) {
    if (hits.length >= MAX_HITS) break
    const entries = await peekLog(logPathOf(conversation.id), (text) => holdsAll(text, asSaved))
    const found = branchOf(entries)
      .values()
      .map((entry) => ({ seq: entry.seq, text: searchableText(entry) }))
      .filter(({ text }) => holdsAll(text))
      .take(MAX_HITS_EACH)
      .map(({ seq, text }) => ({
        conversation,
        seq,
        excerpt: excerptAt(text, text.search(anyCase(words[0] ?? ''))),
      }))
      .toArray()
    if (found.length === 0 && holdsAll(conversation.title))
      hits.push({ conversation, seq: 0, excerpt: conversation.title })
    hits.push(...found)
  }
  return hits
}
