import { execFileSync } from 'node:child_process'
import { renameSync } from 'node:fs'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { grep } from '../../../src/main/tools/grep.ts'
import { RESULT_CAP } from '../../../src/main/tools/tool.ts'
import { findings, openFolder } from './folder.ts'

const CHINESE = '我是小明，来自三年二班。今天的天气很好，我们一起去公园散步，然后回家写作业。'
const JAPANESE = 'これは日本語の文章です。今日は天気がいいので、みんなで公園へ散歩に行きましょう。'

test('text is found, and shown, in the encoding that it was saved in', async () => {
  const folder = openFolder({
    bom: `\ufeff${CHINESE}\r\n`,
    gbk: iconv.encode(`${CHINESE}\r\n`, 'gbk'),
    late: iconv.encode(`${'code\n'.repeat(300_000)}${CHINESE}\n`, 'gbk'),
    sjis: iconv.encode(`${JAPANESE}\n`, 'shift_jis'),
    wide: iconv.encode(`${'上\r\n'.repeat(300_000)}${CHINESE}\r\n`, 'utf-16le', { addBOM: true }),
    wideBe: iconv.encode(CHINESE, 'utf-16be', { addBOM: true }),
  })
  const expected = ['bom:1', 'gbk:1', 'late:300001', 'wide:300001', 'wideBe:1']
  for (const pattern of [
    '小明',
    '^我是.*作业。$',
    '三年',
    '(?<=是)小明',
    '^\\p{Han}{4}，',
    '我.小',
  ]) {
    expect(findings(await folder.grep(pattern))).toEqual(expected.map((at) => `${at}:${CHINESE}`))
  }
  expect(await folder.grep('日本語')).toBe(`sjis:1:${JAPANESE}`)
})

test('lines end at LF, CRLF, or in a file that has nothing else at CR', async () => {
  const folder = openFolder({ cr: 'a\r\rend\r', crlf: 'a\r\n\r\nend\r\n', lf: 'a\n\nend' })
  expect(await folder.grep('^end$')).toBe('cr:3:end\ncrlf:3:end\nlf:3:end')
  expect(await folder.grep('^$')).toBe('cr:2:\ncrlf:2:\nlf:2:')
})

test('path and glob narrow a search', async () => {
  const names = ['a.ts', 'dist/d.js', 'src/b.test.ts', 'src/b.ts', 'src/ui/c.tsx']
  const folder = openFolder({
    '.gitignore': 'dist',
    ...Object.fromEntries(names.map((name) => [name, 'word'])),
  })
  const table = [
    { input: { path: '' }, expected: ['a.ts', 'src/b.test.ts', 'src/b.ts', 'src/ui/c.tsx'] },
    { input: { glob: '*.tsx' }, expected: ['src/ui/c.tsx'] },
    { input: { glob: '*.{ts,tsx}, !*.test.ts' }, expected: ['a.ts', 'src/b.ts', 'src/ui/c.tsx'] },
    { input: { glob: 'src/ui/**/*.tsx, ./*.ts' }, expected: ['a.ts', 'src/ui/c.tsx'] },
    { input: { glob: 'src/ui/*.tsx src/*.test.ts' }, expected: ['src/b.test.ts', 'src/ui/c.tsx'] },
    { input: { include: 'a.ts,b.ts' }, expected: ['a.ts', 'src/b.ts'] },
    { input: { type: 'ts', glob: '!b*' }, expected: ['a.ts', 'src/ui/c.tsx'] },
    { input: { type: 'js' }, expected: [] },
    { input: { glob: '!src' }, expected: ['a.ts'] },
    { input: { glob: 'src/** !src/ui/** !*.test.ts' }, expected: ['src/b.ts'] },
    { input: { path: 'src', glob: 'ui/*' }, expected: ['src/ui/c.tsx'] },
    { input: { path: 'src', glob: 'src/ui/*' }, expected: ['src/ui/c.tsx'] },
    { input: { path: folder.path('src/ui') }, expected: ['src/ui/c.tsx'] },
    { input: { path: 'dist' }, expected: ['dist/d.js'] },
    { input: { path: 'dist/d.js' }, expected: ['dist/d.js'] },
  ]
  for (const { input, expected } of table) {
    const result = await folder.grep('word', { ...input, files_only: true })
    expect(findings(result), JSON.stringify(input)).toEqual(expected)
  }
})

test.each([
  ['(?i)HELLO', 'hello'],
  ['(?i)école', 'ÉCOLE'],
  ['(?i)300k', '300\u212a'],
  [String.raw`\b用户\b`, 'a 用户 b'],
  [String.raw`^\w+$`, '用户_1'],
  [String.raw`\p{Han}{2}`, '中文'],
  [String.raw`[\x{4e00}-\x{9fff}]`, '中'],
  [String.raw`[[:upper:]]\-\"[\w-.]+\"`, 'A-"a-b.c"'],
  ['interface{}', 'var x interface{}'],
  ['(?P<n>ab)c', 'abc'],
  [String.raw`(?<!\.)then(?=\()`, 'then()'],
  ['.*abc|xyz', 'xyz'],
  ['colou?r(ful)*', 'color'],
  ['[]x]', ']'],
  [String.raw`\b{start}foo`, 'a foo'],
  [String.raw`(\w)\1{2}`, 'zzz'],
])('%s finds %s', async (pattern, line) => {
  expect(await openFolder({ f: `-\n${line}\n` }).grep(pattern)).toBe(`f:2:${line}`)
})

