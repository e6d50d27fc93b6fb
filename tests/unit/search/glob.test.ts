import { linkSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { glob } from '../../../src/main/tools/glob.ts'
import { grep } from '../../../src/main/tools/grep.ts'
import { PathFilter } from '../../../src/main/folder/search/path-filter.ts'
import { isWine, needs } from '../../support/limits.ts'
import { findings, openFolder } from './folder.ts'

const empty = (...names) => Object.fromEntries(names.map((name) => [name, '']))

test('globs choose the files that people mean', async () => {
  const all = [
    '.env',
    'a.ts',
    'app/(shop)/[id]/page.tsx',
    'src/b.ts',
    'src/deep/c.js',
    '文档/第3章.md',
  ]
  const folder = openFolder(empty(...all), { name: 'my {a,b} [v2]' })
  const table = {
    '**': all,
    '**/*': all,
    '*': ['.env', 'a.ts'],
    './*.ts': ['a.ts'],
    '**/*.ts': ['a.ts', 'src/b.ts'],
    '**/*.{ts,js}': ['a.ts', 'src/b.ts', 'src/deep/c.js'],
    '{*.ts,src/*.ts,**/a.ts}': ['a.ts', 'src/b.ts'],
    '*/*/*.js': ['src/deep/c.js'],
    '**/deep/**': ['src/deep/c.js'],
    '**/deep/': ['src/deep/c.js'],
    src: ['src/b.ts', 'src/deep/c.js'],
    'src/b.ts': ['src/b.ts'],
    'src/deep/../?.ts': ['src/b.ts'],
    '**/[!a].ts': ['src/b.ts'],
    '**/*.@(js|md)': ['src/deep/c.js', '文档/第3章.md'],
    'app/(shop)/[id]/*.tsx': ['app/(shop)/[id]/page.tsx'],
    '**/(shop)/**': ['app/(shop)/[id]/page.tsx'],
    '文档/第?章.md': ['文档/第3章.md'],
    'missing/*': [],
    [`${folder.root}/src/*.ts`]: ['src/b.ts'],
    [folder.root]: all,
  }
  for (const [pattern, expected] of Object.entries(table)) {
    expect(findings(await folder.glob(pattern)), pattern).toEqual(expected)
  }
})

test('nested ignore files and .git/info/exclude apply, and so do changes to them', async () => {
  const folder = openFolder({
    '.gitignore': '\ufeff*.log\r\nbuild/\r\n/top.txt\r\n',
    'pkg[1]/.gitignore': Buffer.from('\ufeff!keep.log\n!build/\n/own.txt\n', 'utf16le'),
    '.git/info/exclude': 'mine.txt\n',
    ...empty('a.log', 'build/x.txt', 'top.txt', 'mine.txt', 'own.txt'),
    ...empty(
      'pkg[1]/keep.log',
      'pkg[1]/b.log',
      'pkg[1]/build/y.txt',
      'pkg[1]/own.txt',
      'pkg[1]/top.txt',
    ),
  })
  const listed = async () => findings(await folder.glob('**/*.{log,txt}'))
  expect(await listed()).toEqual([
    'own.txt',
    'pkg[1]/build/y.txt',
    'pkg[1]/keep.log',
    'pkg[1]/top.txt',
  ])
  expect(await folder.glob('build/*')).toBe('build/x.txt')

  folder.write({ '.git/info/exclude': '', '.gitignore': 'pkg*\n*.log\n' })
  expect(await listed()).toEqual(['build/x.txt', 'mine.txt', 'own.txt', 'top.txt'])
})

test('a folder inside a repository inherits the ignore files above it', async () => {
  const outside = { '.git/HEAD': '', '.gitignore': 'node_modules/\n/project/local.js\n' }
  const folder = openFolder(empty('a.js', 'local.js', 'node_modules/b.js'), { outside })
  rmSync(folder.path('.git'), { recursive: true })
  expect(await folder.glob('**')).toBe('a.js')
})

test('a search that starts outside is a read of the resolved path', needs('links'), async () => {
  const folder = openFolder({ 'in.txt': 'word' }, { outside: { 'beside/a': 'word' } })
  const beside = join(folder.home, 'beside')
  symlinkSync(beside, folder.path('out'), 'junction')
  symlinkSync(join(beside, 'a'), folder.path('leak.txt'))
  symlinkSync('in.txt', folder.path('alias.txt'))

  expect(await folder.reads(glob, { pattern: 'out/*' })).toEqual([beside])
  expect(await folder.reads(glob, { pattern: '../*' })).toEqual([folder.home])
  expect(await folder.reads(glob, { pattern: '{.,..,out}/*' })).toEqual([
    folder.root,
    folder.home,
    beside,
  ])
  expect(await folder.reads(grep, { pattern: 'x', path: 'out' })).toEqual([beside])
  expect(await folder.reads(grep, { pattern: 'x', glob: '../beside/*' })).toEqual([beside])
  const backIn = { pattern: 'x', path: 'out', glob: `${folder.home}/x/../project/*` }
  expect(await folder.reads(grep, backIn)).toEqual([beside, folder.root])
  await expect(folder.glob('*/../../*')).rejects.toThrow('".."')

  expect(findings(await folder.glob('**'))).toEqual(['alias.txt', 'in.txt'])
  expect(findings(await folder.glob('o*/*'))).toEqual([])
  expect(await folder.grep('word')).toBe('in.txt:1:word')
  expect(await folder.glob('out/*')).toBe(`${beside}/a`)
  expect(await folder.grep('word', { path: 'out' })).toBe(`${beside}/a:1:word`)
})

test('an approved search outside does not enter the data of the app', async () => {
  const folder = openFolder(
    {},
    { outside: { 'data/providers.json': 'word', 'notes.json': 'word' } },
  )
  symlinkSync(join(folder.home, 'data/providers.json'), join(folder.home, 'link.json'))
  expect(await folder.glob('../**/*.json')).toBe(`${folder.home}/notes.json`)
  expect(await folder.grep('word', { path: '..' })).toBe(`${folder.home}/notes.json:1:word`)
})

test('a directory that is moved, replaced or reached by a hard link is never stale', async () => {
  const folder = openFolder({ 'a/b/one': 'old', two: 'old' })
  expect(findings(await folder.grep('old'))).toHaveLength(2)
  renameSync(folder.path('a'), folder.path('z'))
  mkdirSync(folder.path('a/b'), { recursive: true })
  folder.write({ 'a/b/one': 'new' })
  expect(await folder.grep('new')).toBe('a/b/one:1:new')

  linkSync(folder.path('two'), folder.path('a/twin'))
  folder.write({ 'a/twin': 'shared', 'z/b/one': 'shared' })
  expect(findings(await folder.grep('shared', { files_only: true }))).toEqual([
    'a/twin',
    'two',
    'z/b/one',
  ])
})

test('a directory is never ruled out while one of its names would match', () => {
  const written = (parts) => fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 4 })
  const letters = Array.from('ab.-+^$|(){}1" 章')
  fc.assert(
    fc.property(written([...letters, '*', '?', '[ab]', '@(a|b)', '!(a)', '\\*']), (parts) => {
      const pattern = parts.join('')
      const filter = new PathFilter({ base: '', include: [pattern], exclude: [], hidden: [] })
      const matches = (name) =>
        filter.pick('', { files: [{ name }], names: `${pattern}/` }).length > 0
      const spellings = parts.reduce(
        (starts, part) => starts.flatMap((start) => [start, start + part, `${start}a`]),
        [''],
      )
      for (const name of spellings.filter((each) => each && matches(each))) {
        expect(filter.has(name), `${pattern} and ${name}`).toBe(true)
      }
    }),
    // Each match starts a watchdog's thread, which is slow under Wine.
    { seed: 1, numRuns: isWine ? 150 : 1000 },
  )
})

