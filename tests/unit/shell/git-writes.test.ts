import { spawnSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { installScripts } from '../../../src/main/shell/sandbox/program-scripts.ts'
import { readOnlyVariable } from '../../../src/main/shell/sandbox/whole-git.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { useHome } from './harness.ts'

const HOOK = 'hooks/pre-commit'
const commit = (file, text) => `echo ${text} >${file}; git add -A; git commit -qm ${text}`
const HISTORY = `git init -q; mkdir hooks; echo old >${HOOK}; ${commit('a', 'first')}
  git switch -qc hooked; ${commit('a', 'hooked')}; ${commit(HOOK, 'new')}
  git switch -qc back; ${commit(HOOK, 'old')}; ${commit('c', 'back')}
  git switch -qc plain main; ${commit('b', 'plain')}
  git switch -qc clash main; ${commit('a', 'clash')}`

const words = (text) => fc.constantFrom(...text.split(/,\s+/))
const branch = words('main, hooked, back, plain, clash')
const spelled = (...parts) => fc.tuple(...parts).map((each) => each.join(' '))
const some = (text) => fc.subarray(text.split(/,\s+/), { maxLength: 2 }).map((on) => on.join(' '))

const state = fc.oneof(
  words(`echo more >>a, echo more >>${HOOK}, git add -A, git stash -q, git reset -q HEAD~,
    git config rebase.autoStash true, git config merge.autoStash yes, git config pull.rebase true`),
  spelled(
    words('git rebase, git merge, git cherry-pick, git branch -u, git rebase --autostash'),
    branch,
  ),
)
const command = fc.oneof(
  spelled(words('switch, checkout'), some('-f, -m, --detach, -q'), branch),
  spelled(
    words('merge'),
    some('--autostash, --no-ff, --squash, -Xtheirs, -s ours, --no-commit'),
    branch,
  ),
  spelled(
    words('rebase'),
    some('--autostash, -f, -i, -Xours, --keep-base, --onto plain, --apply'),
    branch,
    fc.oneof(branch, fc.constant('')),
  ),
  spelled(words('pull'), some('--rebase, --no-rebase, --autostash, --ff-only'), words('.'), branch),
  spelled(
    words('cherry-pick, revert'),
    some('-n, -Xtheirs'),
    words('hooked, back~, main..back, HEAD'),
  ),
  spelled(
    words('reset --hard, reset --keep, reset --merge, restore . -s, restore -SW . -s'),
    branch,
  ),
  spelled(words('rebase, merge, cherry-pick'), words('--continue, --abort, --skip')),
  words('stash, stash -u, stash -k, stash --staged, stash pop, checkout ., checkout -f, pull'),
)

test.skipIf(process.platform === 'win32')(
  'a git command that the script lets through leaves a read-only file alone',
  () => {
    const home = useHome()
    const backend = { canLink: true, hasNamespaces: true }
    const [scripts] = installScripts(join(home, 'bin'), backend, process.env)
    const run = (cwd, script, more = {}) => {
      const env = { ...process.env, GIT_EDITOR: ':', LC_ALL: 'C', ...more }
      return spawnSync('bash', ['-c', script], { cwd, env, encoding: 'utf8' }).stderr
    }
    const original = tempFolder()
    run(original, HISTORY)
    const outcomes = new Set()
    const property = fc.property(
      branch,
      fc.array(state, { maxLength: 4 }),
      command,
      (start, steps, last) => {
        const root = tempFolder()
        run(root, `cp -a '${original}/.' .; git status; git switch ${start}; ${steps.join('; ')}`)
        const stamp = () =>
          statSync(join(root, HOOK), { bigint: true, throwIfNoEntry: false })?.ctimeNs
        const before = stamp()
        const said = run(root, `git ${last}`, {
          PATH: scripts + delimiter + process.env.PATH,
          ...readOnlyVariable([join(root, 'hooks')], [], []),
        })
        outcomes.add(said.includes('did nothing'))
        expect(stamp()).toBe(before)
      },
    )
    fc.assert(property, { seed: 16, numRuns: 60 })
    expect(outcomes).toEqual(new Set([true, false]))
  },
)
