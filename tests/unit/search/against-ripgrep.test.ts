import { spawnSync } from 'node:child_process'
import { appendFileSync, renameSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { rgPath } from '@vscode/ripgrep'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { needs } from '../../support/limits.ts'
import { findings, openFolder } from './folder.ts'

const directory = fc.array(fc.constantFrom('a', 'b', '.c', '目录'), { maxLength: 3 })
const inDirectory = (name) => fc.tuple(directory, name).map((parts) => parts.flat().join('/'))
const file = inDirectory(fc.constantFrom('x.ts', 'y.log', 'z.md', 'b'))
const word = fc.constantFrom('alpha', 'Alpha', 'beta_1', 'gamma(', '用户', 'ÉTÉ', '42', ' ', '\n')
const text = fc.array(word, { maxLength: 12 }).map((words) => words.join(''))
const rule = fc.constantFrom(
  '*.log',
  '!y.log',
  'a/',
  '!a/',
  '/b',
  'b/x.ts',
  '**/.c',
  'a/**',
  '*.md',
  '!*.md',
)

const change = fc.oneof(
  { weight: 5, arbitrary: fc.tuple(fc.constant('write'), file, text) },
  fc.tuple(fc.constant('append'), file, text),
  fc.tuple(fc.constant('remove'), file),
  fc.tuple(fc.constant('removeParent'), file),
  fc.tuple(fc.constant('moveParent'), file, file),
  fc.tuple(fc.constant('move'), file, file),
  fc.tuple(
    fc.constant('write'),
    inDirectory(fc.constant('.gitignore')),
    fc.array(rule, { maxLength: 3 }).map((rules) => rules.join('\n')),
  ),
)

const atom = fc.constantFrom(
  ...String.raw`alpha Alph ta_1 gamma\( 用户 été \d+ \w+ \b \s .* [a-c] [^a] a? (42)? (alpha|用户) (?:beta_1)+ (ph|)`.split(
    ' ',
  ),
)
const sequence = fc.array(atom, { minLength: 1, maxLength: 3 }).map((atoms) => atoms.join(''))
const pattern = fc
  .tuple(
    fc.constantFrom('', '', '(?i)', '^'),
    sequence,
    fc.option(sequence),
    fc.constantFrom('', '', '$'),
  )
  .map(([start, first, second, end]) => `${start}${first}${second ? `|${second}` : ''}${end}`)

function apply(folder, [kind, name, other]) {
  const parent = (path) => folder.path(path.includes('/') ? dirname(path) : 'a')
  try {
    if (kind === 'write') folder.write({ [name]: other })
    if (kind === 'append') appendFileSync(folder.path(name), other)
    if (kind === 'remove') rmSync(folder.path(name), { recursive: true })
    if (kind === 'removeParent') rmSync(parent(name), { recursive: true })
    if (kind === 'moveParent') renameSync(parent(name), parent(other))
    if (kind === 'move') renameSync(folder.path(name), folder.path(other))
  } catch {
    // Many random changes cannot be made, such as moving what does not exist.
  }
}

function ripgrep(root, ...args) {
  const options = [
    '--no-config',
    '--hidden',
    '--no-ignore-global',
    '--path-separator=/',
    '-g',
    '!.git',
  ]
  const { stdout, stderr } = spawnSync(rgPath, [...options, ...args, '.'], {
    cwd: root,
    encoding: 'utf8',
  })
  expect(stderr).toBe('')
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => line.slice('./'.length))
    .sort()
}

test(
  'after any changes, glob and grep at once agree with ripgrep',
  needs('deepWatch'),
  async () => {
    const folder = openFolder()
    await fc.assert(
      fc.asyncProperty(fc.array(change, { maxLength: 6 }), pattern, async (changes, regex) => {
        for (const each of changes) apply(folder, each)
        const [listed, found] = await Promise.all([folder.glob('**'), folder.grep(regex)])
        expect(findings(listed)).toEqual(ripgrep(folder.root, '--files'))
        expect(findings(found)).toEqual(ripgrep(folder.root, '-n', '-e', regex))
      }),
      // The folder carries over from run to run, so a failure cannot be shrunk.
      { seed: 8, numRuns: 200, endOnFailure: true },
    )
  },
)
