import fc from 'fast-check'
import iconv from 'iconv-lite'
import { writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { applyEdit } from '../../../src/main/files/text/edits.ts'
import { toTextFile } from '../../../src/main/files/text/text.ts'
import { hex, project, run } from './project.ts'

test.each([
  ['LF text in a CRLF file', 'a\r\nb\r\n', 'a\nb', 'a\nx\nb', 'a\r\nx\r\nb\r\n'],
  ['mixed ends', 'a\r\nb\nc\rd\r\n', 'b', 'B', 'a\r\nB\nc\rd\r\n'],
  ['across mixed ends', 'a\r\nb\nc\rd\r\n', 'a\nb\nc\nd', 'A\nb\nC\nd', 'A\r\nb\nC\rd\r\n'],
  ['one line becomes two', 'a\r\nb\r\n', 'a', 'a\nx', 'a\r\nx\r\nb\r\n'],
  ['a match from a line end', 'a\r\nb\r\n', '\nb', '', 'a\r\n'],
  ['CRLF text in an LF file', 'a\nb\n', 'a\r\nb', 'a\r\nx\r\nb', 'a\nx\nb\n'],
  ['CRLF text in a CRLF file', 'a\r\nb\r\n', 'a\r\nb', 'x\r\ny', 'x\r\ny\r\n'],
  ['only CRs', 'a\rb\r', 'a\nb', 'a\nx\nb', 'a\rx\rb\r'],
  ['a BOM stays', '\ufeffa\n', 'a', 'b', '\ufeffb\n'],
  ['none is added', 'a\n', 'a', 'b', 'b\n'],
  ['no last newline', 'a\nb', 'a', 'x', 'x\nb'],
  ['two last newlines', 'a\nb\n\n', 'a', 'x', 'x\nb\n\n'],
  ['replacement patterns are text', 'a\n', 'a', "$& $1 $$ $'", "$& $1 $$ $'\n"],
  ['emoji that share a surrogate', '😀\n', '😀', '😁', '😁\n'],
  ['a real U+FFFD', 'a \ufffd\n', 'a', '\ufffd', '\ufffd \ufffd\n'],
  ['a number in a table', 'x\t0\ty\n', '0\ty', '1\ty', 'x\t1\ty\n'],
])('%s', async (_, before, oldText, newText, after) => {
  const p = project({ f: before })
  await p.edit('f', oldText, newText)
  expect(p.text('f')).toBe(after)
})

test('an edit of nothing but line ends converts them', async () => {
  const p = project({ f: 'a\r\nb\nc\r\n' })
  await p.edit('f', '\r\n', '\n', true)
  expect(p.text('f')).toBe('a\nb\nc\n')
  await p.edit('f', '\n', '\r\n', true)
  expect(p.text('f')).toBe('a\r\nb\r\nc\r\n')
})

test('in a short GBK file only the matched byte changes', async () => {
  const p = project({ f: hex('d6d0cec4 0a 61 0a') })
  await p.edit('f', 'a', 'b')
  expect(p.bytes('f')).toEqual(hex('d6d0cec4 0a 62 0a'))
})

test.each([
  ['gbk', '我是小明，来自三年二班。\r\n', '小明', '小郭'],
  ['gbk', `${'int x = 1;\n'.repeat(300)}// 计算总和\n`, '总和', '平均值'],
  ['gbk', '@echo off\r\necho 完成\r\n', '完成', '失败'],
  ['gbk', '姓名,年龄\r\n张三,20\r\n', '张三', '李四'],
  ['gb18030', '我是小明，来自三年二班。😀\n', '小明', '𠮷田'],
  ['gbk', 'int a; // 号码\n', '号码', '编号'],
  [
    'gbk',
    Array.from({ length: 300 }, (_, n) => `第${n}行 entry_${n};\n`).join(''),
    '第7行',
    '第七行',
  ],
  ['gbk', '共3页', '页', '章'],
  ['sjis', '名前,年齢\n', '年齢', '住所'],
  ['sjis', 'クリックしてドロップします。\n', 'クリック', 'タップ'],
  ['gbk', '导航栏\n', '导航', '状态'],
  ['latin1', 'caf\xe9\n', 'caf', 'thé caf'],
  ['utf8', 'name,city\nalpha\0,München\nJosé,Besançon\n', 'José', 'Zoë'],
  ['big5', '我是小明，來自三年二班。\n', '小明', '小郭'],
  ['sjis', '表示するソフトの設定です。\\n\n', '\\', '/'],
  ['latin1', 'Grüße aus München\n', 'München', 'Köln'],
  ['latin1', '# © 2020 Example\nx = 1\n', '©', '®'],
  ['win1252', 'It’s a “fine” café.\n', 'café', '€'],
  ['win1251', 'Привет, большой мир\n', 'мир', 'друг'],
  ['utf16le', '\ufeff我是小明\r\n', '小明', '😀'],
  ['utf16be', '\ufeff我是小明\r\n', '小明', '小郭'],
  ['utf16le', 'hello, world\r\n', 'world', '世界'],
  ['utf16be', 'hello, world\r\n', 'world', '世界'],
])('%s file %# reads as its text and keeps its encoding', async (name, text, from, to) => {
  const p = project({ f: iconv.encode(text, name) })
  const encoding = (await p.read('f')).includes('doubtful') ? name : undefined
  if (encoding) await expect(p.edit('f', from, `${to}©`)).rejects.toThrow(/doubt/)
  expect(await p.read('f', { encoding })).toContain(text.trim().split('\n').at(-1))
  await p.edit('f', from, to, false, encoding)
  expect(p.bytes('f')).toEqual(iconv.encode(text.replace(from, to), name))
})

test.each([
  ['gbk', '我是小明，来自三年二班。a', '😀'],
  ['latin1', 'Grüße a', '中'],
  ['utf8', 'a', '\ud83d'],
])('text that %s cannot hold is an error', async (name, text, misfit) => {
  const p = project({ f: iconv.encode(text, name) })
  await expect(p.edit('f', 'a', misfit, false, name)).rejects.toThrow(
    `cannot hold ${JSON.stringify(misfit)}`,
  )
  expect(p.bytes('f')).toEqual(iconv.encode(text, name))
})

test('undecodable bytes survive, even inside the match, and never become U+FFFD', async () => {
  const around = (a, b) => Buffer.concat([Buffer.from(`中文注释 ${a}`), hex('ff'), Buffer.from(b)])
  const p = project({ f: around('a', 'b\n') })
  await p.edit('f', 'a\ufffdb', 'a\ufffdc')
  expect(p.bytes('f')).toEqual(around('a', 'c\n'))
  await expect(p.edit('f', 'a\ufffdc', 'x\ufffdy', false, 'utf-8')).rejects.toThrow(
    'would destroy them',
  )
})

test('a GBK file with a character cut in half still reads as GBK', async () => {
  const withLast = (word) =>
    Buffer.concat([iconv.encode(`启动服务\n连接数据库\n${word}\n正在`, 'gbk'), hex('b9 0a')])
  const p = project({ f: withLast('失败') })
  await p.edit('f', '失败', '成功')
  expect(p.bytes('f')).toEqual(withLast('成功'))
})

test.each([
  ['spaces for a tab', '    cc a', '    cc b'],
  ['a line number', '2\t\tcc a', '2\t\tcc b'],
  ['a typo', '\tcc aa', '\tcc b'],
])('%s gets the real line quoted', async (_, oldText, newText) => {
  const p = project({ Makefile: 'all:\n\tcc a\n' })
  await expect(p.edit('Makefile', oldText, newText)).rejects.toThrow(/nearest[^]*\n2\t\tcc a/)
  expect(p.text('Makefile')).toBe('all:\n\tcc a\n')
})

test('line numbers in the new text alone do not reach the disk', async () => {
  const p = project({ f: 'all:\n\tcc a\n' })
  await expect(p.edit('f', '\tcc a', '2\t\tcc b')).rejects.toThrow('line numbers')
  await p.read('f')
  await expect(p.write('f', '1\tall:\n2\t\tcc b\n')).rejects.toThrow('line numbers')
})

test('a failed edit quotes the right place, and only once the gate has allowed a read', async () => {
  const lines = Array.from({ length: 500 }, (_, n) => `const value${n} = compute(${n})\r\n`)
  const p = project({ f: lines.join('') })
  const call = await p.prepare.edit('f', 'const value400 = compute(400);', 'x')
  expect(call.effects).toEqual([{ kind: 'read', path: p.at('f') }])
  await expect(run(call)).rejects.toThrow('\n401\tconst value400 = compute(400)\n')
})

test('an empty old_text is an error before any prompt', async () => {
  await expect(project({ f: 'keep\n' }).prepare.edit('f', '', 'x')).rejects.toThrow('is empty')
})

test.each([
  ['k\nk\n', 'k', '2 times, at lines 1, 2.'],
  ['aaa', 'aa', '2 times, at lines 1, 1.'],
  ['a\r\nb\na\nb\n', 'a\nb', '2 times, at lines 1, 3.'],
])('%j holds %j more than once', async (text, oldText, message) => {
  const p = project({ f: text })
  await expect(p.edit('f', oldText, 'z')).rejects.toThrow(message)
  expect(await p.edit('f', oldText, 'z', true)).toContain('Edited f')
})

test('masks are turned back into the secrets that they stand for', async () => {
  const unmask = async (text) => text.replaceAll('[MASK]', 'hunter2')
  const p = project({ '.env': 'A=hunter2\n' }, { unmask })
  await p.edit('.env', 'A=[MASK]', 'B=[MASK]')
  await p.write('copy', '[MASK]')
  expect([p.text('.env'), p.text('copy')]).toEqual(['B=hunter2\n', 'hunter2'])
})

const ENCODINGS = [
  { name: 'utf8', start: '', letters: '中é😀\ufffd', damage: ['ff', 'e4b8', '80', 'f09f98'] },
  { name: 'utf8', start: '\ufeff', letters: '中é😀', damage: ['c0'] },
  { name: 'utf16le', start: '\ufeff', letters: '中上\u0d0a😀', damage: ['00d8'] },
  { name: 'utf16be', start: '\ufeff', letters: '中上\u0a0d😀', damage: ['d800'] },
  { name: 'gbk', start: '', letters: '中文的', damage: ['a2e3', 'a3a0'] },
  { name: 'cp932', start: '', letters: '表ソの', damage: ['ed40', '8790'] },
  { name: 'cp950', start: '', letters: '功許的', damage: ['a2cc'] },
  { name: 'win1252', start: '', letters: 'éü', damage: [] },
]
const PROSE = {
  gbk: '我是小明，来自三年二班。今天的天气很好，我们一起去公园。',
  cp932: 'これは日本語の文章です。今日はとても良い天気ですね。',
  cp950: '我是小明，來自三年二班。今天的天氣很好，我們一起去公園。',
  win1252: 'Grüße aus München, schöne Äpfel für später. ',
}

test('for random files, encodings and edits, the bytes outside the match stay the same', async () => {
  const p = project()
  const cases = fc.constantFrom(...ENCODINGS).chain(({ name, start, letters, damage }) => {
    const characters = [...Array.from(letters), 'a', '\\', ' ']
    const clean = [...characters, '\n', '\r\n', ' \r '].map((text) => iconv.encode(text, name))
    const side = fc.array(fc.constantFrom(...clean, ...damage.map(hex)), { maxLength: 12 })
    const unit = fc.constantFrom(...characters.filter((character) => character !== '\ufffd'))
    const prose = iconv.encode(start + (PROSE[name] ?? '中文注释'.repeat(3)).repeat(8), name)
    const text = fc.string({ unit })
    return fc.tuple(fc.constant({ name, prose }), side, side, text, text)
  })
  const property = fc.asyncProperty(cases, async ([{ name, prose }, left, right, from, to]) => {
    const fileWith = (text) => Buffer.concat([prose, ...left, iconv.encode(text, name), ...right])
    writeFileSync(p.at('f'), fileWith(`<${from}>`))
    const call = await p.prepare.edit('f', `<${from}>`, `[${to}]`, false, name)
    await run(call)
    expect(p.bytes('f')).toEqual(fileWith(`[${to}]`))
    expect(call.write.after).toBe(call.write.before.replace(`<${from}>`, `[${to}]`))
  })
  await fc.assert(property, { seed: 1, numRuns: 500 })
})

test('for random edits in LF, a CRLF file ends up as the LF file does, in CRLF', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '\n'), maxLength: 20 })
  const crlf = (lf) => lf.replaceAll('\n', '\r\n')
  const property = fc.asyncProperty(text, text, text, async (around, oldText, newText) => {
    fc.pre(oldText !== '' && oldText !== newText)
    const before = `${around}\n${oldText}${around}`
    const file = await toTextFile(Buffer.from(crlf(before)))
    const { result } = await applyEdit(file, { oldText, newText, replaceAll: true })
    expect(result.bytes.toString()).toBe(crlf(before.replaceAll(oldText, newText)))
  })
  await fc.assert(property, { seed: 1, numRuns: 500 })
})

test.each(['utf8', 'gbk'])(
  'a %s file of many pieces is edited exactly, unless it changes',
  async (name) => {
    const half = '我是小明，来自三年二班。 x\r\n'.repeat(80_000)
    const around = (middle, end = '') => iconv.encode(half + middle + half + end, name)
    const p = project({ f: around('a\r\nb\r\n', '1') })
    const stale = await p.prepare.edit('f', 'a\nb', 'z')
    writeFileSync(p.at('f'), around('a\r\nb\r\n', '2'))
    await expect(run(stale)).rejects.toThrow('changed on disk')
    expect(await p.edit('f', 'a\nb', '一\n二')).toBe('Edited f at line 80001.')
    expect(p.bytes('f').equals(around('一\r\n二\r\n', '2'))).toBe(true)
  },
)
