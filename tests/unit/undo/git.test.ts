import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import * as programs from '../../../src/main/folder/git.ts'
import { GitRecords } from '../../../src/main/undo/git/records.ts'
import { can, needs } from '../../support/limits.ts'
import { COLLECT, GitFolder, OWN_WORK, TWO_BRANCHES } from './git-harness.ts'

const EDIT_AND_COMMIT = 'echo agent >a; git commit -qm "修复 it" a'
const REMOTE =
  'git init -q --bare .git/far; git remote add origin .git/far; git push -qu origin main'

async function expectUndoAndRedo(folder, scripts, where?) {
  const before = folder.state(where)
  const turn = []
  for (const script of scripts) turn.push(await folder.command(script))
  const after = folder.state(where)
  expect(after.git).not.toEqual(before.git)
  const undone = await folder.undo(turn)
  expect(undone.problem).toBeUndefined()
  expect(folder.state(where)).toEqual(before)
  expect((await folder.undo(undone.changes)).problem).toBeUndefined()
  expect(folder.state(where)).toEqual(after)
}

test('a switch of branch is taken back, with the files', { timeout: 180_000 }, async () => {
  const folder = new GitFolder()
  const before = folder.files()
  await folder.undo(await folder.command('git switch -q release'))
  expect([folder.person('git branch --show-current'), folder.files()]).toEqual(['main', before])
})

