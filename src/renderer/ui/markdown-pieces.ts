// A long text is parsed and drawn a piece at a time, so that no single task takes long.

/** From these lengths on, a piece ends between blocks, between items, and between any lines. */
const CUT = { block: 4000, item: 5000, line: 7000 }
const MAX_PROSE_LENGTH = 30_000
const MAX_DEFINITIONS = 200
const FENCE = /^[ \t]{0,12}(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}(?!.*`)|~{3,})/
const ITEM = /^(?:[-*+]|\d{1,9}[.)])\s/
const TABLE_RULE = /^ {0,3}\|? *:?-+:? *\|[-:| ]*$/
const DEEP_NESTING = /^(?: *(?:>|[-*+] |\d{1,9}[.)] )){30}(?![-* ]*$)/
const DEFINITION = /^\[[^\]\n]{1,200}\]: *\S{1,500}$/gm

export interface Piece {
  text: string
  /** The parser would take too long over it. */
  isPlain: boolean
}

/** More text changes only the last piece, unless it defines a link. */
export function piecesOf(text: string): Piece[] {
  const pieces: Piece[] = []
  let piece: Piece = { text: '', isPlain: false }
  let fence = ''
  let tableHead = ''
  let previous = ''
  for (const line of text.split(/\r\n?|\n/)) {
    const { length } = piece.text
    const isNewBlock = previous === '' && /^\S/.test(line) && !ITEM.test(line)
    const ends = length > (isNewBlock ? CUT.block : ITEM.test(line) ? CUT.item : CUT.line)
    if (line === '') tableHead = ''
    if (!fence && (ends || (length > 0 && line.length > MAX_PROSE_LENGTH))) {
      pieces.push(piece)
      piece = { text: tableHead, isPlain: false }
    }
    const start = line.slice(0, 1000)
    const marker = FENCE.exec(start)?.[1]
    if (!fence) {
      fence = marker ?? ''
      piece.isPlain ||= line.length > MAX_PROSE_LENGTH || DEEP_NESTING.test(start)
      if (TABLE_RULE.test(start) && previous.length < 1000) tableHead = `${previous}\n${line}\n`
    } else if (marker?.startsWith(fence) && line.trim() === marker) fence = ''
    piece.text += `${line}\n`
    previous = line
  }
  pieces.push({ ...piece, text: piece.text.slice(0, -1) })

  const definitions = pieces.length > 1 && text.match(DEFINITION)?.slice(0, MAX_DEFINITIONS)
  if (!definitions) return pieces
  const head = `${definitions.join('\n')}\n\n`
  return pieces.map((each) => (each.isPlain ? each : { ...each, text: head + each.text }))
}
