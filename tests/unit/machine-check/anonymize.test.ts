import { hostname, userInfo } from 'node:os'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { anonymize } from '../../../src/main/session/machine-check/anonymize.ts'

const clean = (text) => anonymize(text, '/data/shell/12-ab')

test.for([
  ["ENOENT, open '/data/shell/12-ab/项目 a/x.txt'", "ENOENT, open 'scratch/项目 a/x.txt'"],
  ['bash: /mnt/My Clients/acme/rc: line 3: oops', 'bash: <path>: line 3: oops'],
  [String.raw`spawn D:\张三 的\Git\bash.exe ENOENT`, 'spawn <path> ENOENT'],
  [String.raw`\\files\li\profile.ps1 is not signed`, '<path> is not signed'],
  ['/usr/bin/bwrap: setting up uid map', '/usr/bin/bwrap: setting up uid map'],
  ['via http://li:pw@proxy.corp:8080 for li@corp.cn', 'via <address> for <address>'],
  [`bad key sk-${'a1B2'.repeat(10)}`, 'bad key <secret>'],
])('%s', async ([said, shown]) => {
  expect(await clean(said)).toBe(shown)
})

test('the names of the account and the machine go', async () => {
  expect(await clean(`${userInfo().username} on ${hostname()}`)).toMatch(/^<name> on <name>$/)
})

test('no folder of a path stays, however it is spelt', async () => {
  const name = fc.stringMatching(/^[a-z张 .()-]{0,6}$/).map((text) => `${text}QQ`)
  const path = fc
    .tuple(
      fc.constantFrom('/', '~/', 'C:\\', 'c:/', '\\\\', '/c/'),
      fc.array(name, { minLength: 1, maxLength: 4 }),
      fc.constantFrom('/', '\\'),
    )
    .map(([start, folders, slash]) => start + [...folders, 'file'].join(slash))
  const around = fc.constantFrom('at %', "'%'", '%: failed', 'PATH=%', '(%)', '无法打开%')
  await fc.assert(
    fc.asyncProperty(path, around, async (each, text) => {
      expect(await clean(text.replace('%', each))).not.toContain('QQ')
    }),
    { seed: 22, numRuns: 300 },
  )
})
