import {
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  utimesSync,
  watch,
  writeFileSync,
} from 'node:fs'
import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import { setImmediate, setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { decodeName, rawName } from '../../../src/main/files/raw-names.ts'
import { WatchBarrier } from '../../../src/main/folder/watch-barrier.ts'
import { FolderWatcher } from '../../../src/main/folder/watcher.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'

function watching(files, directories) {
  const root = tempFolder(files)
  const watcher = new FolderWatcher(root, tempFolder())
  onTestFinished(() => watcher.dispose())
  const seen = []
  watcher.subscribe((path) => seen.push(path))
  const releases = directories.map((directory) => watcher.watch(directory))
  const changes = async () => {
    await watcher.sync()
    return seen.splice(0)
  }
  return { root, watcher, releases, changes, write: (path) => writeFileSync(join(root, path), 'x') }
}

test(
  'the barrier delivers every earlier change and leaves nothing in the folder',
  needs('deepWatch'),
  async () => {
    const { root, changes, write } = watching({ 'd/a': '' }, ['', 'd'])
    for (let round = 0; round < 20; round++) {
      write(`d/${round}`)
      expect(await changes()).toContain(`d/${round}`)
    }
    expect(readdirSync(root)).toEqual(['d'])
  },
)

test('it does so wherever in a turn of the event loop it is called', async () => {
  const { root, changes, write } = watching({}, [''])
  const phases = { timer: () => sleep(1), check: () => setImmediate(), poll: () => stat(root) }
  for (const [name, reach] of Object.entries(phases)) {
    for (let round = 0; round < 20; round++) {
      await reach()
      write(`${name}${round}`)
      expect(await changes()).toContain(`${name}${round}`)
    }
  }
})

test('the cookie that macOS and Windows use comes back after every earlier event', async () => {
  const [root, cookies] = [tempFolder(), tempFolder()]
  const seen = []
  const [barrier, watcher] = [new WatchBarrier(cookies), watch(root, (_, name) => seen.push(name))]
  onTestFinished(() => [barrier, watcher].forEach((each) => each.close()))
  for (let round = 0; round < 20; round++) {
    writeFileSync(join(root, `${round}`), '')
    expect(await barrier.pass()).toBe(true)
    expect(seen).toContain(`${round}`)
  }
  expect(readdirSync(cookies)).toEqual([])
})

test('a directory stays watched until its last user lets go', needs('deepWatch'), async () => {
  const { releases, changes, write } = watching({ 'd/a': '' }, ['d', 'd'])
  releases[0]()
  releases[0]()
  write('d/a')
  expect(await changes()).toContain('d/a')
  releases[1]()
  write('d/b')
  expect(await changes()).not.toContain('d/b')
})

test('a watch stays with the path when its directory is replaced', async () => {
  const { root, changes, write } = watching({ 'd/e/a': '' }, ['', 'd', 'd/e'])
  renameSync(join(root, 'd'), join(root, 'moved'))
  mkdirSync(join(root, 'd/e'), { recursive: true })
  expect(await changes()).toContain('d')
  write('d/e/new')
  write('moved/e/old')
  expect(new Set(await changes())).toEqual(new Set(['d/e/new']))
})

test('replacing the folder itself asks for a rescan, and watching goes on', async () => {
  const { root, changes, write } = watching({}, [''])
  renameSync(root, join(tempFolder(), 'old'))
  mkdirSync(root)
  expect(await changes()).toContain(null)
  write('a')
  expect(await changes()).toContain('a')
  rmSync(root, { recursive: true })
  expect(await changes()).toContain(null)
})

test.runIf(process.platform === 'linux')(
  'an overflow caused in one folder makes every folder rescan',
  async () => {
    const noisy = watching({ a: '', b: '' }, [''])
    const quiet = watching({}, [''])
    for (let n = 0; n < 20_000; n++) utimesSync(join(noisy.root, n % 2 ? 'a' : 'b'), n, n)
    quiet.write('lost')
    await new Promise((resolve) => setTimeout(resolve))
    expect(await quiet.changes()).toSatisfy((seen) => seen.includes(null) || seen.includes('lost'))
    quiet.write('next')
    expect(await quiet.changes()).toContain('next')
  },
)

test('any bytes survive as a name', () => {
  const lookalike = fc.constant(Buffer.from('\u{10ff80}'))
  fc.assert(
    fc.property(fc.oneof(fc.uint8Array(), lookalike), (bytes) => {
      const name = decodeName(Buffer.from(bytes))
      expect(name.isWellFormed()).toBe(true)
      expect(Buffer.from(rawName(name))).toEqual(Buffer.from(bytes))
    }),
    { seed: 1 },
  )
})

test('a watch follows a directory that was replaced while its parent had none', async () => {
  const { root, watcher, changes, write } = watching({ 'd/e/a': '' }, ['', 'd/e'])
  rmSync(join(root, 'd'), { recursive: true })
  mkdirSync(join(root, 'd/e'), { recursive: true })
  await changes()
  watcher.watch('d')
  write('d/e/b')
  expect(await changes()).toContain('d/e/b')
})
