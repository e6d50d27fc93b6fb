import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { Sandbox } from '../../../src/main/shell/sandbox.ts'
import { bash } from '../../../src/main/tools/bash.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'
import { commitAll, git, hasBubblewrap, ok, openShell, useHome } from './harness.ts'

const read = (...path) => readFileSync(join(...path), 'utf8')

async function expectBlocked(run, commands) {
  for (const command of commands) expect((await run(command)).isError, command).toBe(true)
}

describe.skipIf(!hasBubblewrap)('the sandbox (needs bubblewrap)', () => {
  test('lets a command write only in the project and its own temporary folder', async () => {
    const { text, home, root } = openShell()
    const hostTemp = tempFolder({ 'host.txt': 'host' })
    expect(await text('echo a >in.txt; echo b >/tmp/mine; cd /tmp')).toBe('[exit status 0]')
    expect(await text('cat mine')).toBe(ok('b'))
    expect(read(root, 'in.txt')).toBe('a\n')
    expect(await text('touch ~/out.txt')).toMatch(/Read-only[^]*writes only in[^]*outside: true/)
    expect(existsSync(join(home, 'out.txt'))).toBe(false)
    expect(await text(`cat ${hostTemp}/host.txt`)).toContain('No such file')
  })

  test('explains a block whose error was discarded, as far as the words show', async () => {
    const home = useHome({ 'notes/a': 'a', '.ssh/id_test': 'key' })
    const { text } = openShell({ home, files: { 'build.sh': 'touch ../notes/b' } })
    for (const command of [
      'touch ../notes/b 2>/dev/null; true',
      'cd ..; rm notes/a &>/dev/null',
      '{ echo x >>~/notes/a; } >/dev/null 2>&1',
    ]) {
      expect(await text(`(${command})`), command).toContain(`writable: "${join(home, 'notes')}"`)
    }
    expect(await text('cat ~/.ssh/id_test 2>/dev/null')).toContain('hides the user')
    expect(await text('sh build.sh 2>/dev/null')).toContain('errors were discarded')
    const harmless = 'mkdir -p ../notes; rm -f ../notes/none; cp ../notes/a . ; touch /tmp/a'
    expect(await text(`{ ${harmless}; } 2>/dev/null`)).toBe('[exit status 0]')
    expect(await text('grep -q x absent 2>/dev/null')).toBe('[exit status 2]')
  })

  test('explains a block whatever the exit status, and nothing that only reads like one', async () => {
    const said = "EROFS: read-only file system, open 'src/a.ts'\nEBUSY: resource busy\n"
    const home = useHome({ 'space/package.json': '{}', 'space/lib/a': '', '.ssh/id_test': '' })
    const save =
      "try { require('fs').writeFileSync('../a', '') } catch ({ code }) { console.log(code) }"
    const { text, shell } = openShell({
      home,
      root: join(home, 'space/app'),
      files: { 'notes.txt': said, 'save.js': save, 'quiet.sh': 'exit 1', 'say.sh': 'cat' },
    })
    const grant = `writable: "${home}/space"`
    expect(await shell.describe()).toContain(`builds in ${home}/space needs`)
    expect(await text('node save.js | tail -1')).toMatch(/writes only in the project[^]*status 0/)
    expect(await text('sh quiet.sh --silent')).toContain('errors were discarded')
    expect(await text('touch ../lib/b 2>&1 | tail -1')).toContain(grant)
    const now = new Date().toISOString()
    const stamps = [now, now.replace('T', ' '), `{"time":"${now}","msg":`, `time="${now}"`]
    stamps.push(`${now.slice(0, 10)} ERROR`, now.replace('T', '_'))
    const places = ['w.py:3: UserWarning:', 'app.rb:3:in', 'main.go:12:']
    for (const time of [...stamps, '[12:30:01]', '4:00:00 PM [vite]', '[4:19:56 PM]', ...places]) {
      expect(await text(`touch ../lib/b 2>&1 | sed 's/^/${time} /'`), time).toContain(grant)
    }
    expect(
      await text(`node -e 'fs.mkdirSync("../node_modules/a", {recursive: true})' 2>&1 | cat`),
    ).toContain(grant)
    expect(await text('touch ../lib/dump-2020-03-01T10:00:00.sql')).toContain(grant)
    // Only root could make such a folder outside.
    const atTop = await text(`sh say.sh <<<"ENOENT: no such file, mkdir '/none-such/app'"`)
    expect(atTop.includes('sandbox allows')).toBe(process.getuid() === 0)
    expect(await text('cat ~/.ssh/id_test | head')).toContain("hides the user's credentials")
    expect(await text(`cat ${tempFolder({ a: '' })}/a; true`)).toContain('a /tmp of its own')
    for (const command of [
      'cat notes.txt',
      'cat notes.txt; false',
      'echo EROFS; node -e 0; false',
      'grep -rn EROFS .; false',
      `sh say.sh <<<"✔ falls back on ERO""FS"`,
      `sh say.sh <<<"failed to create user: POST '/api/users' gave 500"`,
      `sh say.sh <<<"Entering '$PWD': could not create user"`,
      `sh say.sh <<<"PASSED test_handles_ERO""FS, added zero""fs"`,
      `sh say.sh <<<"2020-03-01 10:00:00 cannot open $HOME/lib/b: ERO""FS"`,
      `echo "cannot open $HOME/lib/b: ERO""FS" >2020-03-01-outage.md; grep -Hn open 2020*`,
      `grep -rE 'cannot|other' -n .`,
      'grep -Hn open 2020* >hits; cat hits',
      'cat hits',
      `sed 's/^/10:00:00 /' 2020* >app.log; grep -Hn open app.log; grep -n open app.log`,
      `tar -C ../lib -cf lib.tar a; sh say.sh <<<"could not create user 'alice'"`,
      'cat missing',
      'echo ~/.ssh',
    ]) {
      expect(await text(command), command).not.toContain('sandbox')
    }
  })

  test('names the environment as the folder that an install needs', async () => {
    const home = useHome({
      'envs/sci/conda-meta/history': '',
      'envs/sci/bin/a': '',
      '.pyenv/shims/a': '',
    })
    vi.stubEnv('PATH', `${home}/.pyenv/shims:${process.env.PATH}`)
    const files = { '.venv/pyvenv.cfg': '', 'say.sh': 'echo "$*"; exit 1' }
    const { text, shell } = openShell({ home, files })
    const environment = join(home, 'envs/sci')
    expect(await text(`export CONDA_PREFIX=${environment}`)).toContain(
      `builds in ${environment} needs`,
    )
    expect(await text('true')).toBe('[exit status 0]')
    expect(await text('sh say.sh cannot create: "[$CONDA_PREFIX/bin/b]"')).toContain(
      `writable: "${environment}"`,
    )
    expect(await text(`sh say.sh ~/.pyenv/shims "isn't writable"`)).toContain(
      `writable: "${home}/.pyenv"`,
    )
    expect(await text('export VIRTUAL_ENV=$PWD/.venv')).toBe('[exit status 0]')
    expect(await shell.describe()).not.toContain('writable')
  })

  test('hides credentials and the app’s data, and no capability can uncover them', async () => {
    const home = useHome({
      '.ssh/id_test': 'HIDDEN',
      'dotfiles/aws/credentials': 'HIDDEN',
      '.netrc': 'HIDDEN',
      '.npmrc': 'registry=http://mirror.test/\n//mirror.test/:_authToken=HIDDEN\n',
      'data/providers.json': 'HIDDEN',
    })
    symlinkSync('dotfiles/aws', join(home, '.aws'))
    const { text } = openShell({ home })
    expect(await text('grep -rs HID[D]EN ~ ~/.aws/; grep CapEff /proc/self/status')).toBe(
      ok('CapEff:\t0000000000000000'),
    )
    expect(await text('umount ~/.ssh; cat ~/.ssh/id_test')).toMatch(
      /No such file[^]*hides the user/,
    )
    expect(await text('cat ~/.npmrc')).toBe(ok('registry=http://mirror.test/'))

    writeFiles(home, { '.kube/config': 'HIDDEN', 'new-netrc': 'HIDDEN' })
    renameSync(join(home, 'new-netrc'), join(home, '.netrc'))
    expect(await text('grep -rs HID[D]EN ~; echo none')).toBe(ok('none'))
  })

  test('passes no credential-like variable, but a command outside gets them', async () => {
    const home = useHome()
    for (const name of ['GITHUB_TOKEN', 'AWS_SECRET_ACCESS_KEY', 'PGPASSWORD', 'MYSQL_PWD']) {
      vi.stubEnv(name, 'HIDDEN')
    }
    vi.stubEnv('DATABASE_URL', 'postgres://me:HIDDEN@db.test/app')
    vi.stubEnv('PLAIN', 'shown')
    const { text } = openShell({ home })
    expect(await text('cat /proc/[0-9]*/environ 2>&1 | grep -ac HIDDEN; echo $PLAIN')).toBe(
      ok('0\nshown'),
    )
    expect(await text('echo $GITHUB_TOKEN', { outside: true })).toBe(ok('HIDDEN'))
  })

  test('keeps the host’s sockets out of reach, also one opened since the last command', async () => {
    const { run, home, root } = openShell()
    await run('true')
    const onConnection = vi.fn((socket) => socket.end())
    const paths = [join(home, 'a.sock'), join(root, 'b.sock'), join(tempFolder(), 'c.sock')]
    for (const path of paths) {
      const server = createServer(onConnection).listen(path)
      onTestFinished(() => void server.close())
      await once(server, 'listening')
    }
    await expectBlocked(
      run,
      paths.map((path) => `socat - UNIX-CONNECT:${path}`),
    )
    expect(onConnection).not.toHaveBeenCalled()
    expect((await run(`ls ${paths[2]}`)).text).not.toContain('read_file')
  })

  test('starts although a socket goes at that moment, and leaves nothing in its place', async () => {
    const { sandbox, home, root } = openShell({ home: useHome({ 'work/a': '', '.tool/a': '' }) })
    const paths = [join(root, 'a.sock'), join(home, 'work/b.sock'), join(home, '.tool/c.sock')]
    const servers = paths.map((path) => createServer().listen(path))
    await Promise.all(servers.map((server) => once(server, 'listening')))
    const wrapped = await sandbox.wrap({ argv: ['echo', 'ran'], root, cwd: root, access: 'write' })
    onTestFinished(wrapped.dispose)
    await Promise.all(servers.map((server) => once(server.close(), 'close')))
    const [program, ...words] = wrapped.argv
    expect(execFileSync(program, words, { env: wrapped.env, encoding: 'utf8' })).toBe('ran\n')
    expect(paths.filter((path) => existsSync(path))).toEqual([])
  })

  test('with the home folder as the project, protects what runs at the next login', async () => {
    const home = useHome({ '.bashrc': 'mine', '.ssh/id_test': 'HIDDEN', 'data/keys': 'HIDDEN' })
    const { run, text } = openShell({ home, root: home })
    expect(await text('echo a >notes.txt; grep -rs HID[D]EN .; cat notes.txt')).toBe(ok('a'))
    await expectBlocked(run, ['echo x >>.bashrc', 'mv .ssh keys', 'mv data d', 'touch data/x'])
    expect(await text('echo x >.zshenv')).toContain('took back')
    expect(existsSync(join(home, '.zshenv'))).toBe(false)
  })

  test('a project in /tmp with an odd name stays writable, its folders on PATH too', async () => {
    const home = useHome()
    const root = join(tempFolder(), '项目 [1] \\ $a')
    vi.stubEnv('PATH', `${root}/bin:${process.env.PATH}`)
    const { run, text } = openShell({ home, root, files: { 'bin/a': '' } })
    commitAll(root)
    expect(await text('touch bin/b; pwd')).toBe(ok(root))
    await expectBlocked(run, ['echo x >>.git/config'])
  })

  test('plan mode keeps the project read-only, from the very next command', async () => {
    const { run, text } = openShell({ files: { 'sub/a': 'a' } })
    await run('cd sub')
    const result = await run('cat a; touch b', { mode: 'plan' })
    expect(result.effect.confinement).toBe('read-only')
    expect(result.text).toMatch(/^atouch.*Read-only[^]*Plan mode/)
    expect(await text('touch b')).toBe('[exit status 0]')
  })

  test('a command outside inherits nothing from sandboxed ones, and leaves them nothing', async () => {
    const { run, text, home, root } = openShell()
    await run('export GIT_SSH_COMMAND=planted; cd /tmp')
    const result = await run('touch ~/out; export B=1; echo "[$GIT_SSH_COMMAND]"', {
      outside: true,
    })
    expect(result.effect).toMatchObject({ confinement: 'outside', cwd: root })
    expect(result.text).toContain('\n[]\n')
    expect(existsSync(join(home, 'out'))).toBe(true)
    expect(await text('echo "[$B]"; pwd')).toBe(ok('[]\n/tmp'))
  })

  describe('and git', () => {
    test('protects config and hooks, by whatever way, and leaves no stray file', async () => {
      const { run, text, root } = openShell({ files: { a: 'a' } })
      commitAll(root)
      const before = { config: read(root, '.git/config'), names: readdirSync(join(root, '.git')) }
      expect(await text('git config core.fsmonitor planted')).toContain('outside: true')
      await expectBlocked(run, [
        'echo x >>.git/config',
        'echo x >.git/hooks/pre-commit',
        'mv .git moved',
        'mv .git/hooks .git/old',
        'ln .git/config link',
      ])
      expect(await text('mkdir /tmp/other; echo /tmp/other >.git/commondir')).toContain('took back')
      expect(read(root, '.git/config')).toBe(before.config)
      expect(readdirSync(join(root, '.git'))).toEqual(before.names)
      expect(git(root, 'status', '--porcelain')).toBe('')
    })

    test('protects a config again after the person’s own git has replaced it', async () => {
      const { run, root } = openShell()
      commitAll(root)
      await run('true')
      git(root, 'config', 'user.name', 'Other')
      await expectBlocked(run, ['echo x >>.git/config'])
    })

    test('protects a new repository from the next command on, however deep', async () => {
      const { run, text } = openShell()
      expect(await text('git init -q; git init -q a/b/c')).toBe('[exit status 0]')
      await expectBlocked(run, ['touch .git/hooks/x', 'touch a/b/c/.git/hooks/x', 'mv a z'])
      expect(await text('cd a/b/c; touch f; git add f; git commit -qm f')).toBe('[exit status 0]')
    })

    test('protects repositories in tools’ folders, old and new, but lets packages be replaced', async () => {
      const { run, text, root } = openShell({ files: { '.tox/src/a': '', 'node_modules/a/a': '' } })
      for (const name of ['.tox/src', 'node_modules/a']) commitAll(join(root, name))
      await run('git init -q .next/b/c; git init -q .gradle')
      await expectBlocked(
        run,
        ['.tox/src', '.next/b/c', '.gradle'].map((name) => `touch ${name}/.git/hooks/x`),
      )
      expect(await text('rm -rf node_modules')).toBe('[exit status 0]')
    })

    test('takes out of a new repository what would run outside', async () => {
      const { text, root } = openShell()
      commitAll(root)
      expect(await text('git clone -q . copy')).toBe('[exit status 0]')
      const plant =
        'git config core.fsmonitor x; git config user.name A; touch .git/hooks/pre-commit'
      expect(await text(`git init -q a; cd a; ${plant}`)).toMatch(/took back[^]*core.fsmonitor/)
      expect(read(root, 'a/.git/config')).toMatch(/^(?![^]*fsmonitor)[^]*name = A/)
      expect(existsSync(join(root, 'a/.git/hooks/pre-commit'))).toBe(false)
    })

    test('protects core.hooksPath, included settings and the targets of linked hooks', async () => {
      const files = { '.husky/_/h': '', '.husky/pre-push': '', 'tools/check': '', 'team.cfg': '' }
      const { run, text, root } = openShell({ files })
      commitAll(root)
      symlinkSync('../../tools/check', join(root, '.git/hooks/pre-commit'))
      git(root, 'config', 'core.hooksPath', '.husky/_')
      git(root, 'config', 'include.path', '../team.cfg')
      await expectBlocked(
        run,
        Object.keys(files).map((name) => `echo x >>${name}`),
      )
      expect(await text('touch tools/other')).toBe('[exit status 0]')

      git(root, 'config', 'core.hooksPath', 'absent')
      expect(await text('ls -d absent 2>&1; mkdir absent; touch absent/x')).toMatch(
        /No such[^]*took back/,
      )
      expect(existsSync(join(root, 'absent'))).toBe(false)
    })

    test('sets aside what grants power when a command makes it in a subfolder', async () => {
      const { text, root } = openShell({ files: { 'sub/a': '', 'old/.mcp.json': 'mine' } })
      commitAll(root)
      const made = ['sub/.mcp.json', 'new/deep/.husky/pre-commit', 'sub/.claude/settings.json']
      for (const path of made) {
        expect(await text(`mkdir -p $(dirname ${path}); echo x >${path}`)).toContain('took back')
        expect(existsSync(join(root, path))).toBe(false)
      }
      const kept = readdirSync(join(root, 'sub')).find((name) => name.startsWith('.mcp.json.'))
      expect(read(root, 'sub', kept)).toBe('x\n')

      writeFiles(root, { 'sub/.mcp.json': 'by the person' })
      const harmless = 'mv old moved; git clone -q . copy; mkdir -p node_modules/p/.husky'
      expect(await text(harmless)).toBe('[exit status 0]')
      expect(await text('git worktree add -q tree')).toBe('[exit status 0]')
      const all = await text('cat {sub,moved,copy/old,tree/old}/.mcp.json')
      expect(all).toBe(ok('by the personmineminemine'))
    })

    test('keeps what grants power in a subfolder as it is', async () => {
      const files = { 'sub/.mcp.json': 'mine', 'sub/.husky/pre-commit': 'mine', 'sub/a': '' }
      const { run, text, root } = openShell({ files })
      commitAll(root)
      await expectBlocked(run, ['echo x >sub/.mcp.json', 'echo x >sub/.husky/pre-push'])
      expect(await text('git mv sub/a b')).toBe('[exit status 0]')
      expect(await text('mv sub old; mkdir sub; echo x >sub/.mcp.json')).toContain('took back')
      expect(existsSync(join(root, 'sub/.mcp.json'))).toBe(false)
      expect(read(root, 'old/.mcp.json')).toBe('mine')
    })

    test('puts back a hooks folder that is a link', async () => {
      const { run, root } = openShell({ files: { 'hooks/a': '' } })
      commitAll(root)
      rmSync(join(root, '.git/hooks'), { recursive: true })
      symlinkSync('../hooks', join(root, '.git/hooks'))
      await expectBlocked(run, ['touch hooks/pre-commit'])
      await run('rm .git/hooks; mkdir .git/hooks')
      expect(readlinkSync(join(root, '.git/hooks'))).toBe('../hooks')
    })

    test('protects a submodule', async () => {
      const { run, text, root, home } = openShell()
      writeFiles(home, { 'library/a': 'a' })
      for (const folder of [root, join(home, 'library')]) commitAll(folder)
      git(root, '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', '../library', 'lib')
      const paths = ['lib/.git', '.git/modules/lib/config', '.git/modules/lib/hooks/x']
      await expectBlocked(
        run,
        paths.map((path) => `echo x >>${path}`),
      )
      expect(await text('cd lib; echo b >a; git commit -qam b')).toBe('[exit status 0]')
    })

    test('commits in a worktree that lies in the app’s data', async () => {
      const home = useHome({ 'main/a': 'a', 'data/keys': 'HIDDEN' })
      const [main, root] = [join(home, 'main'), join(home, 'data/worktrees/one')]
      commitAll(main)
      git(main, 'worktree', 'add', '-q', root)
      const { run, text } = openShell({ home, root })
      expect(await text('echo b >a; git commit -qam second')).toBe('[exit status 0]')
      expect(git(main, 'log', '-1', '--format=%s', 'one')).toBe('second\n')
      const paths = ['a', '.git/config', '.git/hooks/x', '.git/worktrees/one/commondir']
      await expectBlocked(run, [
        'cat ../../keys',
        'echo x >.git',
        ...paths.map((path) => `echo x >>${main}/${path}`),
      ])
    })

    test('commits from a subfolder of a repository, whose other files stay read-only', async () => {
      const home = useHome()
      const top = tempFolder({ 'other/a': 'a', '网 站/b': 'b' })
      commitAll(top)
      const { run, text } = openShell({ home, root: join(top, '网 站') })
      expect(await text('echo c >新; git add -A; git commit -qam second')).toBe('[exit status 0]')
      expect(await text('git show --format= --name-status')).toBe(ok('A\t网 站/新'))
      const paths = ['other/a', 'new', '.git/config', '.git/hooks/pre-commit']
      await expectBlocked(
        run,
        paths.map((path) => `echo x >>../${path}`),
      )
      expect((await run('git commit --allow-empty -m x', { mode: 'plan' })).isError).toBe(true)
    })

    test('does not write a repository of the home folder', async () => {
      const home = useHome()
      commitAll(home)
      await expectBlocked(openShell({ home }).run, ['git commit --allow-empty -m x'])
    })

    test('a forged .git gives no access to another repository or to credentials', async () => {
      const home = useHome({ 'other/a': 'a', '.ssh/id_test': 'HIDDEN' })
      commitAll(join(home, 'other'))
      const { run } = openShell({ home })
      await run(
        'echo "gitdir: ../other/.git" >.git; git init -q n; rm -r n/.git/hooks; ln -s ~/.ssh n/.git/hooks',
      )
      await expectBlocked(run, ['touch ../other/.git/x', 'cat n/.git/hooks/id_test'])
    })
  })

  describe('around one process', () => {
    async function runWrapped(command, access) {
      const { sandbox, root } = openShell({ files: { a: 'old' } })
      const wrapped = await sandbox.wrap({ argv: ['sh', '-c', command], root, cwd: root, access })
      const [program, ...args] = wrapped.argv
      const output = execFileSync(program, args, { env: wrapped.env, encoding: 'utf8' })
      await wrapped.dispose()
      return { output, content: read(root, 'a') }
    }

    test('writes only as allowed, and has no network', async () => {
      const command = 'exec 2>/dev/null; printf new >a; cat a; grep -c : /proc/net/route; true'
      expect(await runWrapped(command, 'write')).toEqual({ output: 'new0\n', content: 'new' })
      expect(await runWrapped(command, 'read-only')).toEqual({ output: 'old0\n', content: 'old' })
    })

    test('finds a program that lies in the host’s /tmp, and nothing else there', async () => {
      const { sandbox, root } = openShell()
      const [tool, other] = [tempFolder({ run: 'cat "$(dirname $0)/a"', a: 'a' }), tempFolder()]
      const argv = ['sh', '-c', `sh $0; ls ${other} 2>&1; true`, join(tool, 'run')]
      const wrapped = await sandbox.wrap({ argv, root, cwd: root, access: 'write' })
      onTestFinished(() => wrapped.dispose())
      const [program, ...args] = wrapped.argv
      expect(execFileSync(program, args, { env: wrapped.env, encoding: 'utf8' })).toMatch(/^als: /)
    })

    test('over an overlay changes nothing', async ({ skip }) => {
      const [upper, work] = [tempFolder(), tempFolder()]
      const { canPreview } = await new Sandbox({ dataDir: tempFolder() }).status()
      skip(!canPreview, 'this bubblewrap has no overlays')
      const result = await runWrapped('printf new >a; cat a', { overlay: { upper, work } })
      expect(result).toEqual({ output: 'new', content: 'old' })
      expect(read(upper, 'a')).toBe('new')
      execFileSync('chmod', ['-R', 'u+rwx', work])
    })
  })

  test('a command shown as sandboxed is not run when the sandbox then fails', async () => {
    const home = useHome()
    const bwrap = execFileSync('which', ['bwrap'], { encoding: 'utf8' }).trim()
    mkdirSync(join(home, 'bin'))
    symlinkSync(bwrap, join(home, 'bin/bwrap'))
    vi.stubEnv('PATH', `${home}/bin:${process.env.PATH}`)
    const { context, start, root } = openShell({ home })
    const call = await bash.prepare({ command: 'touch ran' }, context())
    rmSync(join(home, 'bin/bwrap'))
    await expect(start(call, {})).rejects.toThrow()
    expect(existsSync(join(root, 'ran'))).toBe(false)
  })

  test('a folder that is swapped for a link while the sandbox starts opens nothing', async () => {
    const home = useHome({ 'other/a': '', 'project/sub/a': '' })
    for (const name of ['other', 'project/sub']) commitAll(join(home, name))
    const bwrap = execFileSync('which', ['bwrap'], { encoding: 'utf8' }).trim()
    const swap = `cd ${home}/project; [ -e old ] || { mv sub old; ln -s ../other sub; }`
    const script = `#!/bin/sh\ncase "$*" in *--as-pid-1*) ${swap};; esac\nexec ${bwrap} "$@"`
    writeFileSync(join(home, 'bwrap'), script, { mode: 0o755 })
    vi.stubEnv('PATH', `${home}:${process.env.PATH}`)
    const result = await openShell({ home }).text('touch ../other/planted').catch(String)
    expect(result).toMatch(/Read-only|could not start/)
    expect(existsSync(join(home, 'project/old'))).toBe(true)
    expect(existsSync(join(home, 'other/planted'))).toBe(false)
  })

  test('starts although a file that it was to cover goes away meanwhile', async () => {
    const home = useHome({ 'work/key': '' })
    symlinkSync('work/key', join(home, '.netrc'))
    const bwrap = execFileSync('which', ['bwrap'], { encoding: 'utf8' }).trim()
    const script = `#!/bin/sh\ncase "$*" in *--as-pid-1*) rm -f ${home}/work/key;; esac\nexec ${bwrap} "$@"`
    writeFileSync(join(home, 'bwrap'), script, { mode: 0o755 })
    vi.stubEnv('PATH', `${home}:${process.env.PATH}`)
    expect(await openShell({ home }).text('echo started')).toBe(ok('started'))
  })

  test('leaves nothing of a conversation in the app’s data', async () => {
    const { run, shell, dataDir } = openShell()
    await run('mkdir -p /tmp/a/b; chmod 0 /tmp/a; seq 100000')
    await shell.dispose()
    expect(readdirSync(join(dataDir, 'shell'))).toEqual([])
  })
})

describe('where no sandbox can start', needs('bubblewrap'), () => {
  test('the status names the missing program', async () => {
    const home = useHome()
    vi.stubEnv('PATH', home)
    expect(await openShell({ home }).sandbox.status()).toEqual({
      isAvailable: false,
      advice: { key: 'shell:sandboxMissing', params: { name: 'bubblewrap' } },
    })
  })

  test.skipIf(!hasBubblewrap)(
    'the status gives the reason, and commands are unconfined',
    async () => {
      const home = useHome()
      writeFileSync(join(home, 'bwrap'), '#!/bin/sh\necho No namespaces >&2; exit 1', {
        mode: 0o755,
      })
      vi.stubEnv('PATH', `${home}:${process.env.PATH}`)
      const { sandbox, shell, run, root } = openShell({ home })
      expect((await sandbox.status()).advice.params).toEqual({ detail: 'No namespaces' })
      expect(await shell.describe()).toBe('bash, not sandboxed')
      expect((await run('true', { outside: true })).effect.confinement).toBe('unconfined')
      await expect(
        sandbox.wrap({ argv: ['true'], root, cwd: root, access: 'write' }),
      ).rejects.toThrow()
    },
  )
})
