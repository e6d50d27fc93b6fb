import type { RuleMatch } from './rules.ts'

const WORD = /(?:'[^']*'|"[^"]*"|[^\s'"])+/g
const QUOTED = /'([^']*)'|"([^"]*)"/g
const HOST =
  /^(\*\.)?[\p{L}\d_-]+(\.[\p{L}\d_-]+)*\.?(:\d{1,5})?$|^\[?[\da-f]*:[\da-f]*:[\da-f:.]*(\](:\d{1,5})?)?$/iu
const MAX_LENGTH = 4096

const quote = (word: string) =>
  /^[\p{L}\d_@%+=:,./~^-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`

/** A rule's pattern as the person reads and edits it. */
export function patternOf(match: RuleMatch): string {
  switch (match.kind) {
    case 'command':
      return match.words.map(quote).join(' ')
    case 'page':
    case 'host':
      return match.host
    case 'variable':
    case 'group':
    case 'tool':
      return match.name
    default:
      return match.pattern
  }
}

/** The pattern, with `…` where more arguments may follow. */
export const describeMatch = (match: RuleMatch): string =>
  patternOf(match) + (match.kind === 'command' && !match.isExact ? ' …' : '')

function commandMatch(text: string, isExact: boolean): RuleMatch | null {
  const named = text.replace(/\s(\*|…|\.\.\.)$/, '')
  if (/['";&|<>()$`*]/.test(named.replace(QUOTED, ''))) return null
  const words = (named.match(WORD) ?? []).map((word) => word.replace(QUOTED, '$1$2'))
  return words[0] ? { kind: 'command', words, isExact: isExact && named === text } : null
}

/** `match` with the pattern that the person typed, or null if that is not a valid one. */
export function withPattern(match: RuleMatch, typed: string): RuleMatch | null {
  const text = typed.trim()
  if (match.kind === 'group') return match
  if (text === '' || text.length > MAX_LENGTH) return null
  switch (match.kind) {
    case 'command':
      return commandMatch(text, match.isExact)
    case 'page':
    case 'host':
      return HOST.test(text) ? { ...match, host: text } : null
    case 'variable':
      return /^\w+$/.test(text) ? { ...match, name: text } : null
    case 'tool':
      return { ...match, name: text }
    case 'folder':
      return { kind: 'folder', pattern: text }
    default:
      // A backslash before a name is Windows' separator; before a glob's own sign, an escape.
      return { kind: match.kind, pattern: text.replace(/\\(?=[\p{L}\d._]|\*\*)/gu, '/') }
  }
}
