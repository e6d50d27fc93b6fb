import { setImmediate } from 'node:timers/promises'
import { splitsCharacter } from './cut.ts'
import { hunksBetween } from './diff.ts'
import { type Encoding, UTF8 } from './encoding.ts'
import { sharedEnds, splitLines, toLf } from './lines.ts'
import { decodeBody, PIECE_SIZE, type TextFile } from './text.ts'

/** Replaces the characters from `start` up to `end`. */
export interface Splice {
  start: number
  end: number
  text: string
}

const UNDECODABLE = '\ufffd'
const WIDEST_CHARACTER = 4

const endOf = (line: string) => /\r?\n$|\r$/.exec(line.slice(-2))?.[0] ?? ''

/** The one splice that turns `old`, which begins at `offset`, into `next`. */
function narrowSplice(old: string, next: string, offset: number): Splice {
  let { head, tail } = sharedEnds(old, next)
  if (splitsCharacter(old, head)) head--
  if (splitsCharacter(old, old.length - tail)) tail--
  const text = next.slice(head, next.length - tail)
  return { start: offset + head, end: offset + old.length - tail, text }
}

/** Each old line with the new line that takes its place. An added or removed one pairs with ''. */
async function pairLines(old: string, next: string): Promise<[string, string][]> {
  const [oldLines, newLines] = [splitLines(old), splitLines(next)]
  const pairs: [string, string][] = []
  let oldAt = 0
  let newAt = 0
  const pairUpTo = (oldEnd: number, newEnd: number) => {
    while (oldAt < oldEnd || newAt < newEnd) {
      const oldLine = oldAt < oldEnd ? oldLines[oldAt++] : ''
      const newLine = newAt < newEnd ? newLines[newAt++] : ''
      pairs.push([oldLine ?? '', newLine ?? ''])
    }
  }
  for (const hunk of await hunksBetween(toLf(old), toLf(next), 0)) {
    pairUpTo(hunk.oldStart - 1, hunk.newStart - 1)
    pairUpTo(oldAt + hunk.oldLines, newAt + hunk.newLines)
  }
  pairUpTo(oldLines.length, newLines.length)
  return pairs
}

function withFittingEnd(line: string, oldLine: string, lineEnd: string): string {
  const end = endOf(line)
  // A lone CR is never an accident of the writer's platform.
  if (end === '' || end === '\r') return line
  return line.slice(0, -end.length) + (endOf(oldLine) || lineEnd)
}

/**
 * The small changes that turn `old` into `next`. Each line keeps the end that it had and new ones
 * get `lineEnd`; if that is null, the ends in `next` are meant as they stand.
 */
export async function splicesBetween(
  old: string,
  next: string,
  lineEnd: string | null,
  encoding: Encoding,
): Promise<Splice[]> {
  const keepsEnds = lineEnd === null || (lineEnd === '\n' && !(old + next).includes('\r'))
  const keepsBytes = encoding.name.startsWith('utf') && !old.includes(UNDECODABLE)
  if (keepsEnds && keepsBytes) return [narrowSplice(old, next, 0)]

  const splices: Splice[] = []
  let offset = 0
  for (const [oldLine, newLine] of await pairLines(old, next)) {
    const line = lineEnd === null ? newLine : withFittingEnd(newLine, oldLine, lineEnd)
    if (line !== oldLine) splices.push(narrowSplice(oldLine, line, offset))
    offset += oldLine.length
  }
  return splices
}

/**
 * Where the bytes of `text`, which begin at `at`, end. Encoding it again gives the answer, except
 * around a character that is undecodable or has two spellings, which halving closes in on.
 */
async function skipText(file: TextFile, at: number, text: string): Promise<number> {
  const { bytes, encoding } = file
  if (text.length > PIECE_SIZE) await setImmediate()
  else {
    const encoded = encoding.encode(text)
    if (encoded.equals(bytes.subarray(at, at + encoded.length))) return at + encoded.length
  }

  const half = text.length >> 1
  const middle = splitsCharacter(text, half) ? half + 1 : half
  if (middle > 0 && middle < text.length) {
    return skipText(file, await skipText(file, at, text.slice(0, middle)), text.slice(middle))
  }
  const rest = (from: number) => encoding.decode(bytes.subarray(from, at + 2 * WIDEST_CHARACTER))
  const whole = rest(at)
  for (let width = 1; width <= WIDEST_CHARACTER; width++) {
    if (text + rest(at + width) === whole) return at + width
  }
  return at + 1
}

function refuseUndecodable({ bytes, text, encoding }: TextFile, splices: Splice[]): void {
  if (!splices.some((splice) => splice.text.includes(UNDECODABLE))) return
  if (encoding.encode(text).equals(bytes.subarray(encoding.bomLength))) return
  throw new Error(
    `${UNDECODABLE} stands for bytes that are not valid ${encoding.name}, and writing it would destroy them. Use edit_file on the text beside it.`,
  )
}

/** A word or two of GBK can be valid UTF-8 by chance, and then reads as rare signs: 系统 as ϵͳ. */
const mayBeGbk = ({ encoding, text }: TextFile): boolean =>
  encoding === UTF8 && !/[\u0800-\uffff]/.test(text) && /[^\0-\u017fΆ-ώЀ-џא-תء-ي]/.test(text)

function refuseInDoubt(file: TextFile, splices: Splice[]): void {
  const adds = (kind: RegExp) => splices.some(({ text }) => kind.test(text))
  const { name, isDoubtful } = file.encoding
  if (isDoubtful ? adds(/[^\0-\x7f]/) : adds(/\p{Script=Han}/u) && mayBeGbk(file)) {
    throw new Error(
      `The file's encoding is in doubt: ${name} is only a guess, so nothing was written. Check with read_file in which encoding (such as gbk) the text reads right, and give that as encoding.`,
    )
  }
}

function encodeExactly(encoding: Encoding, text: string): Buffer {
  const bytes = encoding.encode(text)
  if (encoding.decode(bytes) === text && text.isWellFormed()) return bytes
  const fits = (character: string) =>
    character.isWellFormed() && encoding.decode(encoding.encode(character)) === character
  const misfit = [...new Set(text)].find((character) => !fits(character)) ?? text
  throw new Error(
    `The file's encoding, ${encoding.name}, cannot hold ${JSON.stringify(misfit)}. Use another character or an escape.`,
  )
}

/** The file with these splices, in order, made in its bytes. Every other byte stays as it is. */
export async function applySplices(file: TextFile, splices: Splice[]): Promise<TextFile> {
  refuseUndecodable(file, splices)
  refuseInDoubt(file, splices)
  const { bytes: oldBytes, text: oldText, encoding } = file
  const pieces = [oldBytes.subarray(0, encoding.bomLength)]
  let text = ''
  let byteAt = encoding.bomLength
  let textAt = 0
  for (const splice of splices) {
    const kept = oldText.slice(textAt, splice.start)
    const keptEnd = await skipText(file, byteAt, kept)
    pieces.push(oldBytes.subarray(byteAt, keptEnd), encodeExactly(encoding, splice.text))
    text += kept + splice.text
    byteAt = await skipText(file, keptEnd, oldText.slice(splice.start, splice.end))
    textAt = splice.end
  }
  text += oldText.slice(textAt)
  const bytes = Buffer.concat([...pieces, oldBytes.subarray(byteAt)])
  if ((await decodeBody(bytes, encoding)) !== text) {
    throw new Error(
      `The new text would merge with bytes beside it that are not valid ${encoding.name}. Replace those (${UNDECODABLE}) too.`,
    )
  }
  return { bytes, text, encoding }
}
