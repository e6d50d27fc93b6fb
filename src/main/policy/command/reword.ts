const MAX_LENGTH = 50_000
const HEREDOC = /(?<!<)<<-? *(['"]?)(\w+)\1(.*)\n([^]*?)^\t*\2$/gm

const REDIRECT_THEN_STRING = /(\d?>>? *[\w./~$"-]+) +(<<< *(?:'[^']*'|"[^"]*")+)/g

/**
 * The grammar rejects some valid bash, such as `python <<'E' 2>&1 | tail` and `3<>file`. This says
 * the same in forms that it takes. The result is only ever judged, never run.
 */
export function reword(source: string): string {
  if (source.length > MAX_LENGTH) return source
  return source
    .replace(HEREDOC, (whole, quote: string, _end, rest: string, body: string) =>
      !quote && /\$[({]|`/.test(body) ? whole : `<<< '${body.replaceAll("'", `'"'"'`)}'${rest}`,
    )
    .replace(REDIRECT_THEN_STRING, '$2 $1')
    .replace(/(?<=\d)<>/g, '>>')
    .replace(/(?<=[( ])10#(?=\$)/g, '')
}
