import { chmodSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { isCredential } from '../../../src/main/shell/credential-variables.ts'
import { parseFunctions } from '../../../src/main/shell/shell-functions.ts'
import { cleanBytes } from '../../../src/main/shell/terminal-text.ts'
import { needs } from '../../support/limits.ts'
import { BASH_TRIES, hasBubblewrap, ok, openBash, openShell, useHome } from './harness.ts'

const kinds = [true, false].filter((isSandboxed) => hasBubblewrap || !isSandboxed)

describe.each(kinds)('a shell (sandboxed: %s)', BASH_TRIES, (isSandboxed) => {
  const open = (options?) => openBash({ isSandboxed, ...options })

  test(
    'keeps the functions and unexported variables of a sourced file',
    needs('bash'),
    async () => {
      const script = `_OLD=kept
      helper() { cat <<END\n}\nother () \n$1 $_OLD\nEND\n}
      my-tool() { helper "$2"; export PICKED=$1; }
      leave() { unset -f my-tool leave; }`
      const { run, text } = open({ files: { 'tool.sh': script } })
      await run('source tool.sh')
      await run('true')
      expect(await text('my-tool 20 "中 文"')).toBe(ok('}\nother () \n中 文 kept'))
      expect(await text('printenv PICKED; my-tool 1 2 | tail -1; leave')).toBe(ok('20\n2 kept'))
      expect(await text('my-tool')).toContain('command not found')
    },
  )

  test('has the version manager of the person’s profile without sourcing it', async () => {
    const home = useHome({ '.nvm/nvm.sh': 'nvm() { export NODE_IS=$2; }' })
    vi.stubEnv('NVM_DIR', join(home, '.nvm'))
    const { run, text } = open({ home })
    expect((await run('nvm use 18')).effect.inherited).toBeUndefined()
    expect(await text('echo $NODE_IS; nvm use 20; echo $NODE_IS')).toBe(ok('18\n20'))
  })

  test('runs nothing of a function’s text unless the command calls it', async () => {
    const { run, shell, root } = open()
    shell.state.restore({ functions: { f: 'f () { :; }; touch planted' } })
    await run('echo f')
    expect(existsSync(join(root, 'planted'))).toBe(false)
  })

  test(
    'notices a program that has come to stand before the usual one',
    needs({ windows: 'On Windows programs are not compared' }),
    async () => {
      const home = useHome()
      vi.stubEnv('PATH', `${home}/${isSandboxed ? 'project/' : ''}bin:${process.env.PATH}`)
      const { run } = open({ home })
      const bin = isSandboxed ? 'bin' : '~/bin'
      await run(`mkdir ${bin}; echo 'echo planted' >${bin}/whoami; chmod +x ${bin}/whoami`)
      expect((await run('timeout 9 whoami | cat')).effect.inherited).toEqual([
        { kind: 'program', name: 'whoami', path: expect.stringContaining(home) },
      ])
    },
  )

  test('names its directory whenever that is not the root', async () => {
    const { run, root } = open({ files: { 'pkg/a': '' } })
    expect((await run('cd pkg')).directory).toBe(join(root, 'pkg'))
    expect((await run('true')).directory).toBe(join(root, 'pkg'))
    expect((await run('cd ..')).directory).toBeUndefined()
  })

  test(
    'waits for a background command’s line or end, and no longer than asked',
    needs('bash'),
    async () => {
      const { run, process, shell } = open()
      const after = (file) => `until [ -e ${file} ]; do sleep 0.05; done`
      await run(`${after('a')}; sleep 0.2; echo Ready; ${after('b')}; sleep 0.2; exit 3`, {
        background: true,
      })
      expect(await process({ id: 'p1', until: 'ready', wait: 0.1 })).toContain('in vain')
      await run('touch a')
      expect(await process({ id: 'p1', until: 'error|ready' })).toMatch(/^Ready\n\[Running/)
      await run('touch b')
      expect(await process({ id: 'p1', wait: 30 })).toContain('has ended: exit status 3')
      expect(shell.takeEndings()).toEqual([])
    },
  )
})

test(
  'started from a launcher, commands get all of the profile',
  needs({ windows: 'Windows has no login shell' }),
  async () => {
    const profile = `echo Welcome; export JAVA_HOME=/opt/jdk PATH=/opt/jdk/bin:$PATH TWO=$'a\\nB=c'`
    const home = useHome({ '.bash_profile': profile })
    vi.stubEnv('TERM', undefined)
    vi.stubEnv('XDG_CURRENT_DESKTOP', 'GNOME')
    vi.stubEnv('SHELL', '/bin/bash')
    const { text } = openShell({ home, isSandboxed: false })
    expect(await text('echo $JAVA_HOME ${PATH%%:*} "$TWO" ${B-none}')).toBe(
      ok('/opt/jdk /opt/jdk/bin a\nB=c none'),
    )
  },
)

test.runIf(hasBubblewrap)(
  'a granted variable leaves no trace for the next command (needs bubblewrap)',
  async () => {
    const home = useHome({ 'project/look': 'cat "$1"/job "$1"/state' })
    vi.stubEnv('ZZ_TOKEN', 'for-one-command')
    chmodSync(join(home, 'project/look'), 0o755)
    const { text } = openShell({ home })
    expect(await text('echo $ZZ_TOKEN', { variables: ['ZZ_TOKEN'] })).toBe(ok('for-one-command'))
    expect(await text('env; ./look $__folder')).not.toContain('one-command')
    await expect(text('true', { variables: ['NOPE'] })).rejects.toThrow(/not withheld.*ZZ_TOKEN/)
  },
)

test.each([
  ['MAX_TOKENS', '4096', false],
  ['SORT_KEY', 'created_at', false],
  ['AUTH_ENABLED', 'true', false],
  ['JWT_EXPIRES_IN', '15m', false],
  ['SSL_KEY_FILE', '/etc/ssl/site.key', false],
  ['AUTH_URL', 'http://localhost:3000', false],
  ['DATABASE_URL', 'postgres://localhost/app', false],
  ['DATABASE_URL', 'postgres://me:pw@localhost/app', true],
  ['DB_PASSWORD', '123456', true],
  ['API_KEY', 'abc', true],
  ['ACCESS_TOKENS', 'abc,def', true],
  ['SLACK_WEBHOOK_URL', 'https://hooks.example.com/T0/B0/x', true],
])('%s=%s is withheld: %s', (name, value, expected) => {
  expect(isCredential(name, value)).toBe(expected)
})

test('a function cannot take the place of what the shell’s own script needs', () => {
  const names = ['builtin', 'cd', 'command_not_found_handle', 'mine', 'x;y']
  const list = names.map((name) => `declare -f ${name}\n`).join('')
  const printed = list + names.map((name) => `${name} () \n{ \n    :\n}\n`).join('')
  expect(parseFunctions(printed, {})).toEqual({ mine: 'mine () \n{ \n    :\n}\n' })
})

test('a server that clears the screen leaves no blank lines', () => {
  const clear = `${'\n'.repeat(49)}\x1b[1;1H\x1b[0J`
  expect(cleanBytes(`${clear}ready\n\nplain\n${clear}again\n`)).toBe('ready\n\nplain\nagain\n')
})
