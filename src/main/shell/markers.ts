import { MARKER_START, PROBE } from './bash-script.ts'

export interface Marker {
  exitCode: number
  hasLeftovers: boolean
  isTerminalIntact: boolean
}

const ESCAPE = 0x1b
const BELL = 0x07

export const markerReader = (
  secret: string,
  onOutput: (bytes: Buffer) => void,
  onMarker: (marker: Marker) => void,
): ((chunk: Buffer) => void) =>
  markerSplitter(`${MARKER_START}${secret};`, onOutput, (body) => {
    const [status, leftovers, probe] = body.toString('latin1').split(';')
    onMarker({
      exitCode: Number(status),
      hasLeftovers: leftovers === '1',
      isTerminalIntact: probe === PROBE,
    })
  })

/** Separates markers from the output around them, wherever the chunks are cut. */
export function markerSplitter(
  opening: string,
  onOutput: (bytes: Buffer) => void,
  onMarker: (body: Buffer) => void,
): (chunk: Buffer) => void {
  const start = Buffer.from(opening)
  let held: Buffer = Buffer.alloc(0)

  function partialStart(bytes: Buffer): number {
    const at = bytes.lastIndexOf(ESCAPE)
    const isPartial = at >= 0 && start.subarray(0, bytes.length - at).equals(bytes.subarray(at))
    return isPartial ? at : bytes.length
  }

  return function read(chunk) {
    const bytes = held.length > 0 ? Buffer.concat([held, chunk]) : chunk
    const at = bytes.indexOf(start)
    const outputEnd = at < 0 ? partialStart(bytes) : at
    if (outputEnd > 0) onOutput(bytes.subarray(0, outputEnd))
    held = bytes.subarray(outputEnd)
    const end = at < 0 ? -1 : held.indexOf(BELL)
    if (end < 0) return

    const body = held.subarray(start.length, end)
    const rest = held.subarray(end + 1)
    held = Buffer.alloc(0)
    onMarker(body)
    if (rest.length > 0) read(rest)
  }
}
