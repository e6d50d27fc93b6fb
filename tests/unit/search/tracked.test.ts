import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { WorkerClient } from '../../../src/main/files/worker.ts'
import { TrackedFiles } from '../../../src/main/folder/search/tracked-files.ts'
import { needs } from '../../support/limits.ts'
import { findings, openFolder } from './folder.ts'

const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.invalid', ...args], {
    cwd,
    stdio: 'pipe',
  })

async function expectFound(folder, expected) {
  expect(findings(await folder.glob('**/*.js'))).toEqual(expected)
  expect(findings(await folder.grep('word', { files_only: true }))).toEqual(expected)
  expect((await folder.workspace.index.find('.js')).toSorted()).toEqual(expected)
}

function repositoryWith(rules, names) {
  const folder = openFolder({
    '.gitignore': rules,
    ...Object.fromEntries(names.map((name) => [name, 'word'])),
  })
  rmSync(folder.path('.git'), { recursive: true })
  git(folder.root, 'init')
  return folder
}

test('a tracked file is found though a rule lists it, for as long as git tracks it', async () => {
  const folder = repositoryWith('lib/\n*.min.js', [
    'a.min.js',
    'b.min.js',
    'lib/x/kept.js',
    'lib/made.js',
  ])
  await expectFound(folder, [])
  git(folder.root, 'add', '-f', 'a.min.js', 'lib/x/kept.js')
  await expectFound(folder, ['a.min.js', 'lib/x/kept.js'])
  expect(findings(await folder.glob('lib/**'))).toEqual(['lib/made.js', 'lib/x/kept.js'])
  expect(findings(await folder.grep('word', { path: 'lib' }))).toHaveLength(2)
  git(folder.root, 'rm', '--cached', 'a.min.js')
  await expectFound(folder, ['lib/x/kept.js'])
})

test.each(['sub', 'vendor/sub'])(
  'the outer rules end at the submodule %s',
  needs('gitScripts'),
  async (sub) => {
    const inner = ['lib/a.js', 'out/kept.js', 'out/made.js'].map((name) => `${sub}/${name}`)
    const folder = repositoryWith('lib/\nvendor/', ['lib/outer.js', ...inner])
    folder.write({ [`${sub}/.gitignore`]: 'out/' })
    git(folder.path(sub), 'init')
    git(folder.path(sub), 'add', '-f', 'lib', 'out/kept.js')
    git(folder.path(sub), 'commit', '-m', 'Start')
    git(folder.root, 'submodule', 'add', '-f', `./${sub}`, sub)
    git(folder.root, 'submodule', 'absorbgitdirs')
    await expectFound(folder, inner.slice(0, 2))
  },
)

test('without a repository, the ignore files of the folder count and those above it do not', async () => {
  const files = { '.gitignore': 'out/', 'a.js': 'word', 'out/b.js': 'word' }
  const folder = openFolder(files, { outside: { '.gitignore': '*' } })
  rmSync(folder.path('.git'), { recursive: true })
  await expectFound(folder, ['a.js'])
})

test('a grep finds a tracked, ignored file though the index’s worker ends under it', async () => {
  const folder = repositoryWith('lib/', ['a.js', 'lib/kept.js'])
  git(folder.root, 'add', '-f', 'lib/kept.js')
  const { call } = Object.getOwnPropertyDescriptors(WorkerClient.prototype)
  let ends = 0
  const spy = vi.spyOn(WorkerClient.prototype, 'call').mockImplementation(function (...words) {
    if (words[2] === 'trackedAmong' && ends++ === 0) void this.stop()
    return call.value.apply(this, words)
  })
  onTestFinished(() => spy.mockRestore())
  expect(findings(await folder.grep('word', { files_only: true }))).toEqual(['a.js', 'lib/kept.js'])
  expect(ends).toBe(2)
})

test('a change to what one repository tracks outdates no other’s files', async () => {
  const [one, other] = [0, 1].map(() => repositoryWith('lib/', ['lib/a.js']).root)
  for (const root of [one, other]) (await TrackedFiles.of(root)).at('lib')
  git(one, 'add', '-f', 'lib')
  expect([await TrackedFiles.version(one), await TrackedFiles.version(other)]).toEqual([1, 0])
})
