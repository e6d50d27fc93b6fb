// UNDO_SEQUENCES=1000 runs the long version; UNDO_SEED picks other sequences.
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { needs } from '../../support/limits.ts'
import { GitFolder, OWN_WORK, TWO_BRANCHES } from './git-harness.ts'

const numRuns = Number(process.env.UNDO_SEQUENCES ?? 6)
const seed = Number(process.env.UNDO_SEED ?? 1)

const file = fc.constantFrom('a', 'b', 'c', 'pkg/p', 'n', '空')
const branch = fc.constantFrom('main', 'release', 'x', 'x/y')
const OPERATIONS = [
  (f, _, n) => `echo ${n} >>${f}`,
  (f, _, n) => `echo ${n} >${f}; git add ${f}`,
  (f, _, n) => `echo ${n} >${f}; git add -A; git commit -qm c${n}`,
  (f) => `git rm -qf ${f}`,
  (f) => `git mv ${f} moved`,
  (_, __, n) => `git commit -qm c${n}`,
  (_, __, n) => `git commit -qam amended${n} --amend`,
  (_, b) => `git switch -q ${b} || git switch -qc ${b}`,
  (_, b) => `git switch -q --detach ${b}`,
  (_, __, n) => `git switch -q --orphan o${n}`,
  (_, b) => `git branch -qD ${b}`,
  (_, b) => `git branch -M ${b}`,
  (_, __, n) => `git tag -f ${n % 2 ? '-am tag' : ''} v${n % 3}`,
  (_, __, n) => `git reset -q --${['soft', 'mixed', 'hard'][n % 3]} HEAD~`,
  (_, __, n) => `git stash ${['-q', '-qu', 'pop -q', 'drop -q', 'clear'][n % 5]}`,
  (_, b, n) =>
    `git ${['merge', 'rebase --autostash', 'cherry-pick', 'revert', 'merge --squash'][n % 5]} ${b}`,
  (_, __, n) =>
    `git add -A; git ${['merge', 'rebase', 'cherry-pick'][n % 3]} --${n % 2 ? 'continue' : 'abort'}`,
  () => 'git pack-refs --all',
  () => 'git clean -qfd',
  () => COLLECT,
]
const script = (maxLength) =>
  fc
    .array(fc.tuple(fc.constantFrom(...OPERATIONS), file, branch, fc.nat(59)), {
      minLength: 1,
      maxLength,
    })
    .map((lines) => lines.map(([make, ...values]) => make(...values)).join('\n'))

const sequence = fc.record({
  hasOwnWork: fc.boolean(),
  earlier: script(3),
  calls: fc.array(script(3), { minLength: 1, maxLength: 3 }),
  later: fc.option(script(2), { freq: 2 }),
  restarts: fc.nat(9).map((n) => n === 3),
})

const TIPS =
  'git rev-parse -q --verify HEAD; git for-each-ref --format="%(objectname)"; git stash list --format=%H'
const STAGED = `git ls-files -s | cut -d' ' -f2 | grep -v ^e69de29`
/** The stash is a reflog too, and the only one that people rely on. */
const COLLECT = `rm -rf .git/logs/HEAD .git/logs/refs/heads .git/ORIG_HEAD; git gc -q --prune=now`

test(
  'random git commands are undone and redone, and gc then finds nothing to destroy',
  {
    ...needs({ wine: 'it starts thousands of programs, which takes Wine too long' }),
    timeout: 60_000 + numRuns * 5000,
  },
  async () => {
    const folder = new GitFolder('')
    let inGit = 0
    const property = fc.asyncProperty(
      sequence,
      async ({ hasOwnWork, earlier, calls, later, restarts }) => {
        folder.person(`rm -rf .git ./*; ${TWO_BRANCHES}\n${earlier}\n${hasOwnWork ? OWN_WORK : ''}`)
        const before = folder.state()
        const turn = []
        for (const call of calls) turn.push(await folder.command(call))
        if (later) folder.person(later)
        if (restarts) await folder.close()
        const after = folder.state()
        const held = folder.person(`${TIPS}; ${STAGED}`).split('\n').join(' ')

        const { changes, problem } = await folder.undo(turn)
        expect(problem).toBeUndefined()
        if (!later) expect(folder.state()).toEqual(before)
        folder.person(COLLECT)
        expect(folder.person('git fsck --connectivity-only --no-dangling | grep ^missing')).toBe('')
        const kept = `export GIT_ALTERNATE_OBJECT_DIRECTORIES=$(echo ${folder.dataDir}/git-kept/*)`
        const lost = `${kept}; for o in ${held}; do git cat-file -e $o || echo $o; done`
        expect(folder.person(lost)).toBe('')

        expect((await folder.undo(changes)).problem).toBeUndefined()
        expect(folder.state()).toEqual(after)
        if (changes?.git) inGit++
      },
    )
    await fc.assert(property, { seed, numRuns, endOnFailure: true })
    expect(inGit).toBeGreaterThan(numRuns / 4)
  },
)
