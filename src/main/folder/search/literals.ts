/** What a match must contain: a literal, all of several needs, or any of them. */
export type Need = string | { all: Need[] } | { any: Need[] }

const NOTHING: Need = { all: [] }

const ESCAPE = String.raw`\\(?:[pPxuUbB]\{[^}]*\}|[pP]\w|x..|u.{4}|U.{8}|\d+|k<\w+>|.)`
const CLASS = String.raw`\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\\[\]])*\]`
const OPENING = String.raw`\((?:\?(?:[imsU]*:|[imsU]+\)|P?<\w+>|<?[=!]))?`
const REPEAT = String.raw`(?:[?*+]|\{\d+(?:,\d*)?\})[?+]?`
const TOKEN = new RegExp(`${ESCAPE}|${CLASS}|${OPENING}|${REPEAT}|.`, 'gsu')
/** Syntax that changes how the rest is read, or that the tokens above do not cover. */
const UNKNOWN = /^(\[|\\[QEcgoN]|\\k)$/

export const tokensOf = (pattern: string): string[] => pattern.match(TOKEN) ?? []

function characterOf(token: string, ignoresCase: boolean): string | null {
  const character = /^(?:\\([^\w\s<>])|([^\\.^$[(){}|?*+\r\n]))$/u.exec(token)?.slice(1).join('')
  // Only the case of ASCII letters can be ignored in a file's bytes or its signature.
  return !character || (ignoresCase && /(?![a-zA-Z])\p{Cased}/u.test(character)) ? null : character
}

/** Reads up to the bracket that closes the group, or to the end. */
function readGroup(tokens: string[], ignoresCase: boolean): Need {
  const branches: Need[] = []
  let needs: Need[] = []
  let literal = ''
  for (;;) {
    const token = tokens.shift() ?? ')'
    const group = token[0] === '(' && !token.endsWith(')') && readGroup(tokens, ignoresCase)
    let repeats = ''
    while (!/^[|)]$/.test(token) && /^([?*+]|\{\d)/.test(tokens[0] ?? '')) repeats += tokens.shift()
    const isOptional = /[?*]|\{0/.test(repeats)
    const character = isOptional ? null : characterOf(token, ignoresCase)
    literal += character ?? ''
    if (character && !repeats) continue
    if (literal) needs.push(literal)
    literal = ''
    if (group && group !== NOTHING && !isOptional && !/[=!]$/.test(token)) needs.push(group)
    if (token !== '|' && token !== ')') continue
    branches.push(needs.length > 0 ? { all: needs } : NOTHING)
    needs = []
    if (token === ')') return branches.includes(NOTHING) ? NOTHING : { any: branches }
  }
}

/** The literals that every match certainly holds. Where the syntax leaves a doubt, there are none. */
export function needOf(pattern: string, ignoresCase: boolean): Need {
  const tokens = tokensOf(pattern)
  const isUnknown = (token: string, at: number): boolean =>
    UNKNOWN.test(token) ||
    (token === '(' && /^[?*]/.test(tokens[at + 1] ?? '')) ||
    (token === '{' && /^[\d\s,]$/.test(tokens[at + 1] ?? '') && tokens.includes('}', at))
  if (tokens.some(isUnknown)) return NOTHING
  return readGroup(tokens, ignoresCase || tokens.some((token) => /^\(\?[msU]*i/.test(token)))
}

const shortest = (literals: string[]): number =>
  Math.min(...literals.map((literal) => Buffer.byteLength(literal)))

function longestOf(need: Need): string[] {
  if (typeof need === 'string') return [need]
  if ('any' in need) return need.any.flatMap(longestOf)
  return need.all
    .map(longestOf)
    .reduce((best, next) => (shortest(next) > shortest(best) ? next : best), [''])
}

/** Literals of three bytes or more, of which every match holds one. Empty if there are no such. */
export function landmarksOf(need: Need): string[] {
  const landmarks = longestOf(need)
  return shortest(landmarks) < 3 ? [] : landmarks
}
