const WORD = String.raw`\p{Alphabetic}\p{M}\p{Nd}\p{Pc}`

const POSIX_CLASSES: Record<string, string> = {
  alnum: 'a-zA-Z0-9',
  alpha: 'a-zA-Z',
  ascii: String.raw`\x00-\x7f`,
  blank: String.raw` \t`,
  cntrl: String.raw`\x00-\x1f\x7f`,
  digit: '0-9',
  graph: '!-~',
  lower: 'a-z',
  print: ' -~',
  punct: String.raw`!-/:-@\[-\x60{-~`,
  space: String.raw`\t-\r `,
  upper: 'A-Z',
  word: 'a-zA-Z0-9_',
  xdigit: '0-9a-fA-F',
}

/** JavaScript's words are ASCII only; ripgrep's hold the letters of every script. */
const UNICODE_WORDS: Record<string, string> = {
  '\\w': `[${WORD}]`,
  '\\W': `[^${WORD}]`,
  '\\b': `(?:(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}]))`,
  '\\B': `(?:(?<=[${WORD}])(?=[${WORD}])|(?<![${WORD}])(?![${WORD}]))`,
}

const RESPELLED: Record<string, string> = {
  '\\A': '^',
  '\\z': '$',
  '\\Z': '$',
  '(?P<': '(?<',
  '{': '\\{',
  '}': '\\}',
  ']': '\\]',
}

const ESCAPE = String.raw`\\[pPxu]\{[^}]*\}|\\[pP]\w|\\.`
const POSIX_CLASS = String.raw`\[:\w+:\]`
const CLASS = String.raw`\[\^?\]?(?:${POSIX_CLASS}|\\.|[^\]\\])*\]`
const TOKEN = new RegExp(String.raw`${ESCAPE}|${CLASS}|\(\?P<|\{\d+(?:,\d*)?\}|.`, 'gsu')
const CLASS_TOKEN = new RegExp(String.raw`${ESCAPE}|${POSIX_CLASS}|.`, 'gsu')

function property(name: string): string {
  try {
    RegExp(`\\p{${name}}`, 'u')
    return name
  } catch {
    return `Script=${name}`
  }
}

function translateEscape(token: string): string {
  const [, letter = '', argument] = /^\\(.)\{?(.*?)\}?$/su.exec(token) ?? []
  if (argument) return /p/i.test(letter) ? `\\${letter}{${property(argument)}}` : `\\u{${argument}}`
  // JavaScript refuses a needless backslash, as in `\"` or `\-`.
  return /[^a-z0-9]/i.test(letter) ? RegExp.escape(letter) : token
}

function translateClass(token: string, isUnicode: boolean): string {
  const opening = token.startsWith('[^') ? '[^' : '['
  const members = token.slice(opening.length, -1).match(CLASS_TOKEN) ?? []
  const isSet = (member = ''): boolean => /^(\\[wdsp]|\[:)/i.test(member)
  const translated = members.map((member, at) => {
    if (member === '-' && (isSet(members[at - 1]) || isSet(members[at + 1]))) return '\\-'
    if (member === '\\w' && isUnicode) return WORD
    if (member.startsWith('\\')) return translateEscape(member)
    return member === ']' ? '\\]' : (POSIX_CLASSES[member.slice(2, -2)] ?? member)
  })
  return `${opening}${translated.join('')}]`
}

function translateToken(token: string, isUnicode: boolean): string {
  const known = (isUnicode ? UNICODE_WORDS[token] : undefined) ?? RESPELLED[token]
  if (known !== undefined) return known
  if (token.length === 1) return token
  if (token.startsWith('[')) return translateClass(token, isUnicode)
  return token.startsWith('\\') ? translateEscape(token) : token
}

/** Turns the syntax that models know from ripgrep into JavaScript's, for text of any script and for ASCII. */
export function translate(pattern: string): {
  source: string
  asciiSource: string
  ignoresCase: boolean
} {
  const [prefix = '', flags = ''] = /^\(\?([imsu]+)\)/.exec(pattern) ?? []
  // A leading `.*` changes no line's verdict, but makes the test quadratic.
  const body = pattern.slice(prefix.length).replace(/^\.\*\??(?![*+?{])/, '')
  const tokens = body.match(TOKEN) ?? []
  if (tokens.some((token) => token === '\n' || token === '\\n')) {
    throw new Error('A pattern matches within one line, so it cannot hold a line break.')
  }
  return {
    source: tokens.map((token) => translateToken(token, true)).join(''),
    asciiSource: tokens.map((token) => translateToken(token, false)).join(''),
    ignoresCase: flags.includes('i'),
  }
}
