import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { StatCache } from '../../../src/main/files/stat-cache.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'

function cacheOf(...paths) {
  const cache = new StatCache()
  for (const path of paths) cache.resolve(path)
  expect(cache.isCurrent()).toBe(true)
  return cache
}

test.each(['key', 'there/key', 'missing/deep/key', 'link/key'])(
  'it is out of date once %s appears, but not for other files',
  (name) => {
    const root = tempFolder({ 'there/other': '', 'target/other': '' })
    symlinkSync('target', join(root, 'link'))
    const cache = cacheOf(join(root, name))
    for (const folder of ['', 'there', 'target']) writeFileSync(join(root, folder, 'new'), '')
    expect(cache.isCurrent()).toBe(true)
    mkdirSync(dirname(join(root, name)), { recursive: true })
    writeFileSync(join(root, name), '')
    expect(cache.isCurrent()).toBe(false)
  },
)

test('it is out of date once a link, itself unchanged, leads somewhere new', needs('links'), () => {
  const root = tempFolder({ one: '', two: '' })
  symlinkSync('later', join(root, 'dangling'))
  symlinkSync('one', join(root, 'inner'))
  symlinkSync('inner', join(root, 'outer'))
  const [dangling, chain] = [cacheOf(join(root, 'dangling')), cacheOf(join(root, 'outer'))]
  writeFileSync(join(root, 'later'), '')
  rmSync(join(root, 'inner'))
  symlinkSync('two', join(root, 'inner'))
  expect([dangling.isCurrent(), chain.isCurrent()]).toEqual([false, false])
})
