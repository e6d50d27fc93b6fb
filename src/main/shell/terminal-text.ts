// Output is cleaned as bytes, held in latin1 strings, before its encoding is known. That is safe
// because no control character is ever part of a longer character in UTF-8, GBK or Shift JIS.
import { isUtf8 } from 'node:buffer'
import { decodeText } from '../files/text/text.ts'

const CONTROL = /[\0-\x08\x0b-\x1f\x7f]/
/** Some programs scroll the screen empty before they clear it. */
const BLANKS_BEFORE_CLEARING = /(?<![\r\n])[\r\n]{2,}(?=\x1b(?:\[(?:1;1|0;0|;)?[Hf]|\[[23]J|c))/g
const TO_LINE_START = /\x1b\[[01]?G/g
const SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])/g
const OTHER_CONTROLS = /[\0-\x07\x0b\x0c\x0e-\x1f\x7f]/g
const UNFINISHED =
  /(?:\x1b(?:\[[0-?]*)?|[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})$/

function applyBackspaces(line: string): string {
  const kept: string[] = []
  for (const character of line.match(/[\xc2-\xf4][\x80-\xbf]{1,3}|[^]/g) ?? []) {
    if (character === '\b') kept.pop()
    else kept.push(character)
  }
  return kept.join('')
}

function lastDrawing(line: string): string {
  const drawing = line.includes('\r') ? (line.split('\r').findLast(Boolean) ?? '') : line
  return drawing.includes('\b') ? applyBackspaces(drawing) : drawing
}

/** Drops escape sequences and keeps, of a line that was drawn many times, the last drawing. */
export function cleanBytes(bytes: string): string {
  if (!CONTROL.test(bytes)) return bytes
  const plain = bytes
    .replace(BLANKS_BEFORE_CLEARING, (_, at: number) => (at === 0 ? '' : '\n'))
    .replace(TO_LINE_START, '\r')
    .replace(SEQUENCE, '')
    .replace(OTHER_CONTROLS, '')
    .replaceAll('\r\n', '\n')
  return CONTROL.test(plain) ? plain.split('\n').map(lastDrawing).join('\n') : plain
}

/** The length without a character or an escape sequence that is cut off at the end. */
export const finishedLength = (bytes: string): number =>
  bytes.length - (UNFINISHED.exec(bytes.slice(-32))?.[0].length ?? 0)

/** The last `length` bytes, from the start of a character. */
export const lastBytes = (bytes: string, length: number): string =>
  bytes.length > length ? bytes.slice(-length).replace(/^[\x80-\xbf]{1,3}/, '') : bytes

export const toBuffer = (bytes: string): Buffer => Buffer.from(bytes, 'latin1')

/** Line by line, since the programs of one command may each print their own encoding. */
export async function decodeOutput(bytes: string): Promise<string> {
  const whole = toBuffer(bytes)
  if (isUtf8(whole)) return whole.toString()
  const lines = bytes.split('\n')
  const foreign = lines.filter((line) => !isUtf8(toBuffer(line)))
  const decoded = (await decodeText(toBuffer(foreign.join('\n'))))?.text.split('\n') ?? []
  let next = 0
  return lines
    .map(toBuffer)
    .map((line) => (isUtf8(line) ? undefined : decoded[next++]) ?? line.toString())
    .join('\n')
}
