const CREDENTIAL_NAME =
  /(^|_)(KEYS?|PASS|PWD(?<=_PWD)|PAT|AUTH|DSN|COOKIE|JWT|WEBHOOK)(_|$)|TOKEN(?!IZER)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|ACCESSKEY/i
const URL_WITH_PASSWORD = /:\/\/[^/\s:@]*:[^/\s@]+@/
const SWITCH = /^(true|false|yes|no|on|off|none|[01]|)$/i

/** Names that speak about credentials or another kind of key, each with the values that fit that. */
const HARMLESS: [name: RegExp, value: RegExp][] = [
  [/^GIT_CONFIG_KEY_\d+$/, /^/],
  [
    /(^|_)(MAX|MIN|NUM|TOKENS|LIMIT|BUDGET|COUNT|SIZE|LENGTH|BITS|ROUNDS|TTL|TIMEOUT|AGE|EXPIR[A-Z]*|PORT)(_|$)/i,
    /^\d{1,9}[a-z]{0,2}$/i,
  ],
  [
    /(^|_)(SORT|PARTITION|FOREIGN|CACHE|ROUTING|GROUP|ORDER|INDEX|LOOKUP)_KEYS?$/i,
    /^[\w.,:/-]{1,31}$/,
  ],
  [/_(FILE|PATH|DIR)$/i, /^(~|\.{0,2})\/[\w ./-]*$/],
  [/_(NAME|TYPE|MODE|METHOD|BACKEND|PROVIDER|ALGORITHM|HEADER|PREFIX|DOMAIN)$/i, /^[\w.:-]{1,31}$/],
  [/_(URL|HOST|ISSUER)$/i, /^(https?:\/\/)?[\w-]+(\.[\w-]+|:\d+)+\/?$/],
]

export function isCredential(name: string, value: string): boolean {
  if (URL_WITH_PASSWORD.test(value)) return true
  if (!CREDENTIAL_NAME.test(name) || SWITCH.test(value)) return false
  return !HARMLESS.some(([names, values]) => names.test(name) && values.test(value))
}
