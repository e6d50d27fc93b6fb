import { isEnvFile } from '../folder/kinds.ts'
import { type Finding, isPlaceholder, looksRandom, urlPasswords } from './finding.ts'
import { privateKeyLines } from './private-keys.ts'

/** A value that is a secret wherever it appears. */
export interface KnownSecret extends Omit<Finding, 'start'> {
  /** Set for a value that could be an ordinary word: it counts only after this, on one line. */
  after?: string
}

/** Lines that are commented out count too: old keys are often kept that way. */
const ASSIGNMENT =
  /^[ \t#]*(?:(?:export|set)[ \t]+)?([\p{L}\w.-]+)[ \t]*[=:][ \t]*(?:"((?:\\[^]|[^"\\])*)"|'([^']*)'|`([^`]*)`|(.*))/gmu
const SECRET_NAME =
  /secret|token|passw|passphrase|credential|apikey|(^|[_.-])(key|pass|pwd|pw|auth|salt|sk|ak|pat|cookie)\d*($|[_.-])|密[码钥]|令牌/i
const ABOUT_A_SECRET =
  /public|publishable|[_.-](path|file|dir|ur[li]|host|port|domain|endpoint|name|user(name)?|type|mode|method|provider|header|prefix|length|size|limit|rounds|ttl|timeout|expir\w*|lifetime|enabled|algorithm|region|issuer|audience|version)$/i
/** A `KEY`, unlike these, may well be a cache's. */
const SURELY_SECRET = /pass|pw|secret|token$|api_?key|密码/i
const QUERY_SECRET = /[?&]\w*(?:key|token|secret|password|sig)=([^&\s]{8,})/gi
const IDENTIFIER_NAME = /id$|sha|hash|commit|model|bucket|digest/i

/** Whether a value is unlikely to turn up in ordinary text by chance. */
export const isDistinctive = (value: string): boolean =>
  value.length >= 20 ||
  (value.length >= 8 && /\p{L}/u.test(value) && /[^\p{L}_. -]/u.test(value)) ||
  (value.length >= 12 && looksRandom(value))

const countsAnywhere = (name: string, value: string) =>
  isDistinctive(value) || (value.length >= 10 && SURELY_SECRET.test(name))

function isCredential(name: string, value: string): boolean {
  if (value.length < 4 || isPlaceholder(value) || value.includes('-----')) return false
  if (/^https?:\/\//.test(value))
    return /webhook|dsn/i.test(name) && value.split(/[/=@]/).some(isToken)
  const plainName = name.replace(/([a-z])([A-Z])/g, '$1_$2')
  if (ABOUT_A_SECRET.test(plainName) || (/^[.~]*\/[\w./-]*$|:\/\//.test(value) && !isToken(value)))
    return false
  if (SECRET_NAME.test(plainName)) return SURELY_SECRET.test(name) || !/^\d{1,7}[a-z]?$/.test(value)
  return !IDENTIFIER_NAME.test(name) && isToken(value)
}

const isToken = (value: string) =>
  /^[\w+/=.-]{24,}$/.test(value) && looksRandom(value) && /\d/.test(value)

function* assignedSecrets(text: string): Generator<KnownSecret> {
  for (const [, label = '', double, single, backtick, bare] of text.matchAll(ASSIGNMENT)) {
    const whole = double ?? single ?? backtick ?? bare!.replace(/\s#.*/, '').trim()
    for (const { value } of urlPasswords(whole)) {
      yield { value, label, after: isDistinctive(value) ? undefined : '://' }
    }
    for (const [, value = ''] of whole.matchAll(QUERY_SECRET)) {
      if (isDistinctive(value) && !isPlaceholder(value)) yield { value, label }
    }
    if (whole.includes('-----BEGIN')) continue
    // A program prints the value with its escapes undone; the file shows them.
    const spellings = new Set([whole, double?.replace(/\\(["\\$])/g, '$1') ?? whole])
    for (const value of [...spellings].flatMap((spelling) => spelling.split(/\r?\n/))) {
      if (isCredential(label, value))
        yield { value, label, after: countsAnywhere(label, value) ? undefined : label }
    }
  }
}

/** The secrets of one .env or key file. */
export function secretsIn(fileName: string, text: string): KnownSecret[] {
  const keyLines = privateKeyLines(text).filter(({ value }) => value.length >= 12)
  return isEnvFile(fileName) ? [...keyLines, ...assignedSecrets(text)] : keyLines
}

function followsClosely(text: string, start: number, after: string): boolean {
  const before = text.slice(Math.max(0, start - after.length - 110), start)
  const at = before.lastIndexOf(after)
  const between = after === '://' ? /^[^\s:/@]*:$/ : /^["']?\s*[=:]\s*["'`]?$/
  return at >= 0 && between.test(before.slice(at + after.length))
}

export function findKnown(text: string, secrets: Iterable<KnownSecret>): Finding[] {
  const findings: Finding[] = []
  for (const { value, label, group, after } of secrets) {
    for (
      let start = text.indexOf(value);
      start >= 0;
      start = text.indexOf(value, start + value.length)
    ) {
      if (!after || followsClosely(text, start, after))
        findings.push({ start, value, label, group })
    }
  }
  return findings
}
