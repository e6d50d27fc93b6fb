// Tools cut long text before it is scanned for secrets, and the scan cannot recognise part of one.
// So a cut moves to a nearby break, and a word is either kept whole or left out.

const REACH = 2000
/** Best first: a line's end, a space or quote, then anything that a token is not written with. */
const BREAKS = [/\n/, /[\s"'`]/, /[^\w+/=.~\ud800-\udfff-]/]

export const splitsCharacter = (text: string, at: number): boolean =>
  (text.codePointAt(at - 1) ?? 0) > 0xffff

/** Where to end a piece of `text`: at `end`, or less than `reach` before it. */
export function cleanEnd(text: string, end: number, reach = REACH): number {
  if (end >= text.length) return text.length
  for (const kind of BREAKS) {
    for (let at = end; at > Math.max(0, end - reach); at--) {
      if (kind.test(text.charAt(at))) return at
    }
  }
  return splitsCharacter(text, end) ? end - 1 : end
}

/** Where to begin a piece of `text`: at `start`, or at most `reach` after it. */
export function cleanStart(text: string, start: number, reach = REACH): number {
  if (start <= 0) return 0
  for (const kind of BREAKS) {
    for (let at = start; at <= Math.min(text.length - 1, start + reach); at++) {
      if (kind.test(text.charAt(at - 1))) return at
    }
  }
  return splitsCharacter(text, start) ? start + 1 : start
}
