// In a file of secrets a value is masked unless one of these tests says that it is plainly harmless.
import { looksRandom } from './finding.ts'

const SECRET_NAME =
  /secret|token(?!s|izer)|passw|passphrase|passcode|credential|apikey|mnemonic|webhook|(^|_)(keys?|tokens|pass|pwd|pw|pin|otp|auth|salt|pepper|seed|sig|sk|ak|pat|cookie|license)\d*($|_)|密[码钥]|口令|令牌/i
const MEASURE =
  /(^|_)(max|min|num)_|(^|_)(port|length|size|bytes|limit|rounds|ttl|timeout|expir[a-z]*(_in)?|lifetime|age|interval|count|ms|seconds|minutes|days)$/i
/** The last word of a name that says what kind of setting it holds. */
const SETTING =
  /(^|_)(env|environment|stage|mode|level|debug|name|title|user|username|database|db|schema|table|driver|dialect|adapter|connection|engine|backend|provider|client|mailer|channel|stack|store|storage|disk|queue|bucket|host|hostname|hosts|server|domain|origins?|ur[li]|endpoint|region|zone|tz|timezone|locale|lang|language|currency|charset|collation|encoding|encryption|format|scheme|protocol|type|method|algorithm|header|prefix|model|version|theme|tag|image|branch|module|app|path|file|dir|root|issuer|audience|scopes?|from|address|email|enabled)$/i
const FLAG = /^(true|false|yes|no|on|off|null|nil|none|[01])$/i
const COMMON_WORD =
  /^(dev|development|test|testing|staging|prod|production|local|debug|info|warn|warning|error|default|auto|enabled|disabled|required?|https?|utf-?8|json)$/i
const STAND_IN =
  /^(\$[A-Z]+_[A-Z_]+|\$\{[A-Za-z_][A-Za-z_\d]*\}|<[\p{L} _-]+>|(your|YOUR)[-_ ][A-Za-z _-]*(key|secret|password|token|id|url|here|KEY|SECRET|PASSWORD|TOKEN|ID|URL|HERE)|x{3,}|\*+|\.{3}|MASKED_SECRET_\w+|-----[A-Z\d ]+-----|[[\]{},]+)$/u
const HOST =
  /^(localhost|\d{1,3}(\.\d{1,3}){3}|\[?::1?\]?|([a-z\d-]+\.)+(com|net|org|io|dev|app|cn|co|ai|local|test|internal))(:\d{1,5})?$/
/** A name with its password, where a setting would have a port after the colon. */
const LOGIN = /:[^\d\\/:]|\/.*@/
const PATH = /^(\.{0,2}|~|[A-Za-z]:|\$\{?[A-Z_]+\}?)[\\/]/

const wordsOf = (name: string): string =>
  name.replace(/([a-z])([A-Z])/g, '$1_$2').replace(/[.:-]/g, '_')

/** Whether the name says that its value is a credential, not where one lies or how long it lasts. */
export function isSecretName(name: string): boolean {
  const words = wordsOf(name)
  const isAboutOne = MEASURE.test(words) || (SETTING.test(words) && !/webhook/i.test(words))
  return SECRET_NAME.test(words) && !isAboutOne
}

function isWord(word: string): boolean {
  if (/^[\da-z]{1,4}$|^\d{1,8}$|^\P{ASCII}+$/iu.test(word)) return true
  if (!/^\p{L}{1,14}\d{0,3}$/u.test(word)) return false
  return word.length < 8 || !(looksRandom(word) || /[^aeiouy\d]{5}/i.test(word))
}

/** Words and small numbers, as in a name, a host or a path. */
export const isWords = (text: string): boolean =>
  !/[\da-f]{4}(-[\da-f]{4}){2}|([A-Z\d]{4}-){3}|^([a-z]{4}[ -]){3}[a-z]{4}$/.test(text) &&
  !/:.*@/.test(text) &&
  text
    .replace(/\$\{?[A-Z_]+\}?/g, '')
    .split(/[ ._,:/\\@*~<>()-]+/)
    .every(
      (word) => word === '' || isWord(word) || word.split(/(?=[A-Z][a-z]{2})/).every(isPlainWord),
    )

const isPlainWord = (word: string): boolean => /^[A-Z]?[a-z]{3,12}$/.test(word) && isWord(word)

/** What says nothing, whatever its name: a flag, a reference, or a blank to fill in. */
export const isBlank = (value: string): boolean =>
  value === '' || FLAG.test(value) || STAND_IN.test(value)

export function isHarmless(name: string, value: string): boolean {
  if (isBlank(value)) return true
  if (isSecretName(name) || (/code$/i.test(name) && /^\d{4,}$/.test(value))) return false
  const words = wordsOf(name)
  if (/^-?\d{1,5}(\.\d+)*[a-z]{0,2}$/i.test(value) || COMMON_WORD.test(value)) return true
  if (MEASURE.test(words) && /^[\d_]+ ?[a-z]{0,7}$/i.test(value)) return true
  if (LOGIN.test(value) || (/user(name)?$/i.test(words) && value.includes(':'))) return false
  return (SETTING.test(words) || HOST.test(value) || PATH.test(value)) && isWords(value)
}

/** A step of an address's path, or a value in its query. */
export const isHarmlessInUrl = (part: string): boolean =>
  isBlank(part) ||
  (/^[\p{L}\d]+([_.-][\p{L}\d]+){0,2}$/u.test(part) &&
    !/[A-Z]{2}/.test(part.replace(/^(UTC|UTF-?8|GMT)$/, '')) &&
    part.length <= 24 &&
    isWords(part) &&
    !/\d{6}|[a-z]\d{3}|secret|(key|token|pass)[-_\d]|[-_](key|token)$/i.test(part))
