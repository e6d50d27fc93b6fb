import { type Found, patternOf } from './find.ts'

/** The parts of a row that show what `Search` reads, without the labels around it. */
const SEARCHED = '.chat-bubble p, .call-output, :not(.fold-body) > .markdown'
/** So many matches on each side of the present one are marked. */
const NEIGHBOURS = 200

function textNodesIn(element: Element): Text[] {
  const nodes: Text[] = []
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT)
  while (walker.nextNode()) nodes.push(walker.currentNode as Text)
  return nodes
}

/** A range by offsets into the nodes' joined text: highlighting cuts a phrase into several. */
function rangeOver(nodes: Text[], start: number, end: number): Range {
  const range = new Range()
  let offset = 0
  for (const node of nodes) {
    if (offset >= end) break
    if (offset <= start) range.setStart(node, Math.min(start - offset, node.length))
    range.setEnd(node, Math.min(end - offset, node.length))
    offset += node.length
  }
  return range
}

function mark(row: Element, { query, occurrence = 0 }: Found): Range | undefined {
  if (!query) return undefined
  const nodes = [...row.querySelectorAll(SEARCHED)].flatMap(textNodesIn)
  const text = nodes.map(({ data }) => data).join('')
  const matches = [...text.matchAll(patternOf(query))]
  // Markdown's own syntax is searched, but not shown.
  const present = Math.min(occurrence, matches.length - 1)
  const first = Math.max(present - NEIGHBOURS, 0)
  const ranges = matches
    .slice(first, present + NEIGHBOURS)
    .map(({ index, 0: match }) => rangeOver(nodes, index, index + match.length))
  const current = ranges.splice(present - first, 1)
  CSS.highlights.set('match', new Highlight(...ranges))
  CSS.highlights.set('found', new Highlight(...current))
  return current[0]
}

/** Through every scroller around it, since a long result scrolls within its card. */
function centre(range: Range): void {
  for (let box = range.startContainer.parentElement; box; box = box.parentElement) {
    if (getComputedStyle(box).overflowY !== 'auto') continue
    const middle = box.getBoundingClientRect().top + box.clientHeight / 2
    box.scrollTop += range.getBoundingClientRect().top - middle
  }
}

/** Marks what was found in a row and brings it into view. Returns what takes the marks away. */
export function showFound(row: Element, found: Found): () => void {
  const range = mark(row, found)
  if (range) centre(range)
  else row.scrollIntoView({ block: row.clientHeight > innerHeight / 2 ? 'start' : 'center' })
  // Code is coloured a moment after it is drawn, which replaces its text nodes.
  const redrawn = new MutationObserver(() => mark(row, found))
  redrawn.observe(row, { childList: true, subtree: true })
  return () => {
    redrawn.disconnect()
    for (const name of ['match', 'found']) CSS.highlights.delete(name)
  }
}
