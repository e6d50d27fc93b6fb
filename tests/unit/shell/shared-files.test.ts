import {
  chmodSync,
  linkSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { hasBubblewrap, ok, openShell, useHome } from './harness.ts'

const JS = 'node_modules/.pnpm/a@1/node_modules/a/index.js'
const PYTHON = '.venv/lib/python3.12/site-packages/a/__init__.py'
const DATA = '.venv/share/tool/settings.json'

/** A project as pnpm and uv install it, and a file of the person's own with two names. */
function installed() {
  const home = useHome({
    'store/js': 'old',
    'store/python': 'old',
    'store/data': 'old',
    'store/own': 'old',
  })
  const shell = openShell({ home, files: { 'new/index.js': 'new' } })
  for (const [name, path] of Object.entries({ js: JS, python: PYTHON, data: DATA, own: 'own' })) {
    mkdirSync(dirname(join(shell.root, path)), { recursive: true })
    linkSync(join(home, 'store', name), join(shell.root, path))
  }
  symlinkSync('.pnpm/a@1/node_modules/a', join(shell.root, 'node_modules/a'))
  const read = (path) => readFileSync(join(home, path), 'utf8')
  return { ...shell, read, links: (path) => statSync(join(shell.root, path)).nlink }
}

describe.skipIf(!hasBubblewrap)('installed files that a store shares (needs bubblewrap)', () => {
  test.each([
    [JS, 'printf new >node_modules/a/index.js'],
    [JS, 'cd node_modules/a && printf new | tee index.js'],
    [JS, 'cp new/index.js node_modules/a/'],
    [JS, 'cp -r new/. node_modules/a'],
    [JS, 'for file in node_modules/a/*.js; do printf new >"$file"; done'],
    [JS, `node -e "fs.writeFileSync('node_modules/a/index.js', 'new')"`],
    [JS, `cd node_modules/a; node -e "fs.writeFileSync('index.js', 'new')"`],
    [PYTHON, `printf new >.venv/lib/*/site-packages/a/__init__.py`],
    [PYTHON, `node - <<'END'\nrequire("fs").writeFileSync("${PYTHON}", "new")\nEND`],
    [PYTHON, 'folder=$(find .venv -name a); printf new >$folder/__init__.py'],
    [JS, `node -e "fs.writeFileSync(require.resolve('a'), 'new', { flag: 'r+' })"`],
    [JS, 'ln -s node_modules/a/index.js link; sh -c "printf new >$PWD/link" & wait'],
    [DATA, `printf new >${DATA}`],
    [JS, `perl -e 'truncate "node_modules/a/index.js", 0'; printf new >>node_modules/a/index.js`],
  ])('%s changes here alone: %s', async (path, command) => {
    const { run, read } = installed()
    expect((await run(command)).isError).toBeFalsy()
    expect(read(`project/${path}`)).toBe('new')
    expect(['store/js', 'store/python', 'store/data'].map(read)).toEqual(['old', 'old', 'old'])
  })

  test.each([
    ['vendor/__init__.py', `mv ${dirname(PYTHON)} vendor`],
    ['vendor/a/__init__.py', `mkdir vendor; cd ${dirname(PYTHON)}; mv ../a/ "$OLDPWD"/vendor/`],
    ['旧 环境/share/tool/settings.json', `mv .venv '旧 环境'`],
    ['old/lib/python3.12/site-packages/a/__init__.py', 'mv .venv old'],
    ['a.js', 'mv node_modules/a/index.js a.js'],
    ['a.js', `node -e "fs.renameSync('node_modules/a/index.js', 'a.js')"`],
    ['a.js', `node -e "fs.linkSync('node_modules/a/index.js', 'a.js')"`],
    ['a.js', 'ln -s node_modules/a/index.js link; ln -L link a.js'],
    ['vendor/index.js', 'cp -al node_modules/a/. vendor'],
  ])('%s changes here alone after: %s', async (path, command) => {
    const { text, read } = installed()
    expect(await text(`(${command})`)).toBe('[exit status 0]')
    expect(await text(`cat '${path}'; printf new >'${path}'`)).toBe(ok('old'))
    expect(read(`project/${path}`)).toBe('new')
    expect(['store/js', 'store/python', 'store/data'].map(read)).toEqual(['old', 'old', 'old'])
  })

  test.each([
    'chmod 700 node_modules/a/index.js',
    'chmod -R 700 node_modules',
    `node -e "fs.chmodSync(require.resolve('a'), 0o700)"`,
  ])('get a new mode here alone, and keep their age: %s', async (command) => {
    const { run, home, root } = installed()
    utimesSync(join(root, JS), 1e9, 1e9)
    const { mode } = statSync(join(root, JS))
    await run(command)
    expect(statSync(join(home, 'store/js')).mode).toBe(mode)
    expect(statSync(join(root, JS))).toMatchObject({ mode: 0o100700, mtimeMs: 1e12 })
  })

  test('can be made read-only together with their folders', async () => {
    const { text, home, root } = installed()
    const modeOf = (path) => statSync(path).mode & 0o222
    expect(await text('chmod -R a-w node_modules')).toBe('[exit status 0]')
    expect([JS, dirname(JS)].map((path) => modeOf(join(root, path)))).toEqual([0, 0])
    expect(modeOf(join(home, 'store/js'))).not.toBe(0)
    await text('chmod -R u+w node_modules')
  })

  test('stay shared while they remain installed files with the same mode', async () => {
    const { text, links } = installed()
    const command = `chmod --reference=${JS} ${JS} && mv node_modules/a link && mv node_modules old &&
      mv ${dirname(PYTHON)} ${dirname(PYTHON)}~ && mkdir app && mv .venv app`
    expect(await text(command)).toBe('[exit status 0]')
    const moved = [JS.replace('node_modules', 'old'), `app/${PYTHON.replace('/a/', '/a~/')}`]
    expect([...moved, `app/${DATA}`].map(links)).toEqual([2, 2, 2])
  })

  test('stay shared while commands only read them, or write others', async () => {
    const { text, run, links } = installed()
    expect(await text('cat node_modules/a/index.js >node_modules/a/b; cat node_modules/a/b')).toBe(
      ok('old'),
    )
    await run('printf new >node_modules/a/index.js', { mode: 'plan' })
    expect([JS, PYTHON].map(links)).toEqual([2, 2])
  })

  test('are found when the person installs them later, and keep their mode and content', async () => {
    const home = useHome({ 'store/tool': 'echo old' })
    const { text, root } = openShell({ home })
    await text('true')
    chmodSync(join(home, 'store/tool'), 0o755)
    mkdirSync(join(root, 'node_modules/工具 a'), { recursive: true })
    linkSync(join(home, 'store/tool'), join(root, 'node_modules/工具 a/tool'))
    const append = `for word in a b c; do printf ';echo new' >>tool & done; wait`
    expect(await text(`cd node_modules/*a; ${append}; ./tool; ls -A`)).toContain(
      'old\nnew\nnew\nnew\ntool\n',
    )
    expect(readFileSync(join(home, 'store/tool'), 'utf8')).toBe('echo old')
  })

  test('have the model repeat a write that a signal interrupted', async () => {
    const { text } = installed()
    expect(await text(`perl -e '$! = 4; die "cannot open log: $!"'`)).toContain('Repeat the write')
    expect(await text('echo On Interrupted system call')).toBe(ok('On Interrupted system call'))
  })

  test('do not include a hard link of the person’s own, whose names all show a change', async () => {
    const { run, read } = installed()
    await run('printf new >own')
    expect(read('store/own')).toBe('new')
  })
})
