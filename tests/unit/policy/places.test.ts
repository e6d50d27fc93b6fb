import { renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { credentialsFor, powerTest } from '../../../src/main/policy/places.ts'
import { bash } from '../../support/bash.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'

/** Asks often enough, and late enough, for whatever can be remembered to have been. */
async function settled(ask) {
  ask()
  await sleep(70)
  ask()
  return ask()
}

test('a folder grants power from the moment that git is told to run its hooks', async () => {
  const root = tempFolder({ 'tools/pre-commit': '' })
  const ask = () => powerTest(root)(join(root, 'tools', 'pre-commit'))
  expect(await settled(ask)).toBe(false)
  bash(root, 'git init -q')
  expect(await settled(ask)).toBe(false)
  bash(root, 'git config core.hooksPath tools')
  expect(ask()).toBe(true)
})

test(
  'the target of a link grants power from the moment that it is one',
  needs('links'),
  async () => {
    const root = tempFolder({ 'one/pre-commit': '', 'two/pre-commit': '' })
    bash(root, 'git init -q && rm -rf .git/hooks')
    const ask = () =>
      ['one', 'two'].filter((name) => powerTest(root)(join(root, name, 'pre-commit')))
    expect(await settled(ask)).toEqual([])
    symlinkSync('one', join(root, 'between'))
    symlinkSync('../between', join(root, '.git', 'hooks'))
    expect(await settled(ask)).toEqual(['one'])
    rmSync(join(root, 'between'))
    symlinkSync('two', join(root, 'between'))
    expect(ask()).toEqual(['two'])
  },
)

test(
  'a folder holds credentials from the moment that a store links to it',
  needs('links'),
  async () => {
    const [home, root] = [tempFolder(), tempFolder({ 'keys/id': '' })]
    vi.stubEnv('HOME', home).stubEnv('USERPROFILE', home)
    onTestFinished(() => vi.unstubAllEnvs())
    const ask = () =>
      credentialsFor({ root, dataDir: join(home, 'data') })(join(root, 'keys', 'id'))
    expect(await settled(ask)).toBe(false)
    symlinkSync(join(root, 'keys'), join(home, '.ssh'))
    expect(ask()).toBe(true)
  },
)

test(
  'a store holds credentials still when the folder above it moves, and leaves a link',
  needs('links'),
  async () => {
    const [home, root] = [tempFolder({ '.config/gh/hosts.yml': '' }), tempFolder()]
    vi.stubEnv('HOME', home).stubEnv('USERPROFILE', home)
    onTestFinished(() => vi.unstubAllEnvs())
    const ask = (folder) =>
      credentialsFor({ root, dataDir: join(home, 'data') })(join(folder, 'gh', 'hosts.yml'))
    expect(await settled(() => ask(join(home, '.config')))).toBe(true)
    for (const [from, to] of [
      [join(home, '.config'), join(root, 'one')],
      [join(root, 'one'), join(root, 'two')],
    ]) {
      renameSync(from, to)
      symlinkSync(to, from)
      expect(ask(to)).toBe(true)
    }
  },
)
