import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'
import { git, has, hasBubblewrap, hostServer, ok, openShell, useHome } from './harness.ts'

const works = (program, ...args) => spawnSync(program, args).status === 0
const realHome = homedir()

async function registryWithOnePackage() {
  const manifest = { name: 'answer', version: '1.0.0' }
  const folder = tempFolder({
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': 'module.exports = 42',
  })
  execFileSync('tar', ['czf', 'answer.tgz', 'package'], { cwd: folder })
  const registry = await hostServer((request, response) => {
    if (request.url.endsWith('.tgz')) return response.end(readFileSync(join(folder, 'answer.tgz')))
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `${registry.url}/answer.tgz` } } }
    response.setHeader('content-type', 'application/json')
    return response.end(JSON.stringify({ ...manifest, 'dist-tags': { latest: '1.0.0' }, versions }))
  })
  return registry
}

describe.skipIf(!hasBubblewrap)('everyday work in the sandbox (needs bubblewrap)', () => {
  test('an npm project gets no variable that npm would warn of', async () => {
    const { text } = openShell({ files: { 'package-lock.json': '{}' } })
    expect(await text('echo ${!npm_config_@}')).not.toMatch(/devdir|store_dir/)
  })

  test('git init, add, commit, branch, stash and merge', async () => {
    const { text, root } = openShell({ files: { a: 'a\n' } })
    const commands = [
      'git init -q',
      'git add . && git commit -qm one',
      'git switch -qc side && echo b >a && git stash -q && git stash pop -q && git commit -qam two',
      'git switch -q main && git merge -q --no-ff side && git gc -q',
      'git worktree add -q tree',
      'cd tree && touch b && git add b && git commit -qm three',
    ]
    for (const command of commands) expect(await text(command), command).toBe('[exit status 0]')
    expect(git(root, 'rev-list', '--count', 'heads/tree')).toBe('4\n')
  })

  test.skipIf(!has('npm'))('npm install and npm test (needs npm)', async () => {
    const { url } = await registryWithOnePackage()
    const { run, text, home, root, askHost } = openShell({
      home: useHome({ '.npmrc': `registry=${url}\naudit=false\n` }),
      askHost: async (host) => host === '127.0.0.1',
    })
    const scripts = { test: `node -p "require('answer')"` }
    writeFiles(root, { 'package.json': JSON.stringify({ name: 'app', scripts }) })
    expect((await run('npm install answer')).text).toMatch(/added 1 package[^]*exit status 0/)
    expect(askHost).toHaveBeenCalledTimes(1)
    expect(await text('npm test --silent')).toBe(ok('42'))
    expect(existsSync(join(home, '.npm'))).toBe(false)
  })

  test.skipIf(!works('python3', '-c', 'import ensurepip'))('a venv (needs Python)', async () => {
    const { text, root } = openShell()
    expect(await text('python3 -m venv .venv && . .venv/bin/activate')).toContain('exit status 0')
    const command = `python -c 'import multiprocessing, pip, sys; multiprocessing.Lock(); print(sys.prefix)'`
    expect(await text(command)).toBe(ok(join(root, '.venv')))
  })

  test.skipIf(!has('make') || !has('cc'))('make (needs make and a C compiler)', async () => {
    const files = { 'hello.c': '#include <stdio.h>\nint main() { puts("hello"); }' }
    expect(await openShell({ files }).text('make -s -j2 hello && ./hello')).toBe(ok('hello'))
  })

  test.skipIf(!works('cargo', '--version'))('cargo build (needs Rust)', async () => {
    const home = useHome()
    vi.stubEnv('RUSTUP_HOME', process.env.RUSTUP_HOME ?? join(realHome, '.rustup'))
    const command = 'cargo new -q hello && cd hello && cargo build -q && target/debug/hello'
    expect(await openShell({ home }).text(command)).toBe(ok('Hello, world!'))
  })
})
