import type { Word } from './words.ts'

/** Option names with spaces between them, such as `-o --output`. */
export type OptionNames = string

/** A program's name however it was reached: by a path, in capitals or with Windows' ending. */
export const programName = (word: Word | undefined): string =>
  (word?.text.split(/[\\/]/).at(-1) ?? '').toLowerCase().replace(/\.(exe|com|cmd|bat)$/, '')

export const isOption = (text: string): boolean => text.length > 1 && text.startsWith('-')

/** Short options may be bundled, and long ones shortened or given a value with `=`. */
export function spellsOption(text: string, name: string): boolean {
  if (name.startsWith('--')) return /^--[^=]/.test(text) && name.startsWith(text.split('=', 1)[0]!)
  if (!/^-.$/.test(name)) return text === name
  return /^-[a-z\d]+/i.exec(text)?.[0].includes(name[1]!) ?? false
}

export const hasOption = (words: readonly Word[], names: OptionNames = ''): boolean =>
  names !== '' && names.split(' ').some((name) => words.some((w) => spellsOption(w.text, name)))

/** Whether the word after this option is its value. */
function takesNext(text: string, valued: OptionNames = ''): boolean {
  const names = valued.split(' ')
  if (names.includes(text)) return true
  if (!/^-[a-z\d]+$/i.test(text)) return false
  const firstValued = text.split('').findIndex((letter) => names.includes(`-${letter}`))
  return firstValued === text.length - 1
}

/** Where the first word that is neither an option nor an option's value stands. */
export function skipOptions(words: readonly Word[], from: number, valued?: OptionNames): number {
  let at = from
  while (at < words.length && isOption(words[at]!.text)) {
    if (words[at]!.text === '--') return at + 1
    at += takesNext(words[at]!.text, valued) ? 2 : 1
  }
  return at
}

/**
 * Whether a flag is certainly in effect: spelt in full, not the value of another option, not after
 * `--`, and with nothing that could turn it off. For flags that make a program do less.
 */
export function surelyHas(words: readonly Word[], flags: OptionNames, valued = ''): boolean {
  const names = flags.split(' ')
  const takesValue = (text: string) => valued.split(' ').some((name) => name.startsWith(text))
  let isThere = false
  for (let at = 0; at < words.length && words[at]!.text !== '--'; at++) {
    const { text, isKnown, glob } = words[at]!
    if (!isKnown || /^[-*?[]/.test(glob ?? '') || text.startsWith('--no')) return false
    if (!isOption(text)) continue
    const bundle = text.startsWith('--') ? [text] : Array.from(text.slice(1), (sign) => `-${sign}`)
    const value = bundle.findIndex(takesValue)
    isThere ||= bundle.slice(0, value < 0 ? undefined : value).some((name) => names.includes(name))
    if (value === bundle.length - 1) at++
  }
  return isThere
}

export function operandsOf(words: readonly Word[], valued?: OptionNames): Word[] {
  const operands: Word[] = []
  for (let at = 0; at < words.length; at++) {
    const word = words[at]!
    if (word.text === '--') return operands.concat(words.slice(at + 1))
    if (!isOption(word.text)) operands.push(word)
    else if (takesNext(word.text, valued)) at++
  }
  return operands
}

/** The values given to these options, as in `-o a`, `-oa`, `--output=a` and `of=a`. */
export function valuesOf(words: readonly Word[], names: OptionNames = ''): Word[] {
  if (names === '') return []
  const prefixes = names.split(' ').map((name) => (/^-.$|=$/.test(name) ? name : `${name}=`))
  return words.flatMap((word, at) => {
    if (takesNext(word.text, names)) return words.slice(at + 1, at + 2)
    const prefix = prefixes.find((start) => word.text.startsWith(start))
    return prefix ? [{ text: word.text.slice(prefix.length), isKnown: word.isKnown }] : []
  })
}