test('bad input is refused with its cause', async () => {
  const folder = openFolder({ f: 'x' })
  await expect(folder.grep('call(')).rejects.toThrow(
    /not a valid regular expression: missing closing parenthesis/,
  )
  await expect(folder.grep('a\\nb')).rejects.toThrow('one line')
  await expect(folder.grep('x', { path: 'nowhere' })).rejects.toThrow('nowhere does not exist')
})

test('a pipe never blocks a search', needs('specialFiles'), async () => {
  const folder = openFolder({ f: 'x' })
  execFileSync('mkfifo', [folder.path('pipe')])
  expect(await folder.grep('x')).toBe('f:1:x')
  await expect(folder.grep('x', { path: 'pipe' })).rejects.toThrow('is a pipe')
})

test('a large log, one long line and a PNG give bounded results that say what is missing', async () => {
  const folder = openFolder({
    'app.log': `${`request ${'x'.repeat(300)}\n`.repeat(20_000)}fatal\n`,
    'min.js': `${'a'.repeat(3_000_000)}needle${'b'.repeat(2_000_000)}`,
    'logo.png': Buffer.from('\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01 needle', 'latin1'),
  })
  const many = await folder.grep('request')
  expect(many.length).toBeLessThan(RESULT_CAP)
  expect(many).toContain('more matches left out')
  expect(await folder.grep('fatal')).toBe('app.log:20001:fatal')
  expect(await folder.grep('needle')).toMatch(
    /^min\.js:1:\[2999880 characters left out\]a+needleb+\[\d+ characters left out\]$/,
  )
  expect(await folder.grep('needle', { path: 'logo.png' })).toContain('binary')
})

test('a pattern that backtracks without end names the file that it gave up on', async () => {
  const folder = openFolder({ bad: `${'a'.repeat(80)}!`, good: 'aaa' })
  expect(await folder.grep('^(a+)+$')).toBe('good:1:aaa')
  expect(await folder.grep('^(?=a)(a+)+$')).toMatch(/^good:1:aaa\n.*takes too long on them: bad\)$/)
})

test('Stop ends a search that is stuck', needs('specialFiles'), async () => {
  const folder = openFolder({ f: 'x' })
  const elsewhere = tempFolder({ 'sub/f': 'x' })
  execFileSync('mkfifo', [`${elsewhere}/sub/.gitignore`])
  const stop = new AbortController()
  setTimeout(() => stop.abort(new Error('Stopped')), 100)
  await expect(folder.grep('x', { path: elsewhere }, stop.signal)).rejects.toThrow('Stopped')
})

test.each(['.gitignore', 'sub/.gitignore'])(
  'a named pipe at %s holds no search up',
  needs('specialFiles'),
  async (pipe) => {
    const folder = openFolder({ 'sub/f': 'x', 'other/.gitignore': 'g', 'other/g': 'x' })
    execFileSync('mkfifo', [folder.path(pipe)])
    expect(await folder.grep('x')).toBe('sub/f:1:x')
    expect(await folder.grep('x', { path: 'sub' })).toBe('sub/f:1:x')
  },
)

test('a name that ends in .asar is a file or folder like any other', async () => {
  const folder = openFolder({ file: 'word', 'folder/inner': 'word' })
  for (const name of ['file', 'folder']) renameSync(folder.path(name), folder.path(`${name}.asar`))
  expect(await folder.grep('word')).toBe('file.asar:1:word\nfolder.asar/inner:1:word')
  for (const name of ['file', 'folder']) renameSync(folder.path(`${name}.asar`), folder.path(name))
})

test('lines of a large file are numbered alike in each encoding', async () => {
  const lines = Array.from({ length: 20_000 }, (_, at) => `${CHINESE} entry_${at + 1};`)
  const text = lines.join('\r\n')
  const folder = openFolder({ bom: `\ufeff${text}`, gbk: iconv.encode(text, 'gbk'), plain: text })
  for (const line of [7, 1, 1500, 15_432, 20_000]) {
    const expected = ['bom', 'gbk', 'plain'].map((name) => `${name}:${line}:${lines[line - 1]}`)
    expect(findings(await folder.grep(`entry_${line};$`))).toEqual(expected)
  }
})

test('a pattern with .* is not given up on a minified line', async () => {
  const imports = 'import a from "b";'.repeat(100_000)
  const folder = openFolder({ 'no.js': `from "zod";${imports}`, 'yes.js': `${imports} from "zod"` })
  expect(await folder.grep('import .* from .zod.', { files_only: true })).toBe('yes.js')
})

