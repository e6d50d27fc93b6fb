import iconv from 'iconv-lite'
import { isUtf8 } from 'node:buffer'
import { expect, test } from 'vitest'
import { cleanBytes, toBuffer } from '../../../src/main/shell/terminal-text.ts'
import { WideText } from '../../../src/main/shell/wide-text.ts'
import { hex, project } from './project.ts'

const CHINESE =
  '这个程序每天早上读取仓库里的订单，检查库存是否足够，然后把结果发给各个门店。如果有商品缺货，它会提醒采购人员尽快补货。'

test.each([
  ['gbk', CHINESE, '订单', '发票'],
  [
    'big5',
    '這個程式每天早上讀取倉庫裡的訂單，檢查庫存是否足夠，然後把結果寄給各個門市。如果有商品缺貨，它會提醒採購人員。',
    '訂單',
    '發票',
  ],
  [
    'shift_jis',
    'このプログラムは毎朝倉庫の注文を読み込み、在庫が足りるかどうかを確認して、結果を各店舗に送ります。',
    '注文',
    '請求書',
  ],
  [
    'euc-kr',
    '이 프로그램은 매일 아침 창고의 주문을 읽고 재고가 충분한지 확인한 다음 결과를 각 매장에 보냅니다.',
    '주문',
    '송장',
  ],
  [
    'windows-1251',
    'Эта программа каждое утро читает заказы со склада, проверяет остатки и отправляет результат в магазины.',
    'заказы',
    'счета',
  ],
  [
    'windows-1250',
    'Ten program każdego ranka czyta zamówienia z magazynu, sprawdza, czy zapasy są wystarczające, a następnie wysyła wynik do sklepów. Jeśli czegoś brakuje, przypomina o złożeniu zamówienia.',
    'ranka',
    'świtu',
  ],
  [
    'windows-1252',
    'Ce programme lit chaque matin les commandes de l’entrepôt, vérifie que les stocks suffisent, puis envoie le résultat à chaque magasin. Dès qu’un article est épuisé, il prévient la personne chargée des achats.',
    'matin',
    'journée',
  ],
  [
    'windows-1252',
    'Dieses Programm liest jeden Morgen die Aufträge aus dem Lager, prüft die Bestände und schickt das Ergebnis an alle Geschäfte. Fehlt ein Artikel, erinnert es die zuständige Person an die nächste Bestellung.',
    'Lager',
    'Büro',
  ],
])(
  'a paragraph in %s, among code, is named and edited with no more said',
  async (name, prose, from, to) => {
    const text = `${'int x = 1;\r\n'.repeat(3000)}/* ${prose} */\r\n`
    const p = project({ f: iconv.encode(text, name) })
    expect(await p.read('f', { offset: 3001 })).toBe(`(Encoding: ${name})\n3001\t/* ${prose} */`)
    await p.edit('f', from, to)
    expect(p.bytes('f')).toEqual(iconv.encode(text.replace(from, to), name))
  },
)

test.each([
  ['gbk', '系统时钟', '打开串口'],
  ['gbk', '号码', '打开串口'],
  ['gbk', '状态值', '打开串口'],
  ['big5', '時鐘', '打開'],
  ['shift_jis', '時計', '開く'],
  ['windows-1251', 'да', 'нет'],
  ['windows-1250', 'już', 'łąka'],
  ['windows-1252', 'è', 'già'],
])('a %s file with only "%s" never gets a second encoding', async (name, word, added) => {
  const text = `init(); // ${word}\nopen();\n`
  const p = project({ f: iconv.encode(text, name) })
  const edit = (encoding) => p.edit('f', 'open();', `open(); // ${added}`, false, encoding)
  if (!isUtf8(p.bytes('f'))) await expect(edit('utf-8')).rejects.toThrow('two encodings')
  await edit().catch(async (error) => {
    expect(error.message).toContain('in doubt')
    if (!isUtf8(p.bytes('f'))) expect(await p.read('f')).toContain('a doubtful guess')
    await edit(name)
  })
  expect(p.bytes('f')).toEqual(iconv.encode(text.replace('open();', `open(); // ${added}`), name))
})

test.each([
  ['utf8', CHINESE, 'gbk', 'two encodings'],
  ['utf8', 'café', 'latin1', 'two encodings'],
  ['utf8', 'plain', 'utf-16le', 'two encodings'],
  ['gbk', CHINESE, 'windows-1252', 'two encodings'],
  ['utf8', '\ufeffplain', 'gbk', 'byte order mark'],
  ['utf8', 'plain', 'klingon', 'Unknown encoding'],
  ['utf8', 'plain', 'base64', 'Unknown encoding'],
])(
  'a %s file %# is not written in an encoding that it is not in',
  async (name, text, given, why) => {
    const bytes = iconv.encode(`${text} x`, name)
    const p = project({ f: bytes })
    await p.read('f')
    await expect(p.edit('f', 'x', '×', false, given)).rejects.toThrow(why)
    await expect(p.write('f', '×', given)).rejects.toThrow(why)
    expect(p.bytes('f')).toEqual(bytes)
  },
)

test('a new, empty or ASCII file takes the encoding that is given', async () => {
  const p = project({ empty: '', ascii: 'a', lookalike: iconv.encode('系统 a', 'gbk') })
  await p.write('new', '中', 'GBK')
  await p.write('empty', '中', 'UTF-16')
  await p.edit('ascii', 'a', '中', false, 'gb2312')
  await p.edit('lookalike', 'a', '中', false, 'gbk')
  expect(['new', 'empty', 'ascii', 'lookalike'].map(p.bytes)).toEqual(
    ['d6d0', 'fffe 2d4e', 'd6d0', 'cfb5 cdb3 20 d6d0'].map(hex),
  )
})

test('a long line of UTF-8 is not doubted for where a chunk ends', async () => {
  expect(await project({ f: '中'.repeat(400_000) }).read('f')).toMatch(/^1\t中/)
})

const TABLE = '姓名,上班\r\n张三,9\r\n'
const wide = (text, name = 'utf16le') => iconv.encode(`\ufeff${text}`, name)

test.each([
  ['little-endian', [wide(TABLE)], TABLE],
  ['big-endian', [wide(TABLE, 'utf16be')], TABLE],
  ['with no mark', [wide(TABLE).subarray(2)], TABLE],
  ['with no last line end', [wide('a\n上班')], 'a\n上班'],
  [
    'between other output',
    ['前\n', wide(TABLE), '后\n', wide(TABLE), 'end\n'],
    `前\n${TABLE}后\n${TABLE}end\n`,
  ],
  ['followed at once by other output', [wide('a=1'), 'done\n'], 'a=1done\n'],
  ['cut by head', [wide(TABLE).subarray(0, -1)], TABLE],
  ['that is none', ['a\0b\0fix\n\0c\n'], 'abfix\nc\n'],
])('UTF-16 in a command’s output, %s', (_, parts, expected) => {
  const bytes = Buffer.concat(parts.map((part) => Buffer.from(part))).toString('latin1')
  for (const cut of [bytes.length, bytes.length - 3]) {
    const stream = new WideText()
    const converted = stream.convert(bytes.slice(0, cut)) + stream.convert(bytes.slice(cut), true)
    expect(toBuffer(cleanBytes(converted)).toString()).toBe(expected.replaceAll('\r', ''))
  }
})
