import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { LastReading, StatCache } from '../../../src/main/files/stat-cache.ts'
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

/** A folder vouches for what is missing in it only once its times are too old to be repeated. */
async function settled(cache) {
  await sleep(70)
  expect([cache.isCurrent(), cache.isCurrent()]).toEqual([true, true])
}

test.each(['key', 'there/key', 'missing/deep/key', 'link/key', 'dangling/key'])(
  'in folders that have long been quiet, %s is noticed too, however slowly it is made',
  needs('links'),
  async (name) => {
    const root = tempFolder({ 'there/other': '', 'target/other': '', 'far/other': '' })
    symlinkSync('target', join(root, 'link'))
    symlinkSync('far/later', join(root, 'dangling'))
    const cache = cacheOf(join(root, name))
    await settled(cache)
    for (const folder of ['missing', 'missing/deep', 'far/later']) {
      mkdirSync(join(root, folder))
      await settled(cache)
    }
    writeFileSync(join(root, name), '')
    expect([cache.isCurrent(), cache.isCurrent()]).toEqual([false, false])
  },
)

test(
  'a file is noticed that arrives because a link above it leads elsewhere',
  needs('links'),
  async () => {
    const root = tempFolder({ 'one/sub/other': '', 'two/sub/key': '' })
    symlinkSync('one', join(root, 'link'))
    const cache = cacheOf(join(root, 'link/sub/key'))
    await settled(cache)
    rmSync(join(root, 'link'))
    symlinkSync('two', join(root, 'link'))
    expect(cache.isCurrent()).toBe(false)
  },
)

test('a reading is made again only when its inputs or its files have changed', () => {
  const path = join(tempFolder({ file: 'one' }), 'file')
  const last = new LastReading()
  const read = (input) => last.get([input], (disk) => [input, disk.text(path)])
  expect(read('a')).toBe(read('a'))
  expect(read('b')).toEqual(['b', 'one'])
  writeFileSync(path, 'other')
  expect(read('b')).toEqual(['b', 'other'])
})