test('an ASCII pattern spans other scripts, and text with NULs is still text', async () => {
  const line = `open(${CHINESE}) end`
  const folder = openFolder({
    gbk: iconv.encode(line, 'gbk'),
    noBom: iconv.encode(`${line}\n${'more text\n'.repeat(20)}`, 'utf-16le'),
    stray: `${line}\n${'log\n'.repeat(50)}\0\n`,
    strayLate: `${line}\n${'log\n'.repeat(50_000)}\0\n`,
    utf8: line,
  })
  const expected = ['gbk', 'noBom', 'stray', 'strayLate', 'utf8'].map((name) => `${name}:1:${line}`)
  for (const pattern of ['open', 'open.*end', String.raw`\([^)]+\) end$`, '(?<=n).+end']) {
    expect(findings(await folder.grep(pattern)), pattern).toEqual(expected)
  }
  expect(await folder.grep('open.*never')).toMatch(/^No matches/)
})

test.each([
  [{ pattern: 'TWO', '-i': true, '-n': true }, 'f:2:two'],
  [{ pattern: 'TWO', ignoreCase: true, '-n': false }, 'f:two'],
  [{ pattern: 'two', '-C': 1 }, 'f-1-one\nf:2:two\nf-3-三'],
  [{ pattern: 'one|five', '-A': 1 }, 'f:1:one\nf-2-two\n--\nf:5:five.'],
  [{ pattern: 'four', context: 1, '-B': 0 }, 'f:4:four\nf-5-five.'],
  [{ pattern: 'one\\ntwo', multiline: true }, 'f:1:one\nf:2:two'],
  [{ pattern: 'two.*four', multiline: true }, 'f:2:two\nf:3:三\nf:4:four'],
  [{ pattern: 'o', output_mode: 'count' }, 'f:3'],
  [{ pattern: 'o', output_mode: 'files_with_matches' }, 'f'],
  [{ pattern: '.', literal: true }, 'f:5:five.'],
  [
    { pattern: 'o', head_limit: 1 },
    'f:1:one\n... (more matches left out after these 1; narrow the search)',
  ],
])(
  '%j is honoured in UTF-8 and UTF-16, with LF and CRLF',
  async ({ pattern, ...more }, expected) => {
    const text = 'one\ntwo\n三\nfour\nfive.\n'
    const crlf = text.replaceAll('\n', '\r\n')
    for (const f of [text, crlf, iconv.encode(crlf, 'utf-16le', { addBOM: true })]) {
      expect(await openFolder({ f }).grep(pattern, more)).toBe(expected)
    }
  },
)

test('odd names and patterns stay text', needs('anyName'), async () => {
  const names = ['-v', 'a\nb', 'c:1:d', 'e f']
  const folder = openFolder(Object.fromEntries(names.map((name) => [name, '--files é'])))
  expect(await folder.grep('--files')).toBe(names.map((name) => `${name}:1:--files é`).join('\n'))
})

test('faulty lines in an ignore file stop no search', async () => {
  const folder = openFolder({ '.gitignore': '{a\n[z-a]\nout\n', f: 'word', out: 'word' })
  expect(await folder.grep('word')).toBe('f:1:word')
  expect(await folder.grep('absent')).toMatch(/^No matches/)
})

test('a denied file is left out, and takes up none of the limit', async () => {
  const folder = openFolder({ private: 'word\n'.repeat(400), public: 'word' })
  const isReadDenied = (path) => path === folder.path('private')
  const call = await grep.prepare({ pattern: 'word' }, { folder: folder.workspace, isReadDenied })
  expect((await call.run({ signal: new AbortController().signal })).text).toBe('public:1:word')
})

test.each([
  ['\\d{3}', 'f:3:a 456'],
  ['\\s{2,}\\d|[x-z]{2}$', 'f:4:  7\nf:5:yz'],
])('%s, which has no literal, matches within lines only', async (pattern, expected) => {
  const folder = openFolder({ f: '12 \r\n3\r\na 456\r\n  7\r\nyz\r\n' })
  expect(await folder.grep(pattern)).toBe(expected)
})

test('an alternation written for GNU grep is pointed out', async () => {
  expect(await openFolder({ f: 'foo' }).grep('foo\\|bar')).toContain('Write | for "or"')
})

test('words are found in a file too short to tell its encoding, and in one too large to convert', async () => {
  const folder = openFolder({
    short: iconv.encode('int a; // 号码\n', 'gbk'),
    huge: Buffer.concat([
      Buffer.alloc(65 << 20, `${'x'.repeat(1023)}\n`),
      iconv.encode(`${CHINESE}\n`, 'gbk'),
    ]),
  })
  expect(await folder.grep('号码')).toBe('short:1:int a; // 号码')
  expect(await folder.grep('小明')).toBe(`huge:66561:${CHINESE}`)
})
