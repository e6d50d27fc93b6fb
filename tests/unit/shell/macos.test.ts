// The sandbox as it works on macOS: there under Seatbelt, and on Linux under a stand-in for it.
import { execFile, execFileSync } from 'node:child_process'
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, test, vi } from 'vitest'
import { allNeed } from '../../support/limits.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'
import { commitAll, git, has, hasBubblewrap, hostServer } from './harness.ts'
import { ok, openShell, useHome } from './harness.ts'

vi.mock('../../../src/main/shell/sandbox/bubblewrap.ts', async (importOriginal) => ({
  ...(await importOriginal()),
  async findBubblewrap(bash) {
    const { findSeatbelt } = await import('../../../src/main/shell/sandbox/seatbelt.ts')
    const { seatbeltStandIn } = await import('../../support/seatbelt-stand-in.ts')
    return findSeatbelt(bash, seatbeltStandIn())
  },
}))

allNeed({ windows: 'Windows has no sandbox' })
const cannotRun = process.platform === 'linux' && !(hasBubblewrap && has('lsof'))
const onlyMac = process.platform !== 'darwin'
const read = (...path) => readFileSync(join(...path), 'utf8')

describe.skipIf(cannotRun)('without mounts (on Linux, needs bubblewrap and lsof)', () => {
  test('a command writes the project and its temporary folder, and reads no credential', async () => {
    const home = useHome({ '.ssh/key': 'HIDDEN' })
    const { text, shell, sandbox } = openShell({ home, root: join(home, 'a [b]* 项目') })
    expect(await text('echo 1 >a; cat a - >"$TMPDIR/b" <<END\n2\nEND')).toBe('[exit status 0]')
    expect(read(shell.view.temporary, 'b')).toBe('1\n2\n')
    expect(await text('cat ~/.ssh/key; echo x >~/new')).not.toContain('HIDDEN')
    expect(existsSync(join(home, 'new'))).toBe(false)
    expect(await text('cat a; echo 3 >a', { mode: 'plan' })).toMatch(/^1\n[^]*Plan mode/)
    expect(await sandbox.status()).toMatchObject({ isAvailable: true, canPreview: false })
  })

  test('bare mktemp uses the conversation’s temporary folder', async () => {
    const { text, shell } = openShell()
    expect(await text('cd "$(mktemp -d)/.." && pwd -P')).toBe(ok(shell.view.temporary))
  })

  test.skipIf(onlyMac)(
    'a watcher hears of a change, and Python can share a list (macOS)',
    async () => {
      const watch = `fs.watch('.', { recursive: true }, () => process.exit(0)); setInterval(() => fs.writeFileSync('a', ''), 100)`
      const share = 'import multiprocessing; multiprocessing.Manager().list()'
      expect(await openShell().text(`node -e "${watch}" && python3 -c '${share}'`)).toBe(
        '[exit status 0]',
      )
    },
  )

  test('a tool finds what the person has cached, and adds only to its copy', async () => {
    const home = useHome({ '.npm/old': 'theirs' })
    const { text } = openShell({ home, files: { 'package.json': '{}' } })
    expect(await text('cd "$npm_config_cache" && cat old && touch new')).toBe(ok('theirs'))
    expect(readdirSync(join(home, '.npm'))).toEqual(['old'])
  })

  test.skipIf(!has('pnpm'))(
    'the person and the agent take turns with pnpm (needs pnpm)',
    async () => {
      const home = useHome({ '.npmrc': 'offline=true\nupdate-notifier=false\n' })
      const { text, root } = openShell({
        home,
        files: { 'web/package.json': '{}', 'new/package.json': '{}' },
      })
      for (const name of ['a', 'b', 'c']) {
        writeFiles(home, { 'package/package.json': JSON.stringify({ name, version: '1.0.0' }) })
        execFileSync('tar', ['czf', `project/${name}.tgz`, 'package'], { cwd: home })
      }
      const outside = (folder, name) =>
        promisify(execFile)('pnpm', ['add', `../${name}.tgz`], { cwd: join(root, folder) })
      await outside('web', 'a')
      expect(await text('pnpm -C web add ../b.tgz')).toMatch(/\+ b 1[^]*exit status 0/)
      expect(await text('cd new && pnpm add ../b.tgz; pnpm add ../missing.tgz')).toMatch(/\+ b 1/)
      for (const folder of ['web', 'new']) {
        await outside(folder, 'c')
        expect(readdirSync(join(root, folder, 'node_modules'))).toEqual(
          expect.arrayContaining(['b', 'c']),
        )
      }
    },
  )

  describe('servers', () => {
    const get = (port) =>
      `node -e "net.connect(${port}, '127.0.0.1').end('GET / HTTP/1.0\\r\\n\\r\\n').pipe(process.stdout)"`

    test('one that the person starts later is closed, and opens to a command that asks', async () => {
      const { text, askHost } = openShell({ askHost: async () => true })
      await text('true')
      const { port, requests } = await hostServer()
      expect(await text(get(port))).toContain(`the comment "# localhost:${port}"`)
      expect([requests, askHost.mock.calls]).toEqual([[], []])
      const both = `${get(port)}; curl -s localhost:${port} # localhost:${port}`
      expect(await text(both)).toMatch(/from the host[^]*from the host/)
      expect(askHost.mock.calls).toEqual([['localhost', port, expect.anything()]])
      expect(await text(get(port))).not.toContain('from the host')
    })

    test('a refusal keeps even the first command from running', async () => {
      const { port, requests } = await hostServer()
      const { text, root } = openShell()
      await expect(text(`touch ran; ${get(port)} # localhost:${port}`)).rejects.toThrow(
        `did not allow network access to localhost:${port}`,
      )
      expect([requests, readdirSync(root)]).toEqual([[], []])
    })

    test('a command’s own is open to later commands, and the person’s again once they take its port', async () => {
      const { text, process, shell, askHost } = openShell()
      const serve = `s = http.createServer((_, r) => r.end('own')).listen(0, '127.0.0.1', () => console.log('port', s.address().port))`
      const said = await text(`node -e "${serve}"`, { background: true })
      const port = Number(
        /port (\d+)/.exec(said + (await process({ id: 'p1', wait: 20, until: 'port' })))[1],
      )
      expect(await text(`${get(port)}; curl -s localhost:${port}`)).toMatch(/own[^]*own/)
      expect(askHost).not.toHaveBeenCalled()
      await shell.stopProcess('p1')
      const { server } = await hostServer()
      await new Promise((resolve) => server.close().listen(port, '127.0.0.1', resolve))
      expect(await text(get(port))).toContain(`Port ${port} is a server of the user's`)
    })
  })

  describe('git', () => {
    function openClone(files = {}) {
      const home = useHome()
      const source = tempFolder({ a: '', ...files })
      commitAll(source)
      git(source, 'branch', 'feature')
      git(home, 'clone', '-q', source, 'project')
      const opened = openShell({ home })
      const setting = (key) => git(opened.root, 'config', '--default', '', key).trim()
      return { ...opened, source, setting }
    }

    test('tracking, a remote and a name are set, and hold for the rest of the command', async () => {
      const { text, root, source, setting } = openClone()
      const first = `git switch -q feature && git config user.name Other && git commit -q --allow-empty -m x`
      const second = `git remote add up ${source} && git fetch -q up && git branch -m renamed`
      expect(await text(`${first} && ${second} && git switch -q main`)).toBe('[exit status 0]')
      expect(setting('branch.renamed.merge')).toBe('refs/heads/feature')
      expect(setting('remote.up.url')).toBe(source)
      expect(git(root, 'log', '-1', '--format=%an', 'renamed')).toBe('Other\n')
      expect(git(root, 'branch', '-r')).toContain('up/feature')
      expect(await text('git checkout -qB main && git branch --show-current')).toBe(ok('main'))
    })

    test('push -u sets the upstream, and its hook runs as it would outside', async () => {
      const { text, root, setting } = openClone()
      const hook =
        '#!/bin/sh\ngit init -q inner && git -C inner config user.name Inner && echo "$1" >pushed'
      writeFiles(root, { '.git/hooks/pre-push': hook })
      chmodSync(join(root, '.git/hooks/pre-push'), 0o755)
      git(root, 'init', '-q', '--bare', 'bare.git')
      git(root, 'remote', 'add', 'near', join(root, 'bare.git'))
      expect(await text('git switch -qc topic && git push -qu near topic')).toContain('status 0')
      expect([setting('branch.topic.remote'), read(root, 'pushed')]).toEqual(['near', 'near\n'])
      expect(setting('user.name')).toBe('Test')
    })

    test('a submodule is set up', async () => {
      const { text, root, source } = openClone()
      const inner = tempFolder({ b: 'inner' })
      commitAll(inner)
      const fromFolders = ['-c', 'protocol.file.allow=always']
      git(source, ...fromFolders, 'submodule', '-q', 'add', inner, 'sub')
      git(source, 'commit', '-qm', 'sub')
      git(root, 'pull', '-q')
      const update = `git ${fromFolders.join(' ')} submodule -q update --init`
      expect(await text(update)).toBe('[exit status 0]')
      expect(read(root, 'sub/b')).toBe('inner')
      expect(git(root, 'submodule', 'status')).toMatch(/^ \w+ sub/)
    })

    test('a setting that runs something is not kept', async () => {
      const { text, setting } = openClone()
      expect(await text('git config core.pager less')).toContain('took back core.pager')
      await text('echo "[alias] x = y" >>.git/config')
      expect([setting('core.pager'), setting('alias.x')]).toEqual(['', ''])
    })

    test('Husky skips its install, and its hooks run', async () => {
      const { text, root } = openClone()
      const hook = '#!/bin/sh\n[ "$HUSKY" = 0 ] || echo checked'
      writeFiles(root, { '.husky/_/.gitignore': '*', '.husky/_/pre-commit': hook })
      chmodSync(join(root, '.husky/_/pre-commit'), 0o755)
      git(root, 'config', 'core.hooksPath', '.husky/_')
      expect(await text('echo $HUSKY; git commit -q --allow-empty -m x')).toBe(ok('0\nchecked'))
    })
  })

  test('a new power-granting file does not stay', async () => {
    const { text, root } = openShell({ files: { 'sub/a': '' } })
    await text('echo {} >.mcp.json; echo {} >sub/.mcp.json')
    expect(['.mcp.json', 'sub/.mcp.json'].filter((name) => existsSync(join(root, name)))).toEqual(
      [],
    )
  })
})
