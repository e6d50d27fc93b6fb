import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { usualDataFolder } from '../../../src/main/desktop/data-folder.ts'
import { oldBashAdvice } from '../../../src/main/shell/advice.ts'
import { closedPortAdvice, portsNamedBy } from '../../../src/main/shell/closed-ports.ts'
import { findMacShell } from '../../../src/main/shell/environment.ts'
import { OWNED_ROWS } from '../../../src/main/shell/process-tree.ts'
import { allNeed } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'

allNeed({ windows: 'these are the paths and programs of macOS' })

test('a newer bash is used where there is one', () => {
  const path = '/usr/local/bin/bash'
  expect(findMacShell((each) => each === path)).toMatchObject({ path, name: 'bash' })
  expect(findMacShell(() => false)).toMatchObject({ path: '/bin/bash', name: 'bash 3.2' })
})

test('the model learns how to pass a message that Apple’s bash misreads', () => {
  const command = `git commit -m "$(cat <<'EOF'\nDon't\nEOF\n)"`
  const said = "bash: eval: line 2: unexpected EOF while looking for matching `''"
  expect(oldBashAdvice(command, said)).toEqual([expect.stringContaining('git commit -F -')])
  expect(oldBashAdvice("echo 'open", said)).toEqual([])
  expect(oldBashAdvice('mapfile a', 'bash: mapfile: command not found')).toHaveLength(1)
})

test('new data goes to a path without a space, and old data stays where it is', () => {
  const name = 'Library/Application Support/Countersign'
  const [fresh, used] = [tempFolder(), tempFolder({ [`${name}/settings.json`]: '{}' })]
  expect(usualDataFolder(join(fresh, name), 'darwin')).toBe(join(fresh, 'Library/Countersign'))
  expect(usualDataFolder(join(used, name), 'darwin')).toBe(join(used, name))
  expect(usualDataFolder(join(fresh, name), 'linux')).toBe(join(fresh, name))
})

test('a shell’s processes are found by terminal, parent or variable, and no others', () => {
  const rows = `
    10  1 ttys001 Countersign
    20 10 ttys005 bash
    21  1 ttys005 sleep 9
    22 21 ??      node child-without-terminal
    30  1 ??      node daemon MARK=x
    31 30 ??      worker
    40  1 ttys002 vim
    41  1 ??      Finder
    50 10 ??      bash -c : __reaper MARK=x
    60 10 ttys001 mcp-server`
  const owned = (top, app) =>
    execFileSync('bash', ['-c', OWNED_ROWS, 'bash', top, 'MARK=x', app], { input: rows })
      .toString()
      .match(/\d+/g)
      .toSorted()
      .join(' ')
  expect(owned('20', '10')).toBe('20 21 22 30 31')
  // One on the app's own terminal, and a number that has gone to another program.
  expect(owned('60', '10')).toBe('30 31 60')
  expect(owned('40', '10')).toBe('30 31')
})

test('only a comment asks for a port', () => {
  expect(portsNamedBy('curl localhost:80/#localhost:1 # localhost:5432 localhost:6379')).toEqual([
    5432, 6379,
  ])
})

test.each([
  [
    'psql: connection to server at "localhost" (::1), port 5432 failed: Operation not permitted',
    '5432',
  ],
  ['dial tcp 127.0.0.1:5432: connect: operation not permitted', '5432'],
  ['PermissionError: [Errno 1] Operation not permitted', 'PORT'],
  ["PermissionError: [Errno 1] Operation not permitted: '/etc/a'", undefined],
])('a closed port is explained: %s', (output, port) => {
  expect(closedPortAdvice([5432], '', output)?.match(/# localhost:(\w+)/)[1]).toBe(port)
})
