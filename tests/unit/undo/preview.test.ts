import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { previewCommand } from '../../../src/main/undo/preview.ts'
import { Sandbox } from '../../../src/main/shell/sandbox.ts'
import { hasBubblewrap } from '../../support/sandbox.ts'
import { sandboxOptions } from '../../support/repositories.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { bash, linesOf, treeOf } from './harness.ts'

let dataDir
let sandbox

beforeEach(async ({ skip }) => {
  skip(!hasBubblewrap, 'needs bubblewrap')
  dataDir = tempFolder()
  sandbox = new Sandbox(sandboxOptions(dataDir))
  if (!(await sandbox.status()).canPreview) skip('This machine has no overlay to preview on.')
})

const preview = (root, command, options = {}) =>
  previewCommand({
    sandbox,
    root,
    cwd: root,
    command,
    signal: new AbortController().signal,
    ...options,
  })

test('a preview lists changes with diffs and output, and leaves no trace', async () => {
  const root = tempFolder({ a: 'old\n', 'd/e/b': 'b\n', same: 's', run: '', file: 'f' })
  bash(root, 'git init -q')
  const before = treeOf(root)
  const result = await preview(
    root,
    `echo new >a; rm -r d; touch same; chmod +x run; rm file; mkdir file; echo n >file/n
    echo 中文; echo oops >&2; exit 3`,
  )
  expect(linesOf(result)).toEqual([
    'modified a',
    'deleted d/e/b',
    'modified file',
    'created file/n',
    'mode run',
  ])
  expect(result.files[0].diff.hunks[0].lines).toEqual(['-old', '+new'])
  expect(result).toMatchObject({ output: '中文\noops\n', exitCode: 3 })
  expect(treeOf(root)).toEqual(before)
  expect(readdirSync(join(dataDir, 'shell'))).toEqual([])
})

test('a folder that is deleted and made again loses what it held', async () => {
  const root = tempFolder({ 'd/a': 'a', 'd/kept': 'k', 'd/e/b': 'b', 'other/c': 'c' })
  const command = 'rm -r d; mkdir -p d/e; printf k >d/kept; touch other/new'
  expect(linesOf(await preview(root, command))).toEqual([
    'deleted d/a',
    'deleted d/e/b',
    'created other/new',
  ])
})

test('time and output are bounded', async () => {
  const result = await preview(tempFolder(), 'touch a; sleep 300 & yes', { timeoutMs: 3000 })
  expect([result.exitCode, linesOf(result)]).toEqual([null, ['created a']])
  expect(result.output.length).toBeLessThanOrEqual(20_000)
})

test('a preview can be ended', async () => {
  const signal = AbortSignal.timeout(200)
  await expect(preview(tempFolder(), 'sleep 300', { signal })).rejects.toThrow('aborted')
  expect(readdirSync(join(dataDir, 'shell'))).toEqual([])
})

test('what git would do to its own data is one line', async () => {
  const root = tempFolder({ a: 'a' })
  bash(root, 'git init -q')
  const before = treeOf(root)
  expect(linesOf(await preview(root, 'git add a'))).toEqual(['modified .git'])
  expect(treeOf(root)).toEqual(before)
})
