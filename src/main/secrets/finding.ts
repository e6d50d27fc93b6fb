/** A secret's place in a text. */
export interface Finding {
  start: number
  value: string
  label: string
  /** Shared by the lines of one private key, which are masked singly but asked about together. */
  group?: string
}

const TEMPLATE =
  /\$[{(]|^\$[a-z_]+$|^\$\d$|\{\{|^\{.*\}$|^<.*>$|^\[.*\]$|^%\w+%$|^%s$|\.\.\.|…|\*{3}|x{5}|MASKED_SECRET_/i
const FILLER =
  /^(your|insert|replace|enter|put)[-_ ]|example|placeholder|change[-_]?(me|this)|[-_]here$|^(你的|请)/i
const STAND_IN =
  /^(my|your|test|dev|db|super|top|s3cr3t)?[-_]?(pass(wd|word)?|pwd?|secret|token|key|user(name)?|admin|root|postgres|mysql|redis|guest|test|dummy|foo|bar|baz|todo|true|false|null|none|undefined|x-oauth-basic|abc|xyz)?\d{0,3}$/i

/** What documentation and templates write where a secret would go. */
export const isPlaceholder = (value: string): boolean =>
  TEMPLATE.test(value) || FILLER.test(value) || STAND_IN.test(value) || /^(.)\1*$/.test(value)

/** Whether letters, capitals and digits alternate as in a generated value, not as in words. */
export function looksRandom(value: string): boolean {
  const turns = value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g)?.length ?? 0
  return turns >= value.length / 7
}

const URL_PASSWORD = /:\/\/([^\s:/@"'`]{0,100}):([^\s/"'`]{4,200})@([\w.-]+)/dg

/** The passwords of addresses. The rest of an address stays readable. */
export function* urlPasswords(text: string): Generator<Finding> {
  for (const match of text.matchAll(URL_PASSWORD)) {
    const [, user, value = '', host = ''] = match
    const isSample = value === user || /(^|\.)(example(\.\w+)?|test|invalid)$/.test(host)
    if (isSample || isPlaceholder(value) || /[{}<>[\]\\]/.test(value)) continue
    yield { start: match.indices![2]![0], value, label: `password@${host}` }
  }
}
