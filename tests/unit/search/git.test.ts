import { execFileSync } from 'node:child_process'
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { gitStatus } from '../../../src/main/folder/git-status.ts'
import { addWorktree, git } from '../../../src/main/folder/git.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'

afterEach(() => vi.unstubAllEnvs())

const plainGit = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], {
    cwd,
    env: { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null' },
    stdio: 'pipe',
  })

function commitAll(root) {
  plainGit(root, 'init', '-q')
  plainGit(root, 'add', '.')
  plainGit(root, 'commit', '-qm', 'Start')
  return root
}

/** A repository in which everything that can name a program leaves a file in `traces`. */
function eagerRepository() {
  const traces = tempFolder()
  const files = {
    'a.txt': 'a\n',
    '.gitattributes': '*.txt filter=One.x diff=one\n*.md filter=late\n',
  }
  const root = tempFolder({ ...files, 'b.md': 'b\n' })
  writeFiles(join(root, 'sub'), files)
  const repositories = [commitAll(join(root, 'sub')), commitAll(root)]
  const trace = (name) => `: >'${traces.replaceAll('\\', '/')}/${name}'; cat`
  const settings = ['core.fsmonitor', 'core.pager', 'diff.external', 'diff.one.textconv']
  for (const repository of repositories) {
    for (const name of [...settings, 'filter.One.x.clean', 'filter.One.x.smudge']) {
      plainGit(repository, 'config', name, trace(name))
    }
    plainGit(repository, 'config', 'filter.One.x.required', 'true')
    for (const hook of ['post-checkout', 'post-index-change', 'reference-transaction']) {
      writeFiles(repository, { [`.git/hooks/${hook}`]: `#!/bin/sh\n${trace(hook)}\n` })
      chmodSync(join(repository, '.git/hooks', hook), 0o755)
    }
    // Git now has to look at the content to tell whether it changed.
    utimesSync(join(repository, 'a.txt'), 1, 1)
  }
  plainGit(root, 'config', '--file', '.git/late', 'filter.late.smudge', trace('late'))
  plainGit(root, 'config', 'includeIf.onbranch:side.path', 'late')
  return { root, traces: () => readdirSync(traces) }
}

const stamps = (directory) =>
  readdirSync(directory, { recursive: true }).map((name) => [
    name,
    statSync(join(directory, name)).mtimeMs,
  ])

test(
  'status and diff run nothing that a repository configures, and write nothing',
  needs('bash'),
  async () => {
    const { root, traces } = eagerRepository()
    writeFiles(root, { 'b.md': 'changed\n' })
    const before = stamps(join(root, '.git'))
    expect(await gitStatus(root)).toEqual([['b.md', 'modified']])
    expect(await git(root, ['diff'])).toContain('+changed')
    expect(traces()).toEqual([])
    expect(stamps(join(root, '.git'))).toEqual(before)

    plainGit(root, '-c', 'core.fsmonitor=', 'status')
    expect(traces(), 'plain git does run them').toContain('filter.One.x.clean')
  },
)

test('a new worktree is checked out without hooks or filters', async () => {
  const { root, traces } = eagerRepository()
  const target = join(tempFolder(), 'tree')
  await addWorktree(root, target, 'side')
  expect(readFileSync(join(target, 'b.md'), 'utf8')).toMatch(/^b\r?\n$/)
  expect(await git(target, ['branch', '--show-current'])).toBe('side\n')
  expect(await gitStatus(target)).toEqual([])
  expect(traces()).toEqual([])
})

test('a program that cannot be switched off stops the call', async () => {
  const root = commitAll(tempFolder({ a: '' }))
  plainGit(root, 'config', 'filter.a=b.clean', 'cat')
  await expect(git(root, ['status'])).rejects.toThrow('files:gitUnsafeSetting')
})

test('marks are relative to a folder inside the repository', async () => {
  const root = commitAll(tempFolder({ top: '', 'app/gone': '', 'app/中 文': '' }))
  writeFiles(root, { top: 'x', 'app/中 文': 'x', 'app/new/a': '' })
  rmSync(join(root, 'app/gone'))
  expect(Object.fromEntries(await gitStatus(join(root, 'app')))).toEqual({
    gone: 'deleted',
    '中 文': 'modified',
    new: 'untracked',
  })
})

test('without git or a repository there are no marks, and a worktree says why it fails', async () => {
  const root = commitAll(tempFolder({ a: '' }))
  const plain = tempFolder()
  vi.stubEnv('PATH', plain)
  expect(await gitStatus(root)).toEqual([])
  await expect(addWorktree(root, join(plain, 'x'), 'x')).rejects.toThrow('files:gitMissing')
  await expect(addWorktree(plain, join(plain, 'x'), 'x')).rejects.toThrow('files:notRepository')
})
