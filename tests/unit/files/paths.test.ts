import fc from 'fast-check'
import { mkdirSync, realpathSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, posix } from 'node:path'
import { describe, expect, test } from 'vitest'
import { isWithin, resolvePath } from '../../../src/main/files/paths.ts'
import { absoluteWindowsPath } from '../../../src/main/files/windows-paths.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'

function linkedFolders() {
  const base = tempFolder({ 'app/d/f': '', 'app-2/deep/f': '' })
  const root = join(base, 'app')
  const links = { out: '../app-2/deep', hop: 'out', in: 'd', gone: '../app-2/new', loop: 'loop' }
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name))
  return { base, root }
}

describe('links', needs('links'), () => {
  test.each([
    ['', 'app', '.'],
    ['in/new/b', 'app/d/new/b', 'd/new/b'],
    ['..name', 'app/..name', '..name'],
    ['~name', 'app/~name', '~name'],
    ['../app/d/', 'app/d', 'd'],
    ['../app-2', 'app-2'],
    ['hop/new/b', 'app-2/deep/new/b'],
    ['gone/b', 'app-2/new/b'],
    ['out/../b', 'app-2/b'],
    ['missing/../out/f', 'app-2/deep/f'],
  ])('%j leads to %s', (requested, place, ...[display]) => {
    const { base, root } = linkedFolders()
    const real = join(base, place)
    const expected = { real, display: display ?? real, isInside: display !== undefined }
    expect(resolvePath(root, requested)).toEqual(expected)
  })

  test('~ is the home folder; a loop and a NUL are errors', () => {
    const { root } = linkedFolders()
    expect(resolvePath(root, '~').real).toBe(realpathSync(homedir()))
    expect(() => resolvePath(root, 'loop/a')).toThrow('loop of symbolic links')
    expect(() => resolvePath(root, 'a\0')).toThrow('NUL')
  })

  test('for random paths, the answer has no link left and is where the system goes', () => {
    const { root } = linkedFolders()
    const names = fc.constantFrom('.', '..', 'app', 'd', 'f', 'out', 'hop', 'in', 'gone', 'new')
    const property = fc.property(fc.array(names, { maxLength: 6 }), (parts) => {
      const { real, isInside } = resolvePath(root, parts.join('/'))
      expect(resolvePath(root, real).real).toBe(real)
      expect(isInside).toBe(`${real}/`.startsWith(`${root}/`))
      let system = real
      try {
        system = realpathSync.native([root, ...parts].join('/'))
      } catch {
        // The system has no answer for what does not exist.
      }
      expect(real).toBe(system)
    })
    fc.assert(property, { seed: 1, numRuns: 500 })
  })
})

test.runIf(process.platform === 'linux')('macOS ignores case unless the disk does not', () => {
  const base = tempFolder({ 'one/f': '', 'two/f': '' })
  symlinkSync('one', join(base, 'ONE'))
  mkdirSync(join(base, 'TWO'))
  const within = (parent, path, on = 'darwin') => isWithin(join(base, parent), join(base, path), on)
  expect(within('one', 'ONE/f')).toBe(true)
  expect(within('.countersign', '.CounterSign/tools')).toBe(true)
  expect(within('two', 'TWO/f')).toBe(false)
  expect(within('.countersign', '.CounterSign/tools', 'linux')).toBe(false)
})

describe('Windows', () => {
  const root = 'C:\\Work\\App'

  test.each([
    ['src/a.ts', 'C:\\Work\\App\\src\\a.ts', true],
    ['c:/work/APP/a', 'c:\\work\\APP\\a', true],
    ['/c/Work/App/a', 'c:\\Work\\App\\a', true],
    ['\\\\?\\C:\\Work\\App\\a', 'C:\\Work\\App\\a', true],
    ['console.log', 'C:\\Work\\App\\console.log', true],
    ['..\\App2\\a', 'C:\\Work\\App2\\a', false],
    ['D:\\Work\\App\\a', 'D:\\Work\\App\\a', false],
    ['\\a', 'C:\\a', false],
  ])('%s is %s', (requested, absolute, isInside) => {
    expect(absoluteWindowsPath(root, requested)).toBe(absolute)
    expect(isWithin(root, absolute, 'win32')).toBe(isInside)
  })

  test.each([
    ['nul', 'device name'],
    ['src/Con.txt', 'device name'],
    ['COM1/a', 'device name'],
    ['file.txt:hidden', 'alternate data stream'],
    ['.git::$INDEX_ALLOCATION/config', 'alternate data stream'],
    ['.git./config', 'ends in a dot'],
    ['a.txt ', 'ends in a dot or a space'],
    ['D:a', 'no folder'],
    ['\\\\server\\share\\a', 'network share'],
    ['//?/UNC/server/share/a', 'network share'],
    ['\\\\.\\PhysicalDrive0', 'device'],
  ])('%s is refused', (requested, message) => {
    expect(() => absoluteWindowsPath(root, requested)).toThrow(message)
  })

  test('a folder on a share can reach that share', () => {
    const shared = '\\\\server\\share\\app'
    const path = absoluteWindowsPath(shared, '//SERVER/Share/app/a')
    expect(isWithin(shared, path, 'win32')).toBe(true)
  })
})

test('a path lies within a folder however either is spelled', () => {
  const path = fc
    .array(fc.constantFrom('a', 'ab', '.a', '...', '..', '.', ''), { maxLength: 4 })
    .map((names) => `/${names.join('/')}`)
  const namesOf = (each) => posix.resolve(each).split('/').filter(Boolean)
  fc.assert(
    fc.property(path, path, (parent, child) => {
      const isBelow = namesOf(parent).every((name, at) => namesOf(child)[at] === name)
      expect(isWithin(parent, child, 'linux')).toBe(isBelow)
    }),
    { seed: 1, numRuns: 2000 },
  )
})
