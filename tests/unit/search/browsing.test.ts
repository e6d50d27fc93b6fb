import { expect, test } from 'vitest'
import { viewFile } from '../../../src/main/files/read/file-view.ts'
import { resolvePath } from '../../../src/main/files/paths.ts'
import { ENTRY } from '../../../src/shared/files.ts'
import { openFolder } from './folder.ts'

test('fuzzy finding puts the likeliest file first and sees a new one at once', async () => {
  const names = [
    'src/button/index.ts',
    'src/ui/Button.tsx',
    'src/ui/ButtonGroup.tsx',
    'docs/说明.md',
    'README.md',
  ]
  const folder = openFolder(Object.fromEntries(names.map((name) => [name, ''])))
  const find = (query) => folder.workspace.index.find(query)
  expect(await find('button')).toEqual([names[1], names[2], names[0]])
  expect(await find('ui btngrp')).toEqual([names[2]])
  expect(await find('说')).toEqual([names[3]])
  expect((await find(''))[0]).toBe('README.md')
  folder.write({ 'new/zebra': '' })
  expect(await find('zbr')).toEqual(['new/zebra'])
})

test('a listing has folders first, natural order, and ignored entries marked', async () => {
  const folder = openFolder({ '.gitignore': 'out', f10: '', f9: '', 'out/deep/a': '' })
  const list = async (path) => {
    const { names, flags } = await folder.workspace.index.list(folder.path(path))
    return names.split('/').map((name, at) => [name, flags[at]])
  }
  const ignoredFolder = ENTRY.directory | ENTRY.ignored
  expect(await list('')).toEqual([
    ['out', ignoredFolder],
    ['.gitignore', 0],
    ['f9', 0],
    ['f10', 0],
  ])
  expect(await list('out/deep')).toEqual([['a', ENTRY.ignored]])
})

test('the viewer gets whole lines from the start of a very large file', async () => {
  const folder = openFolder({
    big: '中文的一行\n'.repeat(600_000),
    'dir/a': '',
    bin: Buffer.alloc(9),
  })
  const view = (path) => viewFile(resolvePath(folder.root, path))
  const big = await view('big')
  expect([big.isCut, big.encoding, big.text.slice(-3)]).toEqual([true, 'utf-8', '一行\n'])
  expect(await view('bin')).toMatchObject({ kind: 'binary', size: 9 })
  await expect(view('gone')).rejects.toThrow('files:missing')
  await expect(view('dir')).rejects.toThrow(/files:(notFile|unreadable)/)
})
