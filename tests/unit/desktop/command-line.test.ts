import { resolve } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseCommandLine } from '../../../src/main/desktop/command-line.ts'
import { matchLanguage } from '../../../src/main/desktop/language.ts'

const cwd = resolve('/home/ada')
const parse = (...args) => parseCommandLine(args, cwd, false)

test('the folder and the data folder are relative to where the command ran', () => {
  expect(parse('../site', '--mode', 'plan', '--user-data-dir=data')).toEqual({
    launch: { folder: resolve('/home/site'), mode: 'plan' },
    dataDir: resolve('/home/ada/data'),
  })
})

test("under `electron .` the app's own path is not the folder", () => {
  const switches = ['--no-sandbox', '--inspect=0', '--remote-debugging-port=0']
  expect(parseCommandLine([...switches, '.'], cwd, true)).toEqual({ launch: {} })
  expect(parseCommandLine([...switches, '.', 'site'], cwd, true).launch.folder).toBe(
    resolve(cwd, 'site'),
  )
})

test('a prompt without a folder works in the current directory', () => {
  expect(parse('--prompt=fix it').launch).toEqual({ folder: cwd, prompt: 'fix it' })
})

test("any prompt arrives unchanged, wherever Chromium's switches stand", () => {
  const prompts = fc
    .oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('--help', '--', '-h', '--mode=auto'))
    .filter((text) => text.trim())
  const others = [['site'], ['--no-sandbox'], ['--lang=de'], ['--mode', 'ask'], ['--disable-gpu']]
  fc.assert(
    fc.property(
      prompts,
      fc.shuffledSubarray(others, { minLength: 5 }),
      fc.nat(5),
      (prompt, groups, at) => {
        const { launch } = parse(...groups.toSpliced(at, 0, ['--prompt', prompt]).flat())
        expect(launch).toEqual({ folder: resolve(cwd, 'site'), prompt, mode: 'ask' })
      },
    ),
    { seed: 1 },
  )
})

test.each([
  [['--mode', 'yolo'], /badMode.*yolo/],
  [[''], /emptyFolder/],
  [['--mode'], /needsValue.*--mode/],
  [['--prompt', ' '], /needsValue.*--prompt/],
  [['site', '--prompt', 'fix', 'it'], /manyFolders.*site, it/],
])('%j is refused with the reason', (args, reason) => {
  expect(() => parse(...args)).toThrow(reason)
})

test.each([
  [['zh-CN', 'en'], 'zh-CN'],
  [['zh-Hant-TW'], 'zh-CN'],
  [['de-DE', 'zh'], 'zh-CN'],
  [['en-GB', 'zh-CN'], 'en'],
  [['fr'], 'en'],
  [[], 'en'],
])('the system languages %j give %s', (preferred, language) => {
  expect(matchLanguage(preferred)).toBe(language)
})

test('--check takes a data folder, and refuses what it would ignore', () => {
  expect(parse('--check', '--user-data-dir=data')).toEqual({
    check: true,
    dataDir: resolve(cwd, 'data'),
  })
  for (const extra of ['site', '--prompt=go', '--mode=auto'])
    expect(() => parse('--check', extra)).toThrow('checkAlone')
})
