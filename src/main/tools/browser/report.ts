import { changesBetween } from './outline.ts'
import { OVERFLOW } from './page-scripts.ts'
import type { Tab } from './tab.ts'

/** In characters. A result that the model did not ask to read is kept shorter. */
const ROOM = { read: 30_000, other: 10_000 }

function pageOf(lines: string[], offset: number, room: number): string[] {
  if (lines.length === 0) return ['(The page shows nothing.)']
  if (offset > lines.length) return [`(The outline has only ${lines.length} lines.)`]
  let end = offset
  let used = lines[offset - 1]!.length
  while (end < lines.length && (used += lines[end]!.length + 1) <= room) end++
  const rest = `[Lines ${offset}-${end} of ${lines.length}. Read on with offset ${end + 1}.]`
  return [...lines.slice(offset - 1, end), ...(end < lines.length ? [rest] : [])]
}

export const takeProblems = (tab: Tab): string[] => [
  ...tab.access.takeNotes(),
  ...(tab.livePage?.events.takeProblems() ?? []),
]

/**
 * What has gone wrong since the last result, and the page: all of it from line `offset` if that is
 * given or the document is new, and otherwise what has changed.
 */
export async function report(
  tab: Tab,
  offset?: number,
  room: keyof typeof ROOM = 'other',
): Promise<string> {
  const { page, told } = tab
  const [{ lines: outline }, overflow] = await Promise.all([
    page.outline(),
    page.evaluate<string>(OVERFLOW).catch(() => ''),
  ])
  const { url, title, width } = tab.state
  const lines = [
    `Page: ${url.endsWith(title) ? 'no title' : title} (${url}, ${width} width)`,
    ...(overflow ? [overflow] : []),
    ...outline,
  ]
  const headLength = lines.length - outline.length
  const document = page.events.documents
  tab.told = { page, document, lines }
  const isKnown = offset === undefined && told?.page === page && told.document === document
  const changes = isKnown ? changesBetween(told.lines, lines) : undefined
  const problems = takeProblems(tab)
  if (changes && changes.join('\n').length <= ROOM[room]) {
    return [...problems, ...(changes.length > 0 ? changes : ['The outline is unchanged.'])].join(
      '\n',
    )
  }
  const gap = problems.length > 0 ? [''] : []
  return [
    ...lines.slice(0, headLength),
    ...problems,
    ...gap,
    ...pageOf(outline, offset ?? 1, ROOM[room]),
  ].join('\n')
}
