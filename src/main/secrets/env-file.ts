import { isPlaceholder, looksRandom } from './finding.ts'
import { isBlank, isHarmless, isHarmlessInUrl, isSecretName, isWords } from './harmless.ts'
import { isDistinctive, type KnownSecret } from './known.ts'
import { privateKeyLines } from './private-keys.ts'

/** Lines that are commented out count too: old keys are often kept that way. */
const ASSIGNMENT =
  /^([\s#;/]*)(?:(?:export|set|setx|declare -x)\s+|\$env:)?(["']?([\p{L}\w.-]{1,200})["']?\s*(\+?=|[:＝：])\s*)(.*)$/isu
const QUOTED = /^(?:"((?:\\.|[^"\\])*)"|'([^']*)'|`([^`]*)`)(?=[,;]?\s*(?:#|$))/s
const URL = /^((?:[a-z][a-z\d+.-]*:){1,3}\/\/)(?:(\S*)@)?([^\s/?#;]*)(\S*)$/i
/** A longer value is masked whole. */
const MAX_EXAMINED_LENGTH = 4096
/** Nearly every English word of twelve letters or more ends so. */
const WORD_ENDING =
  /(ion|ment|ing|ity|[eo]r|[ae]nce|ble|ly|ed|al|ive|ure|[ae]nt|ous|ic|ry|ate|ize)s?$/i

/** Generated, so that it turns up nowhere by chance. */
export const isToken = (value: string): boolean =>
  value.length >= 16 &&
  !/\s/.test(value) &&
  !isWords(value) &&
  (looksRandom(value) || /^[\da-f-]+$/i.test(value))

/** Whether a credential could not be taken for a word of ordinary text or code. */
function standsOut(value: string): boolean {
  if (value.length < 16 && isPlaceholder(value)) return false
  if (!/^[a-z]+$/i.test(value)) return isDistinctive(value) || value.length >= 14
  return value.length >= 12 && (looksRandom(value) || !WORD_ENDING.test(value))
}

/** `leads` is what stands right before the value where it was found. */
export function secretOf(
  value: string,
  label: string,
  leads: string[],
  isPassword: boolean,
): KnownSecret {
  const countsAnywhere = isPassword ? standsOut(value) : isToken(value)
  return countsAnywhere ? { value, label } : { value, label, beside: { leads, isPassword } }
}

/** All of an address but its scheme, user, host and plain words. */
function* urlSecrets(url: RegExpExecArray, label: string): Generator<KnownSecret> {
  const [whole, scheme = '', login, host = '', rest = ''] = url
  const colon = login?.indexOf(':') ?? -1
  const [user = '', password = ''] =
    colon < 0 ? [login] : [login!.slice(0, colon), login!.slice(colon + 1)]
  if (!isBlank(password)) yield secretOf(password, label, [`${scheme}${user}:`], true)
  if (!isWords(user)) yield secretOf(user, label, [scheme], true)
  for (const name of host.split(/[.,:]/)) if (isToken(name)) yield { value: name, label }
  for (const { 1: key, 2: value = '', 0: part, index } of rest.matchAll(
    /(?:([\w.-]+)=)?([^/?&;#]+)/g,
  )) {
    const isPassword = key !== undefined && isSecretName(key)
    const isLastOfHook = isSecretName(label) && index + part.length === rest.length
    if (isBlank(value) || (!isPassword && !isLastOfHook && isHarmlessInUrl(value))) continue
    const start = whole.length - rest.length + index + part.length - value.length
    yield secretOf(value, label, [whole.slice(0, start)], isPassword)
  }
}

/** The members of a list or a connection string, which a program may print singly. */
function* partsOf(value: string, label: string): Generator<KnownSecret> {
  for (const [, key, part = ''] of value.matchAll(
    /(?:([\w.-]+)\\?["']?[=:] ?\\?["']?(?![=/]))?([^\s,;|"'\\[\]{}]+)/g,
  )) {
    if (part === value) continue
    const isPassword = isSecretName(key ?? label)
    if (isToken(part) || (isPassword && !isWords(part) && standsOut(part)))
      yield { value: part, label }
    else if (key && isPassword && !isBlank(part)) yield secretOf(part, label, [`${key}=`], true)
  }
}

function* valueSecrets(label: string, value: string, lead: string): Generator<KnownSecret> {
  if (value.length > MAX_EXAMINED_LENGTH) return yield { value, label }
  const url = URL.exec(value)
  if (url && !/,\w+:\/\//.test(value)) return yield* urlSecrets(url, label)
  const urls = value.split(',').map((each) => URL.exec(each.trim()))
  if (urls.every((each) => each !== null)) {
    for (const each of urls) yield* urlSecrets(each, label)
    return
  }
  if (isHarmless(label, value)) return
  const leads = [lead, `${label}=`, `${label}="`, `${label}='`]
  // A program prints the value with its escapes undone; the file shows them.
  for (const spelling of new Set([value, value.replace(/\\(["\\$])/g, '$1')])) {
    yield secretOf(spelling, label, leads, isSecretName(label))
  }
  yield* partsOf(value, label)
}

/** What a comment or a stray line gives away. */
function* remarkSecrets(remark: string, label: string): Generator<KnownSecret> {
  for (const [value] of remark.matchAll(/[\w+=.~!@$%^&*-]{16,}/g)) {
    if (isToken(value) && /\d/.test(value)) yield { value, label }
  }
  for (const [, lead = '', value = ''] of remark.matchAll(
    /((?:password|passwd|pwd|secret|token|key|密码)(?: is| was)?\s*[=:：]\s*|^(?:ENV )?\w+_(?:password|secret|token|key)\s+)([!-~]{4,})/gi,
  )) {
    if (!isBlank(value) && !URL.test(value)) yield secretOf(value, label, [lead], true)
  }
}

/**
 * Every value of a .env file that is not plainly harmless. Each line is read by itself, so that a
 * quote left open hides none of those after it.
 */
function* secretsByLine(text: string): Generator<KnownSecret> {
  const keyLines = new Set(privateKeyLines(text).map(({ value }) => value))
  let label = '.env'
  let openQuote = ''
  for (const line of text.split(/\r\n?|\n/)) {
    const [, comment = '', lead = '', name, sign, rest = ''] = ASSIGNMENT.exec(line.trimEnd()) ?? []
    const isProse = comment.trim() !== '' && sign !== '='
    if (name === undefined || isProse || /^=?["']?$/.test(rest) || rest.startsWith('//')) {
      const value = line.trim().replace(/["'`]$/, '')
      const goesOn = openQuote && !line.startsWith('#') && value.length >= 8 && !isBlank(value)
      if (name !== undefined && /^["']$/.test(rest) && !openQuote) [label, openQuote] = [name, rest]
      else if (keyLines.has(value) || (name !== undefined && /^[A-Z\d_]+$/.test(name) && !isProse))
        continue
      else if (goesOn) yield secretOf(value, label, ['\n', '\t'], true)
      else yield* remarkSecrets(line, label)
      if (name === undefined && line.includes(openQuote)) openQuote = ''
      continue
    }
    label = name
    const quoted = QUOTED.exec(rest)
    const quote = /^["'`]/.exec(rest)?.[0] ?? ''
    const isOpen = quote !== '' && !rest.includes(quote, 1)
    if (isOpen) openQuote = quote
    const opening = quoted || isOpen ? quote : ''
    const value = quoted
      ? (quoted[1] ?? quoted[2] ?? quoted[3]!)
      : rest
          .slice(opening.length)
          .replace(/(^#\s|\s#).*/, '')
          .trimEnd()
    // A key on one line is masked by its own lines, like any other.
    if (!/^-----BEGIN [A-Z ]*PRIVATE KEY/.test(value))
      yield* valueSecrets(name, value, lead + opening)
    yield* remarkSecrets(rest.slice(opening.length + value.length), name)
  }
}

/** Each once: a line that a long history repeats must not be sought again for each time. */
export function envSecrets(text: string): KnownSecret[] {
  const secrets = new Map<string, KnownSecret>()
  for (const secret of secretsByLine(text)) {
    const key = `${secret.beside?.leads[0] ?? ''}\n${secret.value}`
    if (!secrets.has(key)) secrets.set(key, secret)
  }
  return [...secrets.values()]
}
