import { readHeredoc } from './heredoc.ts'

const MAX_LENGTH = 50_000
const HEREDOC = /(?<!<)<<(-?) *(['"]?)(\w+)\2(.*)\n([^]*?^\t*\3)$/gm
/** The rest of a here-document's line, if nothing in it can run on into the next. */
const WHOLE_LINE = /^(?=[\s;|&]|$)(?:[^'"`\\#(){}<$]|'[^']*'|"[^"`$\\]*")*$/

const REDIRECT_THEN_STRING = /(\d?>>? *[\w./~$"-]+) +(<<< *(?:'[^']*'|"[^"]*")+)/g

export interface Reworded {
  text: string
  /** Set if the text means just the same, provided that it parses to this many here-strings. */
  hereStrings?: number
}

/**
 * The grammar rejects some valid bash, such as `python <<'E' 2>&1 | tail` and `3<>file`. This says
 * the same in forms that it takes. The result is only ever judged, never run.
 */
export function reword(source: string): Reworded {
  if (source.length > MAX_LENGTH) return { text: source }
  let hereStrings = 0
  let isExact = !source.includes('<<<')
  const lift = (whole: string, ...[dash, quote, end = '', rest = '', lines = '']: string[]) => {
    const body = lines.slice(0, -end.length)
    if (!quote && /\$[({]|`/.test(body)) return whole
    hereStrings++
    isExact &&=
      readHeredoc(lines, end, dash === '-')?.end === lines.length &&
      WHOLE_LINE.test(rest) &&
      (Boolean(quote) || !/[$\\]/.test(body))
    return `<<< '${body.replaceAll("'", `'"'"'`)}'${rest}`
  }
  const lifted = source.replace(HEREDOC, lift).replace(REDIRECT_THEN_STRING, '$2 $1')
  const text = lifted.replace(/(?<=\d)<>/g, '>>').replace(/(?<=[( ])10#(?=\$)/g, '')
  return { text, hereStrings: isExact && text === lifted ? hereStrings : undefined }
}
