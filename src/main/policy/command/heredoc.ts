// Where a here-document ends decides what is text and what runs, so it is worked out here as bash
// does it, and the grammar is believed only where it agrees.
import { findShell, OLD_BASH } from '../../shell/environment.ts'

const CAT = /^\$\( *cat <<(-?) ?(['"]?)(\w+)\2\n([^]*)\n[ \t]*\)$/
const PAIRED = /\\[^]|'[^']*'|"[^"`$]*"|`[^`]*`|\([^()'"`]*\)/g
const EXPANDS = /[$`\\]/

export interface Heredoc {
  body: string
  /** Where its last line ends, in the text that was given. */
  end: number
}

/**
 * Reads the lines that follow a here-document's own. Undefined if a line only begins with the
 * delimiter, because shells differ over whether that ends it.
 */
export function readHeredoc(
  lines: string,
  delimiter: string,
  stripsTabs: boolean,
): Heredoc | undefined {
  const last = new RegExp(`(?<=^|\\n)[^\\S\\n]*${RegExp.escape(delimiter)}[^\\n]*`).exec(lines)
  const strip = (text: string) => (stripsTabs ? text.replace(/(?<=^|\n)\t+/g, '') : text)
  if (!last || strip(last[0]) !== delimiter) return undefined
  return { body: strip(lines.slice(0, last.index)), end: last.index + last[0].length }
}

/** Apple's bash finds the end of `$(…)` by pairing quotes and brackets, even in such a text. */
export const misleadsOldBash = (body: string): boolean =>
  /['"`()]/.test(body.replace(PAIRED, '').replace(PAIRED, '')) && findShell().name === OLD_BASH

/** The text of `$(cat <<'EOF' … EOF)`, which is how a long message is usually passed. */
export function literalOutput(substitution: string): string | undefined {
  const [, dash, quote, delimiter, lines] = CAT.exec(substitution) ?? []
  if (lines === undefined) return undefined
  const heredoc = readHeredoc(lines, delimiter!, dash === '-')
  if (heredoc?.end !== lines.length || misleadsOldBash(heredoc.body)) return undefined
  return !quote && EXPANDS.test(heredoc.body) ? undefined : heredoc.body.replace(/\n+$/, '')
}