describe('undo in git', needs('manyPrograms'), () => {
  test.each([
    ['a commit of everything', OWN_WORK, ['echo agent >a', 'git add -A; git commit -qm all']],
    ['a switch of branch', OWN_WORK, ['git switch -q release']],
    [
      'packed branches and tags',
      'git tag -am old v0; git pack-refs --all',
      ['git branch -qD release; git tag -d v0; git tag -am new v1; git branch -m main main/x'],
    ],
    [
      'the stash',
      'echo 1 >c; git stash -q; echo 2 >c; git stash -q; echo 3 >c',
      ['git stash drop -q stash@{1}', 'git stash -q'],
    ],
    ['a commit on a detached HEAD', 'git switch -q --detach', [EDIT_AND_COMMIT]],
    ['a merge left in conflict', '', ['git merge release']],
    [
      'the end of a rebase that was under way',
      'git rebase release',
      ['echo both >a; git add a; git rebase --continue'],
    ],
    [
      'flags in the index',
      'git update-index --skip-worktree b; git update-index --assume-unchanged c',
      ['git read-tree --empty'],
    ],
  ])('takes back %s, and Redo returns it', async (_, setUp, scripts) => {
    await expectUndoAndRedo(new GitFolder(`${TWO_BRANCHES}\n${setUp}`), scripts)
  })

  test('takes back the first commit of a branch', async () => {
    const folder = new GitFolder('git init -qb main; echo a >a; git add a')
    await expectUndoAndRedo(folder, [EDIT_AND_COMMIT])
  })

  test('leaves a repository that the command made empty', async () => {
    const folder = new GitFolder('echo a >a')
    const changes = await folder.command('git init -qb main; git add a; git commit -qm first')
    expect(changes.git[0].commits).toMatchObject([{ subject: 'first', branch: 'main' }])
    await folder.undo(changes)
    expect(folder.person('git branch; git status --short')).toBe('?? a')
  })

  test('covers a nested repository', async () => {
    const folder = new GitFolder(`${TWO_BRANCHES}; mkdir in; cd in; ${TWO_BRANCHES}`)
    await expectUndoAndRedo(folder, [`cd in; ${EDIT_AND_COMMIT}`], 'in')
  })

  test('from a subfolder, a switch goes back in the whole working tree', async () => {
    const folder = new GitFolder(`${TWO_BRANCHES}\n${OWN_WORK}`, 'pkg')
    await expectUndoAndRedo(folder, ['git switch -q release'])
  })

  test('from a subfolder, work beyond it is never lost', async () => {
    const folder = new GitFolder(`${TWO_BRANCHES}; echo mine >c`, 'pkg')
    await folder.undo(await folder.command('git commit -qam all'))
    expect(folder.person('git status --short; cat ../c')).toBe(' M ../c\nmine')
    await folder.undo(await folder.command('git stash -q'))
    expect(folder.person('git show stash:c')).toBe('mine')
  })

  test('in a worktree, what is committed in another one meanwhile stays', async () => {
    const setUp = `mkdir own; cd own; ${TWO_BRANCHES}; git worktree add -q ../tree release`
    const folder = new GitFolder(setUp, 'tree')
    const meanwhile = async () => void folder.person('git -C ../own commit -qm mine --allow-empty')
    await folder.undo(await folder.command(EDIT_AND_COMMIT, 'one', meanwhile))
    expect(folder.person('git show -s --format=%s release main')).toBe('release\nmine')
  })

  test('the summary lists the commits that were made, and not those that were fetched', async () => {
    const ahead =
      'git commit -qm theirs --allow-empty; git push -q .git/far main; git reset -q HEAD~'
    const folder = new GitFolder(`${TWO_BRANCHES}; ${REMOTE}; ${ahead}`)
    const changes = await folder.command(`git pull -q --ff-only; ${EDIT_AND_COMMIT}`)
    const hash = folder.person('git rev-parse HEAD')
    expect(changes.git[0].commits).toEqual([{ hash, subject: '修复 it', branch: 'main' }])
    expect((await folder.plan(changes)).git[0].obstacle).toBeUndefined()
  })

  test('what a command dropped, and then had gc destroy, comes back', async () => {
    const folder = new GitFolder(`${TWO_BRANCHES}; git gc -q; echo s >c; git stash -q; ${OWN_WORK}`)
    await expectUndoAndRedo(folder, [
      `git branch -qD release; git stash clear; git reset -q; ${COLLECT}`,
    ])
    expect(folder.person('git fsck --no-dangling 2>&1')).toBe('')
  })

  test('what was undone outlives gc and a restart, and no hook runs', async () => {
    const folder = new GitFolder()
    const changes = await folder.command(
      `${EDIT_AND_COMMIT}; git tag -am v v1; echo 1 >b; git add b; echo 2 >b`,
    )
    const after = folder.state()
    folder.person(`mkdir .git/hooks; for hook in reference-transaction post-index-change post-checkout; do
      printf '#!/bin/sh\\ntouch ran' >.git/hooks/$hook; chmod +x .git/hooks/$hook; done`)
    const undone = await folder.undo(changes)
    await folder.close()
    expect(folder.person('git log --all --format=%s | sort')).toBe('base\nmain\nrelease')
    folder.person(`ls ran && touch hooked; rm -r .git/hooks; ${COLLECT}`)
    // As after a week, or where the app's data lies on another disk.
    rmSync(join(folder.dataDir, 'git-objects'), { recursive: true })
    await folder.undo(undone.changes)
    expect(folder.state()).toEqual(after)
    expect(folder.person('git show :b; git fsck --no-dangling')).toBe('1')
  })

  test.each([
    ['committed', '', 'git commit -qm mine --allow-empty'],
    ['switched', '', 'git switch -qc mine'],
    ['pushed', '', 'git push -q'],
    ['pushed', '; git push -q', ''],
    ['operation', '', 'git merge release'],
    ['changed', '; git branch side', 'git branch -f side release'],
  ])('once %s, says so and leaves git alone (%s%s)', async (reason, byAgent, byPerson) => {
    const folder = new GitFolder(`${TWO_BRANCHES}; ${REMOTE}`)
    const changes = await folder.command(`echo new >n; git add n; git commit -qm agent${byAgent}`)
    folder.person(byPerson)
    const refs = folder.person('git for-each-ref; git ls-files -s')
    expect((await folder.plan(changes)).git[0].obstacle.key).toBe(`git:obstacle.${reason}`)
    await expect(folder.undo(changes, { only: ['.git', 'n'] })).rejects.toThrow(reason)
    expect((await folder.undo(changes)).changes.files).toMatchObject([{ path: 'n' }])
    expect(folder.person('git for-each-ref; git ls-files -s')).toBe(refs)
  })

  test('a commit of the person’s between two calls is not taken back', async () => {
    const folder = new GitFolder()
    const first = await folder.command(EDIT_AND_COMMIT)
    folder.person('git commit -qm mine --allow-empty')
    const second = await folder.command('git commit -qm again --allow-empty')
    expect((await folder.plan(first, second)).git[0].obstacle.key).toBe('git:obstacle.committed')
    await folder.undo(second)
    expect(folder.person('git log -1 --format=%s')).toBe('mine')
  })

  test('what the person has staged and stashed since stays', async () => {
    const folder = new GitFolder()
    const changes = await folder.command(`echo s >c; git stash push -qm agent; ${EDIT_AND_COMMIT}`)
    folder.person('echo t >c; git stash push -qm mine; echo mine >b; git add b')
    await folder.undo(changes)
    expect(folder.person('git status --short; git stash list --format=%gs')).toBe(
      'M  b\nOn main: mine',
    )
  })

  test('a stash entry stays while the work in it cannot go back into the file', async () => {
    const folder = new GitFolder(`${TWO_BRANCHES}; echo mine >c`)
    const changes = await folder.command('git stash -q')
    folder.person('echo later >c')
    await folder.undo(changes)
    expect(folder.person('cat c; git show stash:c')).toBe('later\nmine')
  })

  test.each([
    ['git:locked', 'touch .git/index.lock'],
    ...(can('links')
      ? [['git:linked', 'mv .git/logs/HEAD log; ln -s ../../log .git/logs/HEAD']]
      : []),
  ])('changes nothing when it must refuse (%s)', async (key, script) => {
    const folder = new GitFolder()
    const changes = await folder.command(EDIT_AND_COMMIT)
    folder.person(script)
    const after = folder.state()
    await expect(folder.undo(changes)).rejects.toThrow(key)
    expect(folder.state()).toEqual(after)
  })

  test('a .git that leads to a repository beyond the folder is not followed', async () => {
    const folder = new GitFolder(
      `mkdir own open; (cd own; ${TWO_BRANCHES}); echo "gitdir: ../own/.git" >open/.git`,
      'open',
    )
    expect((await folder.command('git branch side'))?.git).toBeUndefined()
  })

  test('what changed while another conversation’s command ran is not selected', async () => {
    const folder = new GitFolder()
    const other = () => folder.command('git branch side', 'two')
    const changes = await folder.command('true', 'one', other)
    expect((await folder.plan(changes)).git[0].doubt.key).toBe('git:doubt.shared')
    expect((await folder.undo(changes)).changes).toBeNull()
  })

  test('a commit made while a process ran is listed, and undone when it is chosen', async () => {
    const folder = new GitFolder()
    const before = folder.gitState()
    const news = (goesOn) => folder.service.git.recorder.backgroundNews('agent', 'one', goesOn)
    await news(true)
    folder.person('git commit -qm behind --allow-empty')
    await folder.undo(await folder.command('git tag v1'))
    const [found, ...others] = await news(false)
    expect([found.git[0].commits[0].subject, others]).toEqual(['behind', []])
    expect((await folder.undo(found)).changes).toBeNull()
    await folder.undo(found, { only: ['.git'] })
    expect(folder.gitState()).toBe(before)
  })

  test('a commit of a command that the app did not outlive is undone when it is chosen', async () => {
    const folder = new GitFolder()
    await folder.command('git tag earlier')
    const before = folder.gitState()
    const died = Promise.withResolvers()
    const neverEnd = () => (died.resolve(folder.close()), new Promise(() => {}))
    void folder.command('git commit -qm cut --allow-empty', 'one', neverEnd)
    await died.promise
    const found = await folder.service.recover('one', 'call')
    expect((await folder.plan(found)).git[0].doubt.key).toBe('git:doubt.afterCrash')
    await folder.undo(found, { only: ['.git'] })
    expect(folder.gitState()).toBe(before)
  })

  test('after a crash, the files stay or go with their commit', async () => {
    const folder = new GitFolder()
    const before = folder.state()
    const edit = await folder.command('echo agent >a; mv b moved')
    const died = Promise.withResolvers()
    const neverEnd = () => (died.resolve(folder.close()), new Promise(() => {}))
    void folder.command('git add -A; git commit -qm cut', 'one', neverEnd)
    await died.promise
    const turn = [edit, await folder.service.recover('one', 'call')]
    const after = folder.state()
    const { files } = await folder.plan(...turn)
    expect(files.map(({ doubt }) => doubt.reason)).toEqual(['with-git', 'with-git'])
    const paths = ['a', 'moved']
    for (const choice of [undefined, { only: paths }]) {
      expect(await folder.undo(turn, choice)).toMatchObject({ changes: null, conflicts: paths })
      expect(folder.state()).toEqual(after)
    }
    await folder.undo(turn, { only: ['.git', ...paths], overwrite: paths })
    expect(folder.state()).toEqual(before)
  })

  test('a command that leaves git alone starts no git, and nothing is written in it', async () => {
    const folder = new GitFolder()
    const listing = 'find .git -printf "%p %T@\\n"'
    const before = folder.person(listing)
    await folder.command('true')
    const opened = vi.spyOn(programs, 'openGit')
    expect((await folder.command('echo x >a')).git).toBeUndefined()
    expect(opened).not.toHaveBeenCalled()
    expect(folder.person(listing)).toBe(before)
    await folder.command('git add a')
    expect(opened).toHaveBeenCalled()
  })

  test('what an undo keeps goes with its conversation, and no sooner', async () => {
    const folder = new GitFolder()
    await folder.command('git tag v1', 'other')
    await folder.undo(await folder.command(EDIT_AND_COMMIT))
    await folder.service.share('one', 'fork')
    const packs = ['one', 'fork'].map((id) => {
      new GitRecords(folder.dataDir).forget(id)
      return folder.person('find git-kept -name "*.pack" | wc -l', folder.dataDir).trim()
    })
    expect(packs).toEqual(['1', '0'])
  })

  test('a commit whose parent the person has destroyed is not brought back broken', async () => {
    const folder = new GitFolder()
    const made = 'git branch side $(git commit-tree -m side -p release release^{tree})'
    const undone = await folder.undo(await folder.command(made))
    await folder.close()
    folder.person(`git branch -D release; ${COLLECT}`)
    rmSync(join(folder.dataDir, 'git-objects'), { recursive: true })
    expect((await folder.plan(undone.changes)).git[0].obstacle.key).toBe('git:obstacle.pruned')
  })

  test('a record goes with the last conversation that shares it', async () => {
    const folder = new GitFolder()
    await folder.command('git branch side')
    await folder.service.share('one', 'fork')
    const left = ['one', 'fork'].map((id) => {
      new GitRecords(folder.dataDir).forget(id)
      return readdirSync(join(folder.dataDir, 'git-undo')).length
    })
    expect(left).toEqual([1, 0])
  })
})