test('a long list is cut and says how much is missing', async () => {
  const folder = openFolder(empty(...Array.from({ length: 1010 }, (_, at) => `f${at}`)))
  expect(await folder.glob('*')).toMatch(/\n\.\.\. \(10 more files/)
  await expect(folder.glob('{1..9999}')).rejects.toThrow('more than 256')
})

test('path says where a glob starts', async () => {
  const folder = openFolder(empty('a.ts', 'src/b.ts', 'src/ui/c.ts'))
  expect(await folder.glob('*.ts', { path: 'src' })).toBe('src/b.ts')
  expect(await folder.glob('src/ui/*', { path: 'src' })).toBe('src/ui/c.ts')
  expect(await folder.glob('**/c.ts', { path: folder.path('src') })).toBe('src/ui/c.ts')
  expect(await folder.glob(`${folder.root}/*.ts`, { path: 'src' })).toBe('a.ts')
  expect(await folder.reads(glob, { pattern: '*', path: '..' })).toEqual([folder.home])
  await expect(folder.glob('*', { path: 'a.ts' })).rejects.toThrow('a.ts is not a folder')
})

test.each([`${'*a'.repeat(12)}b?`, `${'@(*a|b)'.repeat(12)}[b]`])(
  'the glob %s, which would backtrack without end, is refused',
  async (pattern) => {
    const folder = openFolder({ [`ab${'a'.repeat(60)}`]: 'word' })
    await expect(folder.glob(pattern)).rejects.toThrow('takes too long')
    await expect(folder.grep('word', { glob: pattern })).rejects.toThrow('takes too long')
    expect(await folder.glob('*b*a*a*')).toMatch(/^aba+$/)
  },
)

test('the two specs stay under 950 bytes', () => {
  expect(JSON.stringify([glob.spec, grep.spec]).length).toBeLessThan(950)
})
