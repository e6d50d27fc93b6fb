// Commands are only judged here, never run.
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { judgingBudget, pathOf, pathsOf } from '../../../src/main/policy/command/targets.ts'
import { isWindows } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { open } from './open-secrets.ts'
import { AS_ON_WINDOWS } from './powershell-support.ts'
import { group, policyFor, rule } from './support.ts'

const IN_GIT_BASH = { confinement: 'unconfined' }
const rules = [
  rule('allow', group('reading')),
  rule('allow', group('edits')),
  rule('deny', { kind: 'read', pattern: 'pay.csv' }),
]
const FILES = { 'a.txt': 'a', 'pay.csv': 'Ada' }
const forGitBash = (path) => `/${path[0].toLowerCase()}${path.slice(2).replaceAll('\\', '/')}`

afterEach(() => vi.unstubAllEnvs())

describe.runIf(isWindows)('paths on Windows', () => {
  test.each([
    ['/tmp', 'C:\\scratch'],
    ['/tmp/a', 'C:\\scratch\\a'],
    ['/tmpx', 'C:\\tmpx'],
    ['tmp/a', 'C:\\work\\tmp\\a'],
    ['/d', 'D:\\'],
    ['/d/a', 'D:\\a'],
    ['/tmp/../d/a', 'D:\\a'],
    ['/c/../d/a', 'D:\\a'],
    ['../a.', 'C:\\a'],
    ['a/..', 'C:\\work'],
    ['D:.', 'D:\\'],
  ])('%s is %s', (text, path) => {
    vi.stubEnv('TMP', 'C:\\scratch')
    expect(pathOf(text, 'C:\\work').toLowerCase()).toBe(path.toLowerCase())
  })

  test('a pattern under /tmp or a drive matches the files that are there', () => {
    const root = tempFolder(FILES)
    for (const glob of [`/tmp/${basename(root)}/*.csv`, `${forGitBash(root)}/*.csv`]) {
      const paths = pathsOf({ text: glob, glob, isKnown: true }, root, judgingBudget())
      expect(paths.map((path) => basename(path))).toEqual(['pay.csv'])
    }
  })

  test('Git Bash’s spellings get the verdicts of the files that they name', async () => {
    const { root, command } = policyFor(FILES)
    const action = async (line) => (await command(line, { rules }, IN_GIT_BASH)).action
    for (const folder of [forGitBash(root), `/tmp/${basename(root)}`]) {
      expect(await action(`echo b > '${folder}/a.txt'`)).toBe('allow')
      expect(await action(`echo b > '${folder}/.git/config'`)).toBe('ask')
      expect(await action(`cat '${folder}/pay.csv'`)).toBe('refuse')
    }
    expect(await action(`rm -rf '/tmp/..${forGitBash(homedir())}'`)).toBe('refuse')
  })

  test('a file of secrets is found by Git Bash’s spelling', async () => {
    const other = tempFolder({ '.env': 'DB_PASSWORD=Elsewh3re' })
    const { starred, root } = open()
    const command = `cut -d= -f2 '${forGitBash(join(other, '.env'))}'`
    const effects = [{ kind: 'command', command, cwd: root }]
    expect(await starred('Elsewh3re', { effects })).toBe('*')
  })

  test.each(['pay.csv.', 'pay.csv ', 'pay.csv::$DATA'])('%j is the denied file', async (name) => {
    const { command } = policyFor(FILES)
    for (const shell of [IN_GIT_BASH, AS_ON_WINDOWS]) {
      expect((await command(`rg Ada '${name}'`, { rules }, shell)).action).toBe('refuse')
    }
  })

  // `pathOf` only spells, so none of these is looked at.
  test('a path on another share is not resolved, and one on the folder’s own is', () => {
    for (const text of ['\\\\host\\share\\a', '//host/share', '\\\\?\\UNC\\host\\share\\a']) {
      expect(pathOf(text, 'C:\\work')).toBeNull()
      expect(pathOf(text, '\\\\host\\other\\work')).toBeNull()
    }
    expect(pathOf('\\::$DATA\\host\\share', 'C:\\work')).toMatch(/^C:/)
    expect(pathOf('//HOST/share/a', '\\\\host\\share\\work')).toBe('\\\\HOST\\share\\a')
    expect(pathOf('\\\\?\\C:\\a', 'C:\\work')).not.toBeNull()
  })
})
