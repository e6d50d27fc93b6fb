import { randomBytes } from 'node:crypto'
import { truncateSync } from 'node:fs'
import fc from 'fast-check'
import { zipSync } from 'fflate'
import jpeg from 'jpeg-js'
import { expect, test } from 'vitest'
import { editCells } from '../../../src/main/files/documents/notebook-edit.ts'
import { errorText } from '../../../src/main/tools/english.ts'
import { sampleDocument as sample } from '../../support/documents.ts'
import { Session } from '../../support/engine.ts'
import { hex, project, run } from './project.ts'

const withImages = { fitImage: async (image) => image }
const PLOT = 'iVBORw0KGgo' + 'A'.repeat(700_001)

const notebookOf = (...cells) => ({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 })
const code = (source, outputs = []) => ({
  cell_type: 'code',
  execution_count: 1,
  metadata: {},
  outputs,
  source,
})
const NOTEBOOK = JSON.stringify(
  notebookOf(
    { cell_type: 'markdown', metadata: {}, source: ['# 分析'] },
    code(
      ['x = "a"\n', 'plot(x)'],
      [
        { output_type: 'stream', name: 'stdout', text: ['10%\r100%\n', 'stored\n'] },
        {
          output_type: 'display_data',
          metadata: {},
          data: { 'image/png': PLOT, 'text/plain': ['<Figure>'] },
        },
      ],
    ),
    code('plot(y)', [
      {
        output_type: 'error',
        ename: 'NameError',
        evalue: 'y',
        traceback: ['\x1b[31mNameError\x1b[0m: y'],
      },
    ]),
  ),
  null,
  1,
).replace('"metadata": {}', '"metadata": {"scale": 1.0, "loss": NaN}')

test('a PDF is read by pages, Chinese too, and a scanned page comes as an image', async () => {
  const { prepare } = project({ 'r.pdf': sample('report.pdf') }, withImages)
  const { text, images } = await run(await prepare.read('r.pdf'))
  expect(text).toContain('--- Page 1 of 3 ---\nQuarterly report\nRevenue rose by 12%.')
  expect(text).toContain('--- Page 2 of 3 ---\n第二页：接口说明')
  expect(text).toContain('--- Page 3 of 3, a scan or a picture ---\nScanned\n(See image 1.)')
  expect(images).toHaveLength(1)
  const { width, height, data } = jpeg.decode(Buffer.from(images[0].base64, 'base64'))
  const middle = (Math.floor(height / 2) * width + Math.floor(width / 2)) * 4
  expect([...data.subarray(middle, middle + 3)].map((value) => value > 128)).toEqual([
    true,
    false,
    false,
  ])

  const second = await run(await prepare.read('r.pdf', { offset: 2, limit: 1 }))
  expect(second.text).toMatch(/^--- Page 2 of 3.*1 more pages.*offset=3/s)
  expect(second.images).toHaveLength(1)
})

test('a model without images is told that a page is a scan', async () => {
  const { read } = project({ 'r.pdf': sample('report.pdf') })
  expect(await read('r.pdf', { offset: 3 })).toContain('this model takes no images')
})

test('a Word file keeps its headings, lists, tables and every paragraph', async () => {
  const text = await project({ 's.docx': sample('spec.docx') }).read('s.docx')
  for (const part of [
    '# 需求说明',
    'user_id is **required** when a < b.',
    'First step',
    'Share this',
    '| id | int |',
    'The end.',
  ])
    expect(text).toContain(part)
  expect(text).not.toMatch(/base64|Title/)
})

test('a workbook keeps each cell in its row and column, with dates and formulas', async () => {
  const text = await project({ 'o.xlsx': sample('orders.xlsx') }).read('o.xlsx')
  expect(text.replace(/^\d+\t/gm, '').split('\n')).toEqual([
    'Sheets: "订单", "Empty"',
    '--- Sheet "订单" ([row], then columns from A, between tabs) ---',
    '[2]\t\tItem\tPrice\tDate',
    '[3]\t\t茶\t0.3\t2024-03-01',
    '[5]\t\t"two\\nlines"\t=SUM(C3:C4)\t2024-03-01 09:30:00',
    '[6]\t007\tTRUE\t\t08:15:00',
    '--- Sheet "Empty" (empty) ---',
  ])
})

const compound = (stream) =>
  Buffer.concat([hex('d0cf11e0 a1b11ae1 0000'), Buffer.from(stream, 'utf16le')])
function claimingTooMuch() {
  const zip = Buffer.from(zipSync({ 'word/document.xml': randomBytes(200_000) }))
  zip.writeUInt32LE(150e6, zip.lastIndexOf('PK\x01\x02', -1, 'latin1') + 24)
  return zip
}

