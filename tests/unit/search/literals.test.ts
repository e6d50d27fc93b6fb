import { spawnSync } from 'node:child_process'
import { rgPath } from '@vscode/ripgrep'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { filterOf, testOf } from '../../../src/main/folder/index/grams.ts'
import { landmarksOf, needOf } from '../../../src/main/folder/search/literals.ts'

test.each([
  [String.raw`function\s+load\(`, ['function']],
  ['(open|close)d?', ['open', 'close']],
  ['colou?r', ['colo']],
  ['用户', ['用户']],
  ['(?!never)abc', ['abc']],
  ['abc|\\d', []],
  ['(?x) a b c', []],
  ['(?i)été', []],
  [String.raw`\Qabc\E`, []],
  ['[a[bcd]efg]', []],
])('a match of %s holds one of %j', (pattern, expected) => {
  expect(landmarksOf(needOf(pattern, false))).toEqual(expected)
})

const WORDS = ['abc', 'ABC', 'ab', 'c', 'kkk', 'kk\u212a', 'été', 'ÉTÉ', '用户', '1', ' ', '{', ']']
const LINES = WORDS.flatMap((a) => WORDS.flatMap((b) => [a + b, `${a}${b}abc`]))
const SYNTAX = String.raw`? * + {0} {2} {0,1} {,2} +? | ( ) (?: (?i) (?i: (?x) (?! (?= (?<n> [ ] [^ [abc] [[:alpha:]] . \w \b \x61 \x{61} \141 \1 \pL \Q \E \b{start} \< \{ # ^`

test('no line that ripgrep matches is ruled out by its filter', () => {
  const part = fc.oneof(fc.constantFrom(...WORDS), fc.constantFrom(...SYNTAX.split(' ')))
  const filters = LINES.map((line) => filterOf(Buffer.from(line)))
  fc.assert(
    fc.property(
      fc.array(part, { minLength: 2, maxLength: 5 }),
      fc.boolean(),
      (parts, ignoresCase) => {
        const pattern = parts.join('')
        const mayHold = testOf(needOf(pattern, ignoresCase))
        const input = LINES.filter((_, at) => !mayHold(filters[at])).join('\n')
        fc.pre(input !== '')
        const args = ['--no-config', '--engine=auto', ignoresCase ? '-i' : '-s', '-e', pattern, '-']
        expect(spawnSync(rgPath, args, { input, encoding: 'utf8' }).stdout, pattern).toBe('')
      },
    ),
    { seed: 3, numRuns: Number(process.env.RUNS ?? 400) },
  )
})
