import { execFile, execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs'
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'
import { has, hasBubblewrap, ok, openShell, useHome } from './harness.ts'

const read = (...path) => readFileSync(join(...path), 'utf8')

/** Puts programs before the real ones, as on a system that lacks one way to make layers. */
function useMounter(home, kind) {
  const bwrap = execFileSync('which', ['bwrap'], { encoding: 'utf8' }).trim()
  const refuse = { stage: '--overlay', bubblewrap: 'PERL_', copies: '--overlay*|*PERL_' }
  const script = `#!/bin/sh\ncase "$*" in *${refuse[kind]}*) exit 1;; esac\nexec ${bwrap} "$@"`
  mkdirSync(join(home, 'shims'))
  writeFileSync(join(home, 'shims/bwrap'), script, { mode: 0o755 })
  vi.stubEnv('PATH', `${home}/shims:${process.env.PATH}`)
}

describe.skipIf(!hasBubblewrap)('the person’s caches (needs bubblewrap)', () => {
  test.each(['stage', 'bubblewrap', 'copies'])(
    'are at their usual paths, and what a command adds stays private (%s)',
    async (kind) => {
      const home = useHome({ '.npm/old': 'theirs', '.bashrc': '', 'work/a': '' })
      symlinkSync('work', join(home, 'linked'))
      useMounter(home, kind)
      const { text, run, sandbox } = openShell({ home, files: { 'package.json': '{}' } })
      const add = 'echo poison >old; echo new >new; up=..; mkdir -p $up/.spawn-wrap $up/.cache/tool'
      expect(await text(`cd ~/.npm; cat old; echo; ls ~/linked; ${add}`)).toBe(ok('theirs\na'))
      expect(readdirSync(join(home, '.npm'))).toEqual(['old'])
      expect(read(home, '.npm/old')).toBe('theirs')
      expect(existsSync(join(home, '.spawn-wrap'))).toBe(false)
      for (const name of ['.bashrc', 'work/a', 'linked/a']) {
        expect((await run(`echo x >>~/${name}`)).isError, name).toBe(true)
      }
      expect(await openShell({ home, sandbox }).text('cat ~/.npm/new')).toBe(ok('new'))
      const other = openShell({ home, sandbox, root: join(home, 'other') })
      expect((await other.run('cat ~/.npm/new')).isError).toBe(true)
    },
  )

  test('show what the person has added or replaced since the last command', async () => {
    const home = useHome({ '.cache/tool/a': 'one\n', '.cache/tool/index': 'one\n' })
    const { text } = openShell({ home })
    await text('cd ~/.cache/tool; cat a b; echo mine >index')
    await new Promise((resolve) => setTimeout(resolve, 20))
    writeFiles(home, {
      '.cache/tool/b': 'two\n',
      '.cache/tool/index': 'four\n',
      '.cache/c': 'three\n',
    })
    renameSync(join(home, '.cache/c'), join(home, '.cache/tool/a'))
    await expect.poll(() => text('cat b a index')).toBe(ok('two\nthree\nfour'))
  })

  test('follow a variable or a link to another place', async () => {
    const home = useHome()
    const [named, linked] = [tempFolder({ a: 'a' }), tempFolder({ b: 'b' })]
    vi.stubEnv('SOME_TOOL_CACHE', named)
    symlinkSync(linked, join(home, '.cache'))
    const command = 'cd $SOME_TOOL_CACHE && cat a && touch c && cd ~/.cache && cat b && touch d'
    expect(await openShell({ home }).text(command)).toBe(ok('ab'))
    expect([...readdirSync(named), ...readdirSync(linked)]).toEqual(['a', 'b'])
  })

  test('give a browser an empty profile that it can write', async () => {
    const home = useHome({ '.config/chromium/Cookies': 'HIDDEN' })
    const command = 'cd ~/.config/chromium && mkdir Crashpad && ls'
    expect(await openShell({ home }).text(command)).toBe(ok('Crashpad'))
    expect(readdirSync(join(home, '.config/chromium'))).toEqual(['Cookies'])
  })

  test('let no command plant a program on PATH, or a setting for every git', async () => {
    const home = useHome({ '.tool/bin/a': '', '.tool/lib/a': '' })
    vi.stubEnv('PATH', `${home}/.tool/bin:${home}/.local/bin:${process.env.PATH}`)
    const { run, text } = openShell({ home })
    for (const name of ['bin/ls', 'lib/a']) {
      expect((await run(`echo x >~/.tool/${name}`)).text).toContain(`writable: "${home}/.tool`)
    }
    await run('mkdir -p ~/.local/bin; cd ~/.local/bin; echo echo planted >whoami; chmod +x *; cd -')
    expect((await run('whoami')).effect.inherited).toMatchObject([{ name: 'whoami' }])
    const plant = 'mkdir -p ~/.config/git; git config -f ~/.config/git/config core.fsmonitor x'
    expect(await text(plant)).toContain('took back')
    expect(await text('git config core.fsmonitor')).toBe('[exit status 1]')
  })

  test('a link that a command leaves in a layer leads the app nowhere', async () => {
    const home = useHome({ 'work/keep': '' })
    const { run, text } = openShell({ home })
    await run('ln -s ~/work ~/.kube; ln -s ~/work ~/.cargo')
    writeFiles(home, { '.kube/config': 'HIDDEN', '.cargo/credentials': 'HIDDEN' })
    expect(await text('cat ~/.kube/config ~/.cargo/credentials')).not.toContain('HIDDEN')
    expect(readdirSync(join(home, 'work'))).toEqual(['keep'])
  })

  test('the model learns when a write that it named went only to the layer', async () => {
    const home = useHome({ '.config/editor/init': 'old' })
    const { text } = openShell({ home })
    expect(await text('cat $HOME/.config/editor/init')).toBe(ok('old'))
    expect(await text('echo new >$HOME/.config/editor/init')).toContain(
      `writable: "${home}/.config/editor"`,
    )
  })

  test.skipIf(!has('pnpm'))('pnpm keeps one store, inside and outside (needs pnpm)', async () => {
    const home = useHome({ '.npmrc': 'offline=true\nupdate-notifier=false\n' })
    const { run, root } = openShell({ home, files: { 'web/package.json': '{}' } })
    for (const name of ['a', 'b', 'c']) {
      writeFiles(home, { 'package/package.json': JSON.stringify({ name, version: '1.0.0' }) })
      execFileSync('tar', ['czf', `project/${name}.tgz`, 'package'], { cwd: home })
    }
    const outside = (name) =>
      promisify(execFile)('pnpm', ['add', `../${name}.tgz`], { cwd: join(root, 'web') })
    await outside('a')
    expect((await run('cd web && pnpm add ../b.tgz')).text).toMatch(/\+ b 1[^]*exit status 0/)
    await outside('c')
    expect(readdirSync(join(root, 'web/node_modules'))).toEqual(
      expect.arrayContaining(['a', 'b', 'c']),
    )
  })
})

describe.skipIf(!hasBubblewrap)('Node’s compile cache in /tmp (needs bubblewrap)', () => {
  const CACHE = '/tmp/node-compile-cache'

  function personsEntry() {
    mkdirSync(CACHE, { recursive: true })
    const folder = mkdtempSync(join(CACHE, 'test-'))
    onTestFinished(() => rmSync(folder, { recursive: true }))
    writeFileSync(join(folder, 'old'), 'theirs')
    return folder
  }

  test('is there from the first command, and what a command adds stays private', async () => {
    const folder = personsEntry()
    const { text } = openShell({ home: useHome() })
    expect(await text(`cd ${folder}; cat old; echo poison >old; touch new`)).toBe(ok('theirs'))
    expect([readdirSync(folder), read(folder, 'old')]).toEqual([['old'], 'theirs'])
  })

  test('can be moved away and made anew, as any folder there', async () => {
    const folder = personsEntry()
    const { text } = openShell({ home: useHome() })
    expect(await text(`mv ${CACHE} /tmp/old && mkdir ${CACHE} && echo done`)).toBe(ok('done'))
    expect(await text(`test ! -e ${folder} && echo empty`)).toBe(ok('empty'))
    expect(read(folder, 'old')).toBe('theirs')
  })

  test('is not laid over the target of a link that has taken its name', async () => {
    const folder = personsEntry()
    const { text, shell, root } = openShell({ home: useHome(), files: { 'src/a': 'mine' } })
    mkdirSync(shell.view.temporary, { recursive: true })
    symlinkSync(join(root, 'src'), join(shell.view.temporary, 'node-compile-cache'))
    expect(await text(`cat src/a; test ! -e ${folder}`)).toBe(ok('mine'))
  })
})
