import { spawnSync } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseCommandLine } from '../../../src/main/policy/command/command-line.ts'
import { explainCommand } from '../../../src/main/policy/explain.ts'
import { patternOf, withPattern } from '../../../src/shared/rule-text.ts'
import { isWine, needs } from '../../support/limits.ts'
import { commandIn, policyFor, prefix, rule } from './support.ts'

const SEED = 20_270_102
/** Each look at the disk is slow under Wine. */
const runs = (count) => (isWine ? count / 10 : count)
const rules = [rule('allow', prefix('git status')), rule('allow', prefix('okay'))]

const blank = fc.constantFrom('', ' ', '\t', '  ', ' \\\n', ' \\\n ')
const joiner = fc.constantFrom(
  ';',
  '&',
  '&&',
  '||',
  '|',
  '|&',
  '\n',
  '\r\n',
  '\n\n',
  ' # a\n',
  ' # a\\\n',
)
const allowed = fc.constantFrom(
  'git status',
  "git status 'a b'",
  'okay "a"',
  'okay 2>&1',
  'okay >/dev/null',
  'okay > /tmp/log 2>&1',
  'okay | tail -5',
  'cd . && okay',
  'CI=1 okay',
  'timeout 5 okay',
  '(okay)',
  'okay "$(cat <<\'E\'\na\nE\n)"',
)
const other = fc.constantFrom(
  'touch p',
  '\\touch p',
  '"touch" p',
  '(touch p)',
  '{ touch p; }',
  'A=1 touch p',
  '> p',
  './okay',
  '$A',
  '[ a > p ]',
  'okay > p',
  'okay 2>>p',
  'okay >&p',
  'okay | tee p',
  'okay "$(touch p)"',
  'PATH=. okay',
  'cd /srv',
  'cat <<E\n$(touch p)\nE\n',
  'okay "$(cat <<E\n$(touch p)\nE\n)"',
  'okay "$(cat <<\'E\'\na\nE\ntouch p\nE\n)"',
  '! touch p',
)

test('no command joined to an allowed one runs unasked', async () => {
  const { command } = policyFor()
  for (const line of new Set(fc.sample(allowed, { seed: SEED, numRuns: 200 }))) {
    expect([line, (await command(line, { rules })).action]).toEqual([line, 'allow'])
  }
  await fc.assert(
    fc.asyncProperty(
      allowed,
      blank,
      joiner,
      blank,
      other,
      fc.boolean(),
      async (a, before, join, after, b, isFirst) => {
        const line = (isFirst ? [b, a] : [a, b]).join(before + join + after)
        expect((await command(line, { rules })).action).toBe('ask')
      },
    ),
    { seed: SEED, numRuns: runs(2000) },
  )
})

const SIGNS = ' \t\r\n\v\u00a0\u3000\u2028\ufeff\u200b;\'"\\#$`(){}[]!%@,:=a1中'.split('')
const PHRASES = `&&|okay| okay |;okay|other|-b|==|=~|'a b'|"a b"|""|\\\n|\\ |\\;|\\"| | `.split('|')
const piece = fc.constantFrom(...SIGNS, ...PHRASES)
const soup = fc
  .array(piece, { maxLength: 8 })
  .map((pieces) => `okay ${pieces.join('')}`)
  // What runs in the background prints in no fixed order.
  .filter((line) => !line.includes('\\&&'))

test('what a rule allows is, word for word, what bash runs', needs('unixBash'), async () => {
  const { command, root } = policyFor()
  const cases = []
  for (const line of new Set(fc.sample(soup, { seed: SEED, numRuns: 8000 }))) {
    if ((await command(line, { rules })).action !== 'allow') continue
    const { invocations } = await parseCommandLine(commandIn(root, line))
    cases.push({
      line,
      ran: invocations
        .filter(({ words }) => words[0]?.text !== ':')
        .map(({ words }) => words.map(({ text }) => `<${text}>`).join(''))
        .join(''),
    })
  }
  // With no PATH, the one thing that these lines can run is the function that prints its words.
  const script = `PATH=; okay() { printf '<%s>' okay "$@"; }
    while IFS= read -r -d '' line; do eval "$line" 2>&1; printf '\\0'; done`
  const input = cases.map(({ line }) => `${line}\0`).join('')
  const ran = spawnSync('bash', ['--norc', '-c', script], {
    input,
    cwd: root,
    encoding: 'utf8',
  }).stdout.split('\0')
  expect(cases.length).toBeGreaterThan(300)
  expect(
    cases.flatMap((found, at) => (found.ran === ran[at] ? [] : [{ ...found, bash: ran[at] }])),
  ).toEqual([])
})

test('any text gets a verdict and an explanation', async () => {
  const { command, root } = policyFor({ a: '' })
  const word = fc.oneof(
    piece,
    fc.constantFrom(
      'rm -r ',
      'cp ',
      'cd ',
      'find ',
      'env ',
      'xargs ',
      'bash -c ',
      'eval ',
      '*',
      '/',
      '>',
      '<<',
      '|',
      '$(',
      '${',
      '\0',
    ),
  )
  await fc.assert(
    fc.asyncProperty(
      fc.array(word, { maxLength: 12 }),
      fc.constantFrom('bash', 'powershell'),
      async (words, syntax) => {
        const line = words.join('')
        expect(['ask', 'refuse']).toContain((await command(line, {}, { syntax })).action)
        const effect = commandIn(root, line, { syntax })
        const { parts } = await explainCommand(effect, root)
        // What changes nothing needs no sentence, but what could not be read must say so.
        if (!(await parseCommandLine(effect)).isParsed) expect(parts).not.toEqual([])
      },
    ),
    { seed: SEED, numRuns: runs(1500) },
  )
})

test.each([
  ['nested substitutions', `${'echo $('.repeat(3000)}a${')'.repeat(3000)}`],
  ['a chain of wrappers', `${'eval '.repeat(5000)}ls`],
  ['a syntax error', 'echo "a'],
  ['two megabytes', `echo ${'a'.repeat(2_000_000)}`],
])('what cannot be read asks, even in auto mode: %s', async (_, line) => {
  expect(await policyFor().command(line, { mode: 'auto' })).toMatchObject({ action: 'ask' })
})

test('a command rule survives being shown and typed again', () => {
  const words = fc.array(fc.string({ minLength: 1 }), { minLength: 1, maxLength: 5 })
  fc.assert(
    fc.property(words, fc.boolean(), (words, isExact) => {
      const match = { kind: 'command', words, isExact }
      expect(withPattern(match, patternOf(match))).toEqual(match)
    }),
    { seed: SEED },
  )
})

test('a command is parsed once, and again only if a folder that it enters has appeared', async () => {
  const { root } = policyFor()
  const effect = commandIn(root, 'cd sub; rm a')
  const line = await parseCommandLine(effect)
  expect(await parseCommandLine(effect)).toBe(line)
  expect(line.invocations[1].cwd).toBe(root)
  mkdirSync(join(root, 'sub'))
  expect((await parseCommandLine(effect)).invocations[1].cwd).toBe(join(root, 'sub'))
})
