import { spawnSync } from 'node:child_process'
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { isHarmless } from '../../../src/main/shell/sandbox/git-settings.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'
import { commitAll, git, hasBubblewrap, ok, openShell, useHome } from './harness.ts'

const PATIENCE = { timeout: 20_000 }

const stateOf = (root) =>
  ['status --porcelain -b', 'log --all --format=%H%d', 'diff HEAD', 'worktree list'].map((words) =>
    git(root, ...words.split(' ')),
  )

const sortedLines = (text) => text.split('\n').sort()

function commitOn(root, branch, files) {
  git(root, 'switch', '-qc', branch, 'main')
  writeFiles(root, files)
  git(root, 'add', '-A')
  git(root, 'commit', '-qm', branch)
  git(root, 'switch', '-q', 'main')
}

function withHusky() {
  const files = {
    a: 'a',
    '.husky/pre-commit': 'old',
    '.husky/_/.gitignore': '*',
    '.husky/_/h': 'h',
  }
  const opened = openShell({ files })
  commitAll(opened.root)
  git(opened.root, 'config', 'core.hooksPath', '.husky/_')
  commitOn(opened.root, 'hooked', { a: 'hooked', '.husky/pre-commit': 'new' })
  commitOn(opened.root, 'plain', { b: 'plain' })
  return opened
}

