import { type AST, RegExpParser } from '@eslint-community/regexpp'
import { messageOf } from '../../../shared/phrase.ts'
import type { Need } from '../index/grams.ts'
import { translate } from './regex-dialect.ts'

export interface Pattern {
  /** Tests one line, without its line end. */
  line: RegExp
  /** The same for a line of ASCII, and quicker. */
  asciiLine: RegExp
  need: Need
  /** Finds, in a whole text, the lines that are worth testing. Null if that is all of them. */
  scout: RegExp | null
  /**
   * For each alternative, its parts between one `.*` and the next. Looking for them in turn rules
   * a long line out in linear time, where the whole pattern would take quadratic time.
   */
  stages: RegExp[][]
}

const NOTHING: Need = { all: [] }
/** The scout runs without the watchdog, so what it does at each place must be bounded. */
const MAX_RUN = 32

function needOfAlternatives(alternatives: AST.Alternative[], ignoresCase: boolean): Need {
  const needs = alternatives.map(({ elements }) => needOfSequence(elements, ignoresCase))
  if (needs.includes(NOTHING)) return NOTHING
  return needs.length === 1 ? needs[0]! : { any: needs }
}

function needOfSequence(elements: AST.Element[], ignoresCase: boolean): Need {
  const needs: Need[] = []
  let literal = ''
  for (const element of elements) {
    const character = literalOf(element, ignoresCase)
    if (character === null) needs.push(literal, needOfElement(element, ignoresCase))
    literal = character === null ? '' : literal + character
  }
  const all = [...needs, literal].filter((need) => need !== '' && need !== NOTHING)
  return all.length > 1 ? { all } : (all[0] ?? NOTHING)
}

function needOfElement(element: AST.Element, ignoresCase: boolean): Need {
  if (element.type === 'Quantifier' && element.min > 0) {
    return needOfSequence([element.element], ignoresCase)
  }
  if (element.type === 'CapturingGroup' || (element.type === 'Group' && !element.modifiers)) {
    return needOfAlternatives(element.alternatives, ignoresCase)
  }
  return NOTHING
}

/** Signatures ignore the case of ASCII only, so other letters count only where case matters. */
function literalOf(element: AST.Element, ignoresCase: boolean): string | null {
  if (element.type !== 'Character') return null
  const character = String.fromCodePoint(element.value)
  return ignoresCase && element.value > 0x7f && /\p{Cased}/u.test(character) ? null : character
}

const shortest = (literals: string[]): number => Math.min(...literals.map(({ length }) => length))

/** Literals of which every matching line holds one, as long as can be had. */
function landmarksOf(need: Need): string[] {
  if (typeof need === 'string') return [need]
  if ('any' in need) return need.any.flatMap(landmarksOf)
  return need.all
    .map(landmarksOf)
    .reduce((best, next) => (shortest(next) > shortest(best) ? next : best), [''])
}

/** For want of a literal: the longest run of one class that a match must hold, such as `\d{7}`. */
function runOf({ elements }: AST.Alternative): string {
  const [longest] = elements
    .filter((each) => each.type === 'Quantifier')
    .filter(({ min, element }) => min > 1 && element.type.startsWith('Character'))
    // A Unicode property is slower to scan for than the lines are to test.
    .filter(({ raw }) => !/\\p/i.test(raw))
    .sort((a, b) => b.min - a.min)
  return longest ? `${longest.element.raw}{${Math.min(longest.min, MAX_RUN)}}` : ''
}

function stagesOf({ elements }: AST.Alternative, flags: string): RegExp[] {
  const parts = elements.map(({ raw }) => (/^\.[*+]\??$/.test(raw) ? '\n' : raw))
  const sources = parts.join('').split('\n')
  return sources.length > 1 ? sources.map((source) => new RegExp(source, `g${flags}`)) : []
}

/** Compiles a pattern as ripgrep would read it. Throws an error that says what is wrong with it. */
export function compilePattern(written: string): Pattern {
  const { source, asciiSource, ignoresCase } = translate(written)
  const flags = ignoresCase ? 'isu' : 'su'
  try {
    const line = new RegExp(source, flags)
    const tree = new RegExpParser().parsePattern(source, 0, undefined, { unicode: true })
    const need = needOfAlternatives(tree.alternatives, ignoresCase)
    const literals = landmarksOf(need).map((literal) => RegExp.escape(literal))
    const landmarks = literals.includes('') ? tree.alternatives.map(runOf) : literals
    const scout = landmarks.includes('') ? null : new RegExp(landmarks.join('|'), `g${flags}`)
    const hasBackreference = /\\[1-9k]/.test(source)
    const stages = hasBackreference ? [[]] : tree.alternatives.map((each) => stagesOf(each, flags))
    return { line, asciiLine: new RegExp(asciiSource, flags), need, scout, stages }
  } catch (cause) {
    const reason = messageOf(cause).split(': ').at(-1)
    throw new Error(
      `The pattern is not a valid regular expression: ${reason}. To match one of ( ) [ ] { } . * + ? | ^ $ \\ itself, put a backslash before it.`,
      { cause },
    )
  }
}
