import { statSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { commandEnvironment } from '../../../src/main/shell/environment.ts'
import { findWindowsShell } from '../../../src/main/shell/environment.ts'
import { OneOffShell } from '../../../src/main/shell/one-off-shell.ts'
import { withoutPadding } from '../../../src/main/shell/powershell-script.ts'
import { makeHelperRunnable } from '../../../src/main/shell/pty.ts'
import { prepareProgram } from '../../../src/main/tools/bash.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import {
  findInstalled,
  isSleeping,
  ok,
  openShell,
  PGREP,
  someBash,
  uniqueSeconds,
  useHome,
} from './harness.ts'

const pwsh = findInstalled('pwsh')

describe('macOS', needs('modes'), () => {
  test('started from the Dock, commands get the PATH of the shell profile', async () => {
    const profile = 'export PATH="/only/in/profile:$PATH"\n'
    useHome({ '.profile': profile, '.zprofile': profile })
    vi.stubEnv('TERM', undefined)
    vi.stubEnv('XDG_CURRENT_DESKTOP', 'Test')
    expect((await commandEnvironment()).PATH).toMatch(/^\/only\/in\/profile:/)
  })

  test('node-pty’s helper is made runnable, in a packaged app too', () => {
    const helper = `app.asar.unpacked/node-pty/prebuilds/darwin-${process.arch}/spawn-helper`
    const app = tempFolder({ [helper]: '' })
    makeHelperRunnable(join(app, 'app.asar/node-pty'))
    expect(statSync(join(app, helper)).mode & 0o777).toBe(0o755)
  })
})

describe('Windows', () => {
  const PATH = 'C:\\Windows\\System32;D:\\工具\\Git\\cmd;C:\\PowerShell'
  const wsl = 'C:\\Windows\\System32\\bash.exe'
  const shellAmong = (...files) => findWindowsShell({ PATH }, (path) => files.includes(path))

  test('the padding of Windows PowerShell’s tables is dropped, and other spaces are not', () => {
    const padded = Buffer.from(`a${' '.repeat(900)}\r\nb  \r\n${' '.repeat(300)}c`)
    expect(withoutPadding(padded).toString()).toBe(`a\r\nb  \r\n${' '.repeat(300)}c`)
  })

  test('Git Bash is chosen, never WSL’s bash, and otherwise PowerShell', () => {
    const gitBash = 'D:\\工具\\Git\\bin\\bash.exe'
    expect(shellAmong(wsl, 'D:\\工具\\Git\\cmd\\git.exe', gitBash).path).toBe(gitBash)
    expect(shellAmong(wsl, 'C:\\PowerShell\\pwsh.exe').name).toBe('PowerShell 7')
    expect(shellAmong(wsl)).toMatchObject({
      name: 'Windows PowerShell 5.1',
      syntax: 'powershell',
      lacks: expect.stringContaining('no &&'),
    })
  })

  test('a bash of its own reports the status, the directory and what was exported', async () => {
    const cwd = tempFolder({ 'sub/a': '' })
    const env = await commandEnvironment()
    const shell = new OneOffShell({ program: someBash(), folder: tempFolder(), env })
    onTestFinished(() => shell.end())
    const job = {
      command: 'cd sub; export B=$A$A; echo e >&2; exit 3',
      cwd,
      variables: { A: '中' },
    }
    const chunks = []
    expect(await shell.run(job, (bytes) => chunks.push(bytes))).toMatchObject({
      exitCode: 3,
      state: { cwd: join(cwd, 'sub'), changes: { B: '中中' } },
    })
    expect(Buffer.concat(chunks).toString()).toBe('e\n')
  })
})

describe.skipIf(!pwsh)('PowerShell (needs pwsh)', { timeout: 90_000 }, () => {
  const program = { path: pwsh, name: 'PowerShell 7', syntax: 'powershell' }
  const open = () => openShell({ program, isSandboxed: false })

  test('carries the directory and variables over, and the model is told which shell it is', async () => {
    const { run, text, shell, root } = open()
    expect(await shell.describe()).toBe('PowerShell 7, not sandboxed')
    const first = await run(
      `$null = New-Item -Type Directory 中文; cd 中文; $env:A = "it's"; exit 3`,
    )
    expect(first).toMatchObject({ text: '[exit status 3]', effect: { syntax: 'powershell' } })
    expect(await text('$env:A; "$PWD" # note')).toBe(ok(`it's\n${join(root, '中文')}`))
    expect(await text('"[$env:A]"', { isByRule: true })).toBe(ok("[it's]"))
  })

  test('reports objects as text, and each kind of failure', async () => {
    const { text } = open()
    expect(await text('[pscustomobject]@{ Name = "row" }')).toMatch(
      /Name\n-+\nrow\n\[exit status 0/,
    )
    expect(await text('node -e "process.exit(5)"')).toBe('[exit status 5]')
    expect(await text('Get-Item missing')).toMatch(/missing[^]*exit status 1/)
    expect(await text('"open')).toMatch(/missing the terminator[^]*exit status 1/)
    expect(await text('Read-Host')).toContain('exit status 1')
  })

  test('a program’s GBK and another’s UTF-8 both read as Chinese', async () => {
    const print = (hex) => `node -e "process.stdout.write(Buffer.from('${hex}0a', 'hex'))"`
    expect(await open().text(`${print('d6d0cec4')}; ${print('e4b8ade69687')}`)).toBe(
      ok('中文\n中文'),
    )
  })

  test('a timeout ends its processes', needs(PGREP), async () => {
    const seconds = uniqueSeconds()
    const result = await open().text(`env sleep ${seconds}`, { timeout: 2 })
    expect(result).toContain('Timed out')
    expect(isSleeping(seconds)).toBe(false)
  })

  test('a tool’s words reach its program whole', async () => {
    const { context, start } = open()
    const argv = ['node', '-p', 'process.argv[1]', `"a" $b ’c'`]
    const call = await prepareProgram({ argv, tool: { name: 't', fingerprint: 'f' } }, context())
    expect((await start(call, {})).text).toBe(ok(argv[3]))
  })
})
