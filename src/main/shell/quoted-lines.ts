// Which lines of a command's output only show an error's words, and tell of nothing that it met.

/** The line of a numbered file or a diff, or the name of a test that passed. */
const SHOWN = /^(\d+[:-]|[+-]\s|\s*(\d+\t|[✓✔√]|ok \d))/
/** A search result, but also how many programs say where a message comes from. */
const FILE_AND_LINE = /^\S+:\d+[:-]/
const NUMBERS_ITS_FINDS = /\b(rg|ag|ack)\b|grep\b[^|;&]*\s(-\w*n|--line-number)/
const DATE = /(\d{4})([-/])(\d\d)\2(\d\d)/
const STAMPS = new RegExp(String.raw`${DATE.source}[T ]?(?=\d\d:)|\d?\d:\d\d:\d\d`, 'g')
/** A log's stamp comes early in its line. */
const HEAD_LENGTH = 60
/** Enough for any time zone. */
const OLD_AFTER_MS = 2 * 24 * 3600_000

function isOld(head: string, since: number): boolean {
  const [, year, , month, day] = DATE.exec(head.match(STAMPS)?.[0] ?? '') ?? []
  return Date.parse(`${year}-${month}-${day}`) < since - OLD_AFTER_MS
}

/** `since` is the earliest time of which the output can be news. */
export function isQuoted(line: string, { command, since }: { command: string; since: number }) {
  if (isOld(line.slice(0, HEAD_LENGTH), since)) return true
  const plain = line.replaceAll(STAMPS, '_')
  return SHOWN.test(plain) || (FILE_AND_LINE.test(plain) && NUMBERS_ITS_FINDS.test(command))
}