describe.skipIf(!hasBubblewrap)('git in the sandbox (needs bubblewrap)', () => {
  test('does nothing at all where it would have to change a hook', async () => {
    const { run, root } = withHusky()
    git(root, 'config', 'alias.co', 'checkout -q')
    git(root, 'worktree', 'add', '-q', '--detach', '../project/.git/../tree')
    writeFiles(root, { '.git/info/exclude': 'tree' })
    const before = stateOf(root)
    const commands = `switch hooked, co hooked, checkout -b new hooked, merge hooked, rebase hooked,
      cherry-pick hooked, cherry-pick -s hooked, reset --hard hooked, checkout hooked -- ., restore -s hooked .,
      pull . hooked, rm -r ., clean -fdx, worktree remove tree, -C .husky switch hooked,
      merge -Xtheirs hooked, cherry-pick -Xtheirs hooked, rebase -Xtheirs hooked, merge -mthe hooked,
      pull -qXtheirs . hooked, restore -shooked ., restore --source hooked ., rebase --onto=hooked main,
      rebase --onto hooked main, checkout -qb new hooked, switch -qc new hooked, merge -Shash hooked,
      switch --force-create x hooked, worktree add -qb new ../beside,
      bisect start hooked main, worktree add ../beside -b new, worktree add -b new /opt/none/tree`.split(
      /,\s+/,
    )
    for (const words of commands) {
      const { text, isError } = await run(`sh -c 'git ${words}'`)
      expect(text, words).toMatch(/did nothing.*outside: true/)
      expect([isError, stateOf(root)], words).toEqual([true, before])
    }
    expect((await run('git switch hooked')).text).toMatch(/-old[^]*\+new/)

    writeFiles(root, { a: 'dirty', '.husky/pre-commit': 'dirty' })
    expect((await run('git stash')).text).toContain('did nothing')
    expect((await run('git stash push -um wip')).text).toContain('did nothing')
    git(root, 'stash', '-q')
    expect((await run('git stash pop')).text).toContain('did nothing')
    expect(stateOf(root)[0]).toBe(before[0])
  })

  const DIRTY = 'echo dirty >>a; echo dirty >>.husky/pre-commit'
  const TRACKING = 'git switch -q hooked; git branch -qu plain'
  const MORE = 'git switch -q hooked; echo c >c; git add c; git commit -qm c'
  const CONFLICT = 'git switch -qc mine; echo mine >b; git add b; git commit -qm mine'
  const HOOK = 'echo later >.husky/pre-commit; git commit -qam hook'
  const RESOLVED = 'echo both >b; git add b'
  const outside = (root, script) =>
    spawnSync('bash', ['-c', script], { cwd: root, env: { ...process.env, GIT_EDITOR: ':' } })

  test.each([
    [`git config rebase.autoStash true; ${DIRTY}`, 'rebase plain'],
    [`git config rebase.autoStash on; git config pull.rebase 1; ${DIRTY}`, 'pull . plain'],
    [`git config merge.autoStash true; ${DIRTY}`, 'merge plain'],
    [`${TRACKING}; git config branch.hooked.rebase true; git config pull.rebase false`, 'pull'],
    [`${TRACKING}; git config pull.rebase merges`, 'pull'],
    [DIRTY, 'rebase --autostash plain'],
    [DIRTY, 'merge --autostash plain'],
    [DIRTY, 'pull --rebase --autostash . plain'],
    [TRACKING, 'pull --rebase'],
    [TRACKING, 'pull --rebase=merges'],
    [TRACKING, 'pull -r'],
    [`${CONFLICT}; ${DIRTY}; git merge --autostash plain`, 'merge --abort'],
    ['git config alias.cc "-c color.ui=never switch"', 'cc hooked'],
    [MORE, 'rebase --no-ff main'],
    ['git switch -q hooked; git reset -q main', 'reset --hard hooked'],
    ['git switch -q hooked; git merge plain', 'rebase plain'],
    [`${CONFLICT}; ${DIRTY}; git add a`, 'merge plain'],
    [`git switch -q plain; echo dirty >>b; ${DIRTY}`, 'switch -m main'],
    [MORE, 'rebase --signoff main'],
    [MORE, 'rebase -f main'],
    [MORE, 'rebase --root --signoff'],
    [
      `${MORE}; git revert -n HEAD~; git commit -qm back; git switch -q main`,
      'rebase plain hooked',
    ],
    [':', 'checkout --orphan fresh hooked'],
    [`git config alias.sw '!git switch'`, 'sw hooked'],
    [`git config alias.up '!f() { git merge "$1"; }; f'; git config alias.u up`, '-C . u hooked'],
    ['git config alias.co checkout; git config alias.c "co -q"', 'c hooked'],
    [
      `git checkout -q --orphan other; echo x >.husky/post-merge; git add .husky; git commit -qm other; git switch -q main`,
      'merge --allow-unrelated-histories other',
    ],
    [`${CONFLICT}; ${HOOK}; git rebase plain; ${RESOLVED}`, 'rebase --continue'],
    [`${CONFLICT}; ${HOOK}; git rebase plain`, 'rebase --skip'],
    [`${CONFLICT}; ${HOOK}; git rebase plain`, 'rebase --abort'],
    [`${CONFLICT}; git cherry-pick plain hooked; ${RESOLVED}`, 'cherry-pick --continue'],
    [`${CONFLICT}; ${DIRTY}; git rebase --autostash plain; ${RESOLVED}`, 'rebase --continue'],
    [`${CONFLICT}; git am $(git format-patch -1 plain; git format-patch -1 hooked)`, 'am --skip'],
    ['echo x >.husky/pre-push', 'clean -fd'],
  ])('after `%s`, does nothing for: git %s', async (setUp, words) => {
    const { text, root } = withHusky()
    outside(root, setUp)
    const before = stateOf(root)
    expect(await text(`git ${words}`)).toMatch(/did nothing: it would change \.husky/)
    expect(stateOf(root)).toEqual(before)
  })

  test.each([
    ['echo x >junk', 'clean -fdx -e .husky'],
    ['mkdir "新 x"; echo x >"新 x/junk"', 'clean -qfdx --exclude=.husky/_'],
    [`${TRACKING}; git config pull.rebase true`, 'pull --no-rebase'],
    [`${TRACKING}; git config pull.rebase true`, 'pull --rebase=false'],
    [`git config merge.autoStash true; ${DIRTY}`, 'merge --no-autostash plain'],
    [`${CONFLICT}; git merge plain; ${DIRTY}`, 'merge --abort'],
    [`echo b >b; git add b; ${DIRTY}`, 'stash --staged'],
    [DIRTY, 'reset --keep plain'],
    [`${MORE}; git switch -q main; git merge --squash hooked~; git commit -qm all`, 'merge hooked'],
    [':', 'merge -s ours hooked'],
    ['git switch -q plain', 'rebase --keep-base hooked'],
    [
      `${MORE}; git branch top; git reset -q --hard @~; git switch -q plain`,
      'rebase --onto plain hooked top',
    ],
    [MORE, 'rebase main'],
    [MORE, 'rebase -Xtheirs --no-verify --onto main main'],
    [`${CONFLICT}; git rebase plain; ${RESOLVED}`, 'rebase --continue'],
    [`${CONFLICT}; git rebase plain`, 'rebase --abort'],
    [`git config alias.sw '!echo "$GIT_PREFIX" >note; git switch'`, 'sw plain'],
  ])('after `%s`, does as in a terminal for: git %s', async (setUp, words) => {
    const { text, root, home } = withHusky()
    outside(root, setUp)
    const twin = join(home, 'twin')
    cpSync(root, twin, { recursive: true })
    expect(outside(twin, `git status; git ${words}`).status).toBe(0)
    expect(await text(`GIT_EDITOR=: git ${words}`)).toMatch(/\[exit status 0]$/)
    const resultIn = (folder) =>
      ['status --porcelain -b', 'log --format=%T', 'diff HEAD'].map((each) =>
        git(folder, ...each.split(' ')),
      )
    expect(resultIn(root).map(sortedLines)).toEqual(resultIn(twin).map(sortedLines))
  })

  test('judges a patch by its files, wherever it comes from', async () => {
    const { text, root } = withHusky()
    git(root, 'switch', '-qc', 'moved')
    git(root, 'mv', '.husky/pre-commit', 'moved')
    git(root, 'commit', '-qm', 'moved')
    git(root, 'switch', '-q', 'main')
    const before = stateOf(root)
    const pipes = (branch) => [
      `git diff main ${branch} | git apply`,
      `git diff main ${branch} | git apply --whitespace fix -`,
      `git diff --no-prefix main ${branch} | git apply -p 0`,
      `git apply <(git diff main ${branch})`,
      `git format-patch --stdout main..${branch} | git am -q`,
    ]
    const shown = 'git diff main hooked | git apply --stat --apply'
    const signed = 'git format-patch --stdout main..hooked >/tmp/patch; git am -s /tmp/patch'
    for (const command of [...pipes('hooked'), ...pipes('moved'), shown, signed]) {
      expect(await text(command), command).toContain('it would change .husky/pre-commit')
      expect(stateOf(root), command).toEqual(before)
    }
    for (const command of pipes('plain')) {
      expect(await text(`${command} 2>/dev/null; cat b; rm b`), command).toBe(ok('plain'))
    }
    expect(await text('ls /tmp | grep -c ^tmp')).toBe('0\n[exit status 1]')
  })

  test('leaves its input alone when a patch is named, and makes working trees of a bare clone', async () => {
    const { text, root } = withHusky()
    git(root, 'format-patch', '-q', 'main..plain')
    expect(await text('echo rest | { git am -q -s 0001*; cat b -; }')).toBe(ok('plainrest'))
    git(root, 'clone', '-q', '--bare', '.', 'store/bare')
    expect(await text('git -C store -C bare worktree add -q ../tree plain; cat store/tree/b')).toBe(
      ok('plain'),
    )
  })

  test('a new working tree keeps only the hooks that the person has', async () => {
    const { text, root, home } = withHusky()
    git(root, 'config', 'extensions.worktreeConfig', 'true')
    const same = 'git worktree add -q trees/one -b one && cp -r .husky/_ trees/one/.husky'
    expect(await text(same)).toBe('[exit status 0]')
    const planted = `git worktree add -q trees/two hooked && cd trees/two && mkdir .husky/_ &&
      echo planted >.husky/_/pre-commit && git config --worktree core.fsmonitor ./a; cd ../..`
    expect(await text(planted)).toContain('took back')
    const tree = join(root, 'trees/two')
    for (const hook of ['_/pre-commit', 'pre-commit']) {
      expect(existsSync(join(tree, '.husky', hook)), hook).toBe(false)
    }
    expect(git(tree, 'config', '-l')).not.toContain('fsmonitor')

    writeFiles(home, { 'theirs/_/pre-commit': 'theirs' })
    await text(
      'git worktree add -q trees/three -b three && cd trees/three && rm -r .husky && ln -s ~/theirs .husky',
    )
    expect(existsSync(join(root, 'trees/three/.husky'))).toBe(false)
    expect(readFileSync(join(home, 'theirs/_/pre-commit'), 'utf8')).toBe('theirs')

    writeFiles(root, { 'scripts/_/build': 'theirs' })
    await text(`cd ${root} && git worktree add -q trees/four -b four && cd trees/four &&
      rm -r .husky && ln -s ../../scripts .husky`)
    expect(existsSync(join(root, 'trees/four/.husky'))).toBe(false)
    expect(readFileSync(join(root, 'scripts/_/build'), 'utf8')).toBe('theirs')
  })

  test('leaves git to say what is wrong with a pull or a push', async () => {
    const { text, root, home } = withHusky()
    const origin = join(home, 'origin.git')
    git(root, 'clone', '-q', '--bare', '.', origin)
    git(root, 'remote', 'add', 'origin', origin)
    git(root, 'config', 'pull.rebase', 'true')
    expect(await text('git pull')).toContain('no tracking information')
    const push = 'git commit -q --allow-empty -m more && git push origin main 2>&1 | tail'
    expect(await text(push)).toContain(`writable: "${origin}"`)
    const granted = 'git push -q origin main && echo pushed; touch ~/origin.git/hooks/update'
    expect(await text(granted, { writable: origin })).toMatch(/^pushed\n.*Read-only/)
    const inOrigin = (words) => text(`git -C ../origin.git ${words}`, { writable: origin })
    expect(await inOrigin('config user.name other')).toContain(`keeps ${origin}/config as it is`)
    expect(await inOrigin('branch -m plain other')).toContain('The branch was changed')
  })

  test('keeps the settings of a command that ends in the background or is timed out', async () => {
    const { text, process, root } = withHusky()
    await text('sleep 1; git branch -q --track one main', { background: true })
    await expect.poll(() => git(root, 'config', '-l'), PATIENCE).toContain('branch.one.merge')
    expect(await process({ id: 'p1', wait: 5 })).toBe(
      '[No new output]\n[p1 has ended: exit status 0]',
    )
    const slow = await text('git branch -q --track two main; sleep 300', { timeout: 2 })
    expect(slow).toMatch(/^\[Timed out[^\n]*$/)
    expect(git(root, 'config', 'branch.two.remote')).toBe('.\n')
    await text('sleep 1; git config core.pager x', { background: true })
    expect(await process({ id: 'p2', wait: 20 })).toContain('took back core.pager')
  })

  test('does all of it where the hooks stay as they are', async () => {
    const { text, root } = withHusky()
    const commands = `switch -q plain, switch -q -, merge -q plain, checkout -q hooked -- a, stash -q,
      stash pop -q, reset -q --hard HEAD~, pull -q . plain, rebase -q plain, clean -qfd`
    for (const words of commands.split(/,\s+/)) {
      expect(await text(`git ${words}`), words).toBe('[exit status 0]')
    }
    expect(git(root, 'status', '--porcelain')).toBe('')
    git(root, 'switch', '-q', 'hooked')
    expect(await text('git merge -qXours -mboth plain')).toBe('[exit status 0]')
  })

  test('from a subfolder, a script’s switch is refused if it needs the other files', async () => {
    const home = useHome()
    const top = tempFolder({ 'other/a': 'a', 'web/b': 'b' })
    commitAll(top)
    commitOn(top, 'both', { 'other/a': 'new', 'web/b': 'new' })
    commitOn(top, 'web', { 'web/b': 'new' })
    const { text } = openShell({ home, root: join(top, 'web') })
    expect(await text('git switch both')).toContain('it would change other/a')
    expect(await text('git switch -q web; cat b')).toBe(ok('new'))
  })

  test('lets Husky’s install write its folder, and keeps the real one as it is', async () => {
    const { text, root } = withHusky()
    const install = 'git config core.hooksPath .husky/_ && printf h >.husky/_/h'
    expect(await text(install)).toBe('[exit status 0]')
    expect(await text('printf planted >.husky/_/h')).toContain('took back')
    expect(readFileSync(join(root, '.husky/_/h'), 'utf8')).toBe('h')
    expect(await text('cat .husky/_/h')).toBe(ok('h'))
  })

  test('runs a hook as the person has last saved it', async () => {
    const { text, root } = openShell()
    commitAll(root)
    for (const word of ['one', 'other']) {
      writeFileSync(join(root, '.git/hooks/pre-commit'), `echo ${word}`, { mode: 0o755 })
      expect(await text('git commit -q --allow-empty -m a')).toBe(ok(word))
    }
  })

  test.each(['a folder', 'missing', 'a link'])(
    'a copied repository has its own settings, where the hooks are %s',
    async (hooks) => {
      const { text, root } = openShell({ files: { a: 'a' } })
      commitAll(root)
      if (hooks !== 'a folder') rmSync(join(root, '.git/hooks'), { recursive: true })
      if (hooks === 'a link') symlinkSync('../scripts', join(root, '.git/hooks'))
      git(root, 'remote', 'add', 'origin', 'https://example.test/a.git')
      await text('cp -a . /tmp/one && git -C /tmp/one remote rename origin other')
      // Hooks that are a link could run anything, so a new repository loses them.
      expect(await text('cp -r /tmp/one backup')).toMatch(
        hooks === 'a link' ? /took back .*hooks/ : /^\[exit status 0]$/,
      )
      expect(await text('git remote; git -C /tmp/one remote')).toBe(ok('origin\nother'))
      expect([git(root, 'remote'), git(join(root, 'backup'), 'remote')]).toEqual([
        'origin\n',
        'other\n',
      ])
      const planted = 'cp -a /tmp/one two && git -C two config core.fsmonitor ./a'
      expect(await text(planted)).toContain('took back core.fsmonitor')
      expect(await text('git config user.name Other')).toBe('[exit status 0]')
      expect(git(root, 'config', 'user.name')).toBe('Other\n')
    },
  )

  test('keeps tracking, remotes and submodules, but no setting that runs something', async () => {
    const home = useHome({ 'library/a': 'a', 'origin/a': 'a' })
    const [origin, root] = [join(home, 'origin'), join(home, 'project')]
    git(home, 'config', '--global', 'protocol.file.allow', 'always')
    for (const folder of [origin, join(home, 'library')]) commitAll(folder)
    git(origin, 'submodule', '-q', 'add', join(home, 'library'), 'lib')
    git(origin, 'commit', '-qm', 'lib')
    git(origin, 'branch', 'theirs')
    git(home, 'clone', '-q', origin, root)
    git(root, 'init', '-q', '--bare', '.git/spare')
    git(root, 'remote', 'add', 'spare', join(root, '.git/spare'))
    const { text } = openShell({ home })
    const commands = `switch -q theirs, submodule -q update --init, submodule -q update,
      switch -qc mine, push -qu spare mine, branch -m mine ours, config user.name 张三,
      remote add up https://example.test/a.git`
    for (const words of commands.split(/,\s+/)) {
      expect(await text(`git ${words}`), words).toBe('[exit status 0]')
    }
    expect(git(root, 'branch', '--format=%(upstream:short)')).toBe(
      'origin/main\nspare/mine\norigin/theirs\n',
    )
    expect(git(root, 'submodule', 'status')).toMatch(/^ \w+ lib/)
    expect(git(root, 'config', 'user.name')).toBe('张三\n')

    const config = readFileSync(join(root, '.git/config'), 'utf8')
    const planted =
      'git config alias.x "!x"; git remote add local "$PWD/sub"; git -C lib config core.pager x'
    expect(await text(planted)).toMatch(/took back alias.x, remote.local.url[^]*core.pager/)
    expect(readFileSync(join(root, '.git/config'), 'utf8')).toBe(config)
    expect(await text('git config alias.x')).toBe('[exit status 1]')
    expect(existsSync(join(root, '.git/config.lock'))).toBe(false)
  })
})

test.each([
  ['remote.new.url', 'git@example.test:a/b.git', true],
  ['remote.new.url', 'ext::sh -c x', false],
  ['remote.new.url', 'helper://x', false],
  ['remote.new.url', 'ssh://-oProxyCommand=x/a', false],
  ['remote.new.url', './inside', false],
  ['remote.origin.url', 'https://elsewhere.test/a', false],
  ['remote.origin.uploadpack', 'x', false],
  ['branch.main.remote', './inside', false],
  ['branch.main.mergeoptions', '-s x', false],
  ['submodule.a.update', '!x', false],
  ['include.path', 'a', false],
])('the setting %s = %s is harmless: %s', (key, value, expected) => {
  const was = new Map([['remote.origin.url', ['https://example.test/a']]])
  const now = new Map([...was, [key, [value]]])
  expect(isHarmless(key, was, now, { isChangeable: () => true })).toBe(expected)
})
