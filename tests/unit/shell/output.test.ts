import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { ByteTail } from '../../../src/main/shell/byte-tail.ts'
import { parseDeclarations, quoteForBash } from '../../../src/main/shell/bash-script.ts'
import { markerReader } from '../../../src/main/shell/markers.ts'
import { OutputFolder } from '../../../src/main/shell/output-folder.ts'
import { Output } from '../../../src/main/shell/output.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { someBash } from './harness.ts'

const seed = 20270102

function outputOf(text, folder = new OutputFolder(tempFolder()), size = 4095) {
  const output = new Output(folder)
  const bytes = Buffer.from(text)
  for (let at = 0; at < bytes.length; at += size) output.push(bytes.subarray(at, at + size))
  return output
}

test.each([
  ['a\r\nb\r\r\n', 'a\nb\n'],
  ['1%\r50%\r\x1b[Kdone\r', 'done'],
  ['\x1b[2K\x1b[1Gold\x1b[2K\x1b[1Gnew', 'new'],
  ['\x1b]8;;http://a.test\x1b\\link\x1b]8;;\x07', 'link'],
  ['N\bNA\bA 中\b文', 'NA 文'],
  ['\x1b(B\x1b[?25la\0\x07\tb', 'a\tb'],
  ['\x1b]0;never closed\nnext', '\nnext'],
])('%j reads as %j', async (printed, text) => {
  expect(await outputOf(printed).read(1000, true)).toBe(text)
})

test('a read between the bytes of a character keeps it for the next', async () => {
  const output = outputOf(Buffer.from([0x61, 0xe4]))
  expect(output.live()).toBe('a')
  expect(await output.read(1000, false)).toBe('a')
  output.push(Buffer.from([0xb8, 0xad]))
  expect(await output.read(1000, true)).toBe('中')
})

test('any output fits the limit with both ends whole, and its file holds all of it', async () => {
  const unit = fc.constantFrom('x', 'line\n', '中文', '😀', '行😀\n')
  const property = fc.asyncProperty(
    unit,
    fc.integer({ min: 1, max: 300_000 }),
    async (part, count) => {
      const folder = new OutputFolder(tempFolder())
      const text = `<${part.repeat(count)}>`
      const result = await outputOf(text, folder).read(50_000, true)
      const [beginning, end] = result.split(/\n\[\.\.\. cut.*\]\n/)
      const kept = end === undefined ? result : readFileSync(join(folder.path, '1.log'), 'utf8')
      return (
        kept === text &&
        result.length <= 50_000 &&
        result.length > Math.min(text.length - 1, 45_000) &&
        result.isWellFormed() &&
        text.startsWith(beginning) &&
        text.endsWith(end ?? '')
      )
    },
  )
  await expect(fc.assert(property, { seed, numRuns: 40 })).resolves.toBeUndefined()
})

test('only the newest files are kept, and one that cannot be written costs no result', async () => {
  const folder = new OutputFolder(tempFolder())
  for (let count = 0; count < 12; count++) await outputOf('x'.repeat(2000), folder).read(1000, true)
  expect(readdirSync(folder.path)).toHaveLength(8)
  const missing = new OutputFolder(join(folder.path, 'missing'))
  expect(await outputOf('x'.repeat(2000), missing).read(1000, true)).toContain('could not be saved')
})

test('a marker is found wherever the chunks are cut, and a look-alike is only output', () => {
  const noise = fc.array(
    fc.constantFrom('a', '\x1b', '\x07', '\x1b]7770;', '\x1b]7770;41;0;0;a\n\x07'),
  )
  const property = fc.property(
    noise,
    noise,
    fc.integer({ min: 1, max: 30 }),
    (before, after, size) => {
      const bytes = Buffer.from(`${before.join('')}\x1b]7770;42;7;1;a\n\x07${after.join('')}.`)
      let seen = ''
      const read = markerReader(
        '42',
        (output) => (seen += output.toString()),
        (marker) => (seen += `<${marker.exitCode}>`),
      )
      for (let at = 0; at < bytes.length; at += size) read(bytes.subarray(at, at + size))
      expect(seen).toBe(`${before.join('')}<7>${after.join('')}.`)
    },
  )
  fc.assert(property, { seed })
})

test.each(['C', 'C.UTF-8'])('any value survives quoting, bash and parsing under %s', (LANG) => {
  const pieces = [
    '\n',
    '"',
    "'",
    '\\',
    '$(x)',
    '`',
    '\x1b',
    '\x02',
    '中',
    ' ',
    '~',
    'declare -x B="',
  ]
  const value = fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(''))
  const values = fc.sample(value, { seed, numRuns: 200 })
  const variables = Object.fromEntries(values.map((text, index) => [`V${index}`, text]))
  const script = Object.entries(variables).map(
    ([name, text]) => `export ${name}=${quoteForBash(text)}`,
  )
  const printed = execFileSync(someBash().path, ['--norc'], {
    input: `${script.join(';')}; export -p`,
    env: { LANG },
  })
  expect(parseDeclarations(printed).exported).toMatchObject(variables)
  expect(parseDeclarations(printed).exported.B).toBeUndefined()
})

test('a tail holds the end of whatever passed through it', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 9 }), fc.array(fc.string()), (kept, parts) => {
      const tail = new ByteTail(kept)
      for (const part of parts) tail.append(part)
      expect(tail.last()).toBe(parts.join('').slice(-kept))
      expect(tail.last(1)).toBe(parts.join('').slice(-1))
    }),
    { seed: 1 },
  )
})
