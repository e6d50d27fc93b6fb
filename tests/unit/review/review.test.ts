import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { needs } from '../../support/limits.ts'
import { numbered, reviewing } from './support.ts'

test('each scope lists its own changes, and a touched file is none', async () => {
  const { session, sh, names, request } = await reviewing({ a: 'a\n', b: 'b\n', c: numbered(9) })
  sh(`git switch -qc side; git mv c 'ç d'; git commit -qm Move; touch b; echo mine > '[mine]'`)
  for (const path of ['first', 'second']) {
    session.model.willCall('write_file', { path, content: 'x\n' }).willSay('Done.')
    await session.turn()
  }
  expect(await names('turn')).toEqual(['created second'])
  expect(await names('conversation')).toEqual(['created first', 'created second'])
  expect(await names()).toEqual(['created [mine]', 'created first', 'created second'])
  expect(await names('branch')).toEqual([...(await names()), 'renamed ç d'])
  expect(await request('git:branch')).toMatchObject({ name: 'side', against: 'main', ahead: 1 })
})

const TEXT = `// 这是一个用于测试的中文注释，包含足够多的汉字。\n${numbered(30)}最后一行没有换行`
test.each([
  ['LF', (text) => Buffer.from(text), ':'],
  ['CRLF', (text) => Buffer.from(text.replaceAll('\n', '\r\n')), ':'],
  [
    'autocrlf',
    (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
    'git config core.autocrlf true',
  ],
  ['a BOM', (text) => Buffer.from(`\ufeff${text}`), ':'],
  ['GBK', (text) => iconv.encode(text, 'gbk'), ':'],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le'), ':'],
])('a hunk and then the file are reverted to the byte, with %s', async (_, encode, setting) => {
  const { session, request, list } = await reviewing({ f: encode(TEXT) }, setting)
  const bytes = () => readFileSync(join(session.root, 'f'))
  const kept = TEXT.replace('row 2\n', 'two\nmore\n')
  session.write({ f: encode(kept.replace('没有换行', '变了')) })
  const revert = async (hunk?) =>
    request('review:revert', { scope: 'uncommitted', file: (await list())[0], hunk })
  await revert(1)
  expect(bytes()).toEqual(encode(kept))
  const id = await revert()
  expect(bytes()).toEqual(encode(TEXT))
  await session.conversation.undo([id], { isWhole: true })
  expect(bytes()).toEqual(encode(kept))
})

test('a revert keeps my later edits, refuses to lose one, and is told to the model', async () => {
  const { session, request, list } = await reviewing({ f: numbered(30) })
  const edited = `fs.readFileSync('f', 'utf8').replace('row 3', 'three').replace('row 25', 'many')`
  session.model
    .willCall('bash', { command: `node -e "fs.writeFileSync('f', ${edited})"` })
    .willSay('Done.')
  await session.turn()
  session.write({ f: session.read('f').replace('three', 'mine\nand mine') })
  const revert = async (hunk) =>
    request('review:revert', { scope: 'turn', file: (await list('turn'))[0], hunk })
  await expect(revert(0)).rejects.toThrow('review:editedSince')
  await revert(1)
  expect(session.read('f')).toBe(numbered(30).replace('row 3\n', 'mine\nand mine\n'))
  session.model.willSay('Noted.')
  await session.turn()
  expect(JSON.stringify(session.lastRequest)).toContain('the user reverted a part')
})

test(
  'new, deleted and renamed files and links are reverted, but not one that changed unseen',
  needs('links'),
  async () => {
    const { session, sh, request, list } = await reviewing(
      { 'dir/gone': 'gone\n', old: numbered(9) },
      'ln -s old link; chmod +x dir/gone',
    )
    sh('rm -r dir; git mv old new; ln -sfn new link; echo made > made')
    const stale = (await list()).find(({ path }) => path === 'made')
    session.write({ made: 'made and more\n' })
    const revert = (file) => request('review:revert', { scope: 'uncommitted', file })
    await expect(revert(stale)).rejects.toThrow('review:changed')
    for (const file of await list()) await revert(file)
    expect(sh('git add -A; git status --short')).toBe('')
  },
)
