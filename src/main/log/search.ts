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
  if (entry.type === 'user')
    return [entry.text, ...(entry.files ?? []).flatMap(({ name, text }) => [name, text])].join('\n')
  if (entry.type === 'result') return entry.text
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

/** The passages that hold every word; failing those, one for each word that the title lacks. */
function passagesWith(patterns: RegExp[], entries: readonly Entry[], title: string) {
  const passages = entries.map((entry) => ({ seq: entry.seq, text: searchableText(entry) }))
  const whole = passages.filter(({ text }) => patterns.every((word) => word.test(text)))
  if (whole.length > 0) return whole
  const apart = patterns
    .filter((word) => !word.test(title))
    .map((word) => passages.find(({ text }) => word.test(text)))
  return apart.every((passage) => passage !== undefined) ? [...new Set(apart)] : []
}

/** Finds the conversations that hold every word. Substrings match, so Chinese needs no segmenting. */
export async function searchConversations(
  conversations: ConversationSummary[],
  logPathOf: (id: string) => string,
  query: string,
): Promise<SearchHit[]> {
  const words = query.trim().split(/\s+/)
  const patterns = words.map(anyCase)
  const asSaved = words.map((word) => anyCase(JSON.stringify(word).slice(1, -1)))
  const anyWord = new RegExp(patterns.map(({ source }) => source).join('|'), 'iu')
  const hits: SearchHit[] = []

  for (const conversation of conversations) {
    if (hits.length >= MAX_HITS) break
    const { id, title } = conversation
    const entries = await peekLog(logPathOf(id), (text) =>
      asSaved.every((word) => word.test(text) || word.test(title)),
    )
    const found = passagesWith(patterns, branchOf(entries), title)
      .slice(0, MAX_HITS_EACH)
      .map(({ seq, text }) => ({
        conversation,
        seq,
        excerpt: excerptAt(text, text.search(anyWord)),
      }))
    if (found.length === 0 && patterns.every((word) => word.test(title)))
      hits.push({ conversation, seq: 0, excerpt: title })
    hits.push(...found)
  }
  return hits
}