test.each([
  ['locked.pdf', sample('locked.pdf'), 'is encrypted'],
  ['cut.pdf', sample('report.pdf').subarray(0, 300), 'is damaged'],
  ['cut.xlsx', sample('orders.xlsx').subarray(0, 2000), 'is damaged'],
  ['locked.docx', compound('EncryptedPackage'), 'is encrypted'],
  ['old.xls', compound('Workbook'), 'Save it as .docx or .xlsx'],
  ['packed.docx', claimingTooMuch(), 'holds too much'],
  ['merged.ipynb', '{\n<<<<<<< HEAD\n', 'To read it as text, give encoding'],
])('%s is refused with its cause', async (name, bytes, cause) => {
  const told = await project({ [name]: bytes })
    .read(name)
    .catch(errorText)
  expect(told).toContain(name)
  expect(told).toContain(cause)
})

test('an oversized document is refused, and text under a document’s name is text', async () => {
  const { read, at } = project({ 'big.pdf': '%PDF-1.4', 'lfs.pdf': 'version 1' })
  truncateSync(at('big.pdf'), 51e6)
  expect(await read('big.pdf').catch(errorText)).toContain('over 50 MB')
  expect(await read('lfs.pdf')).toBe('1\tversion 1')
})

test('a notebook is read as cells, with its plot as an image', async () => {
  const { prepare } = project({ 'n.ipynb': NOTEBOOK }, withImages)
  const { text, images } = await run(await prepare.read('n.ipynb'))
  expect(text.split('\n\n')).toEqual([
    '--- Cell 1 of 3, markdown ---\n# 分析',
    '--- Cell 2 of 3, code, run 1 ---\nx = "a"\nplot(x)\n--- Output ---\n100%\nstored\n<Figure>\n(See image 1.)',
    '--- Cell 3 of 3, code, run 1 ---\nplot(y)\n--- Output ---\nNameError: y',
  ])
  expect(images).toEqual([{ mediaType: 'image/png', base64: PLOT }])
})

test('a cell that is longer than a result goes on at a column', async () => {
  const { read } = project({
    'n.ipynb': JSON.stringify(notebookOf(code(`${'word '.repeat(12_000)}end`))),
  })
  const first = await read('n.ipynb')
  const rest = await read('n.ipynb', { column: Number(/column=(\d+)/.exec(first)[1]) })
  expect((first + rest).match(/word/g)).toHaveLength(12_000)
  expect(rest).toMatch(/end$/)
})

test('an edit of a cell changes nothing else, with CRLF and a byte order mark too', async () => {
  const saved = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`
  const { edit, text } = project({ 'n.ipynb': saved(NOTEBOOK) })
  expect(await edit('n.ipynb', '"a"\nplot', '"$&\\"\ny = 2\nplot')).toContain('in cell 2')
  const lines = String.raw`"x = \"$&\\\"\n",` + '\n    ' + String.raw`"y = 2\n",`
  expect(text('n.ipynb') === saved(NOTEBOOK.replace(String.raw`"x = \"a\"\n",`, () => lines))).toBe(
    true,
  )
})

test('no write leaves a notebook broken, or changes the wrong cell or an output', async () => {
  const { read, edit, write, text } = project({ 'n.ipynb': NOTEBOOK })
  await expect(edit('n.ipynb', 'plot(', 'draw(')).rejects.toThrow('2 times, in cell 2, 3')
  await expect(edit('n.ipynb', 'stored', 'forged')).rejects.toThrow("in no cell's source")
  await expect(edit('n.ipynb', '"nbformat": 4,', '"nbformat": 4')).rejects.toThrow('valid notebook')
  await expect(write('n.ipynb', await read('n.ipynb'))).rejects.toThrow('valid notebook')
  expect(text('n.ipynb') === NOTEBOOK).toBe(true)
})

test('any edit of any source gives the notebook with just that change', () => {
  const text = fc.string({
    unit: fc.constantFrom('a', '"', '\\', '\n', '\t', '中', '😀', '$', ']'),
  })
  fc.assert(
    fc.property(
      text,
      text,
      text,
      fc.boolean(),
      fc.nat(2),
      (before, after, newText, isList, indent) => {
        const stored = (source) => (isList ? (source.match(/[^\n]*\n|[^\n]+/g) ?? []) : source)
        const having = (middle) => notebookOf(code(stored(before + middle + after)), code('b'))
        const file = JSON.stringify(having('OLD'), null, indent)
        const [splice] = editCells(file, { oldText: 'OLD', newText, replaceAll: false }).splices
        expect(file.slice(0, splice.start) + splice.text + file.slice(splice.end)).toBe(
          JSON.stringify(having(newText), null, indent),
        )
      },
    ),
    { seed: 20 },
  )
})

test('attached documents reach the model as text and images, and a locked one is refused', async () => {
  const session = await Session.start()
  const attach = (...names) =>
    session.conversation.send({
      text: 'Look',
      files: names.map((name) => ({ name, base64: sample(name).toString('base64') })),
    })
  await expect(attach('locked.pdf')).rejects.toMatchObject({
    phrase: { key: 'documents:encrypted' },
  })
  await attach('report.pdf', 'orders.xlsx')
  await session.finished()
  expect(session.lastRequest.raw).toMatch(/Revenue rose.*SUM\(C3:C4\)/)
  expect(session.lastRequest.raw).toContain('image/jpeg')
})
