import { linkSync, mkdirSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { hasBubblewrap, ok, openShell, useHome } from './harness.ts'

const JS = 'node_modules/.pnpm/a@1/node_modules/a/index.js'
const PYTHON = '.venv/lib/python3.12/site-packages/a/__init__.py'

/** A project as pnpm and uv install it, and a file of the person's own with two names. */
function installed() {
  const home = useHome({ 'store/js': 'old', 'store/python': 'old', 'store/own': 'old' })
  const shell = openShell({ home, files: { 'new/index.js': 'new' } })
  for (const [name, path] of Object.entries({ js: JS, python: PYTHON, own: 'own' })) {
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
  ])('%s changes here alone: %s', async (path, command) => {
    const { run, read } = installed()
    expect((await run(command)).isError).toBeFalsy()
    expect([`project/${path}`, 'store/js', 'store/python'].map(read)).toEqual(['new', 'old', 'old'])
  })

  test('stay shared when a command only reads them, or names the whole installation', async () => {
    const { text, run, links } = installed()
    expect(await text('cat node_modules/a/index.js; echo; node -e 0 node_modules')).toBe(ok('old'))
    await run('printf new >node_modules/a/index.js', { mode: 'plan' })
    expect([JS, PYTHON].map(links)).toEqual([2, 2])
  })

  test('do not include a hard link of the person’s own, whose names all show a change', async () => {
    const { run, read } = installed()
    await run('printf new >own')
    expect(read('store/own')).toBe('new')
  })
})
