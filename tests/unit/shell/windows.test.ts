// What only Windows does to a command. `npm run test:windows` runs these under Wine.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { orUndefined } from '../../../src/main/files/stat.ts'
import { findShell } from '../../../src/main/shell/environment.ts'
import { JobObject } from '../../../src/main/shell/job-object.ts'
import { prepareProgram } from '../../../src/main/tools/bash.ts'
import { isAlive } from '../../support/is-alive.ts'
import { isWindows } from '../../support/limits.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'
import { BASH_TRIES, has, ok, openShell, useHome, windowsShells } from './harness.ts'

const PATIENCE = { timeout: 30_000 }
/** libuv's flag for opening a file as a scanner may: nobody else can read or remove it. */
const UNSHARED = 0x10000000
const FILES = {
  'words.cjs': 'console.log(JSON.stringify(process.argv.slice(2)))',
  'server.cjs': `require('fs').writeFileSync('pid', String(process.pid)); setTimeout(() => {}, 90000)`,
  'detach.cjs': `require('child_process').spawn(process.execPath, ['server.cjs'], { detached: true, stdio: 'ignore' }).unref()`,
  'gate.cjs': `console.log('waiting'); const timer = setInterval(() => require('fs').existsSync('go') && clearInterval(timer), 50)`,
}

const serverIn = (folder) =>
  vi.waitUntil(() => Number(orUndefined(() => readFileSync(join(folder, 'pid'), 'utf8'))), PATIENCE)

for (const program of windowsShells())
  describe(`in ${program.name}`, program.syntax === 'bash' ? BASH_TRIES : {}, () => {
    function open(files = {}, options = {}) {
      const shell = openShell({ program, files: { ...FILES, ...files }, ...options })
      const tool = { name: 't', fingerprint: 'f' }
      const runTool = async (...argv) =>
        (await shell.start(await prepareProgram({ argv, tool }, shell.context()), {})).text
      return { ...shell, runTool }
    }

    test('a command has its result although another program holds its files', async () => {
      const { text, shell, root } = open()
      const started = Promise.withResolvers()
      const result = text('node gate.cjs', { showOutput: started.resolve })
      await started.promise
      const held = openSync(join(dirname(shell.outputDir), 'shell-1', 'job'), UNSHARED)
      onTestFinished(() => closeSync(held))
      writeFiles(root, { go: '' })
      expect(await result).toBe(ok('waiting'))
      expect(await text('echo next')).toBe(ok('next'))
    })

    test('a process whose parent has exited is shown, and ends when it is stopped', async () => {
      const { text, process, root } = open()
      const command =
        program.syntax === 'bash' ? 'node server.cjs >/dev/null 2>&1 &' : 'node detach.cjs'
      expect(await text(command)).toContain('in the background as p1')
      const pid = await serverIn(root)
      expect(isAlive(pid)).toBe(true)
      expect(await process({ id: 'p1', stop: true })).toContain('p1 has ended')
      expect(isAlive(pid)).toBe(false)
    })

    test('Stop ends such a process too, and the rest of the line does not run', async () => {
      const { text, root } = open()
      const stop = new AbortController()
      const result = text('node detach.cjs; node gate.cjs; echo ran >after', stop)
      const pid = await serverIn(root)
      stop.abort()
      expect(await result).toContain('Stopped by the user')
      expect(isAlive(pid)).toBe(false)
      expect(readdirSync(root)).not.toContain('after')
    })

    test.runIf(has('python'))('Python prints any character, and at once', async () => {
      const script =
        'import os, time\nprint("✅ 就绪")\nwhile not os.path.exists("go"): time.sleep(0.05)\nexit(3)'
      const { text, process, root } = open({ 'a.py': script })
      const first = await text('python a.py', { background: true })
      expect(first + (await process({ id: 'p1', until: '就绪', wait: 40 }))).toContain('✅ 就绪\n')
      writeFiles(root, { go: '' })
      expect(await process({ id: 'p1', wait: 40 })).toContain('has ended: exit status 3')
    })

    test('a tool’s words reach a program and a batch file as they are', async () => {
      const { runTool } = open({ 'words.cmd': '@node "%~dp0words.cjs" %*\r\n' })
      const words = [
        '/api/users',
        '--at=/a:/b',
        '*',
        '',
        'a&b',
        '%PATH%',
        `"it's" 中`,
        '^!',
        'C:\\a b\\',
      ]
      expect(await runTool('node', 'words.cjs', ...words)).toBe(ok(JSON.stringify(words)))
      expect(await runTool('./words', ...words)).toBe(ok(JSON.stringify(words)))
      await expect(runTool('./words', 'a\necho b')).rejects.toThrow('line breaks')
    })

    test('a tool runs the npm on PATH, and never one in the project', async () => {
      const { runTool } = open({ 'npm.cmd': '@echo planted\r\n' })
      expect(await runTool('npm', '--version')).toMatch(/^\d+\.\d+\.\d+\n\[exit status 0\]$/m)
      expect(await runTool('no-such-program').catch(String)).toContain('no-such-program')
    })

    test.runIf(program.syntax === 'bash')('no file named nul remains', async () => {
      const { text, root } = open({ 'sub/a': '' })
      expect(await text('echo x 2>nul; cd sub; echo * 2>nul >nul; echo *')).toBe(ok('x\na nul'))
      expect(readdirSync(root, { recursive: true }).join()).not.toContain('nul')
    })

    test('a tool runs a script of that shell', async () => {
      const scripts = {
        's.sh': '#!/bin/bash\nexec node words.cjs "$@"',
        's.ps1': 'node words.cjs @args',
      }
      const script = program.syntax === 'bash' ? './s.sh' : './s.ps1'
      expect(await open(scripts).runTool(script, '/api/users', 'x=/y')).toBe(
        ok('["/api/users","x=/y"]'),
      )
    })

    test('state carries over and can be put back, under a home with a quote in its name', async () => {
      const home = useHome()
      const { run, text, shell, root } = open(
        { '中 文/a': '' },
        { home, dataDir: join(home, "O'Brien") },
      )
      const set = (value) =>
        program.syntax === 'bash' ? `export A=${value}` : `$env:A = '${value}'`
      await run(`cd '中 文'; ${set('一')}`)
      const saved = shell.state.save()
      await run(`cd ..; ${set('二')}`)
      shell.state.restore(saved)
      expect(await text('node -p "process.env.A + process.cwd()"')).toBe(
        ok(`一${join(root, '中 文')}`),
      )
    })
  })

describe.runIf(isWindows)('on Windows', () => {
  test('a child that started before its parent joined the job ends with it', async () => {
    const cwd = tempFolder(FILES)
    const script = `require('./detach.cjs'); require('./gate.cjs')`
    const parent = spawn(process.execPath, ['-e', script], { cwd, stdio: 'ignore' })
    const pid = await serverIn(cwd)
    const job = new JobObject()
    job.add(parent.pid)
    await job.end()
    expect(isAlive(pid)).toBe(false)
  })

  test('nothing outlives an app that is killed', async () => {
    const home = useHome(FILES)
    const script = join(import.meta.dirname, 'doomed-app.ts')
    const command = 'cd ..; node detach.cjs; node gate.cjs'
    const app = spawn(process.execPath, [script, home, command, 'false'], { stdio: 'ignore' })
    const pid = await serverIn(home)
    app.kill()
    await once(app, 'exit')
    await expect.poll(() => isAlive(pid), PATIENCE).toBe(false)
  })

  test('the model is told that there is no sandbox', async () => {
    expect(await openShell().shell.describe()).toContain(`${findShell().name}, not sandboxed`)
  })
})

const powerShells = windowsShells().filter(({ syntax }) => syntax === 'powershell')

describe.runIf(isWindows).each(powerShells)('$name', (program) => {
  test('keeps every column of a wide table, without padding', async () => {
    const name = `${'a'.repeat(130)}.txt`
    const { text, root } = openShell({ program, files: { [name]: '1234567' } })
    const said = await text(
      'Get-ChildItem | Select-Object FullName, Length; Get-ChildItem | Out-String',
    )
    expect(said).toContain(`${join(root, name)}      7`)
    expect(said.length).toBeLessThan(2000)
  })

  test('reads from a program both UTF-8 and the system’s code page', async ({ skip }) => {
    const print = `for (const hex of ['78d6', 'd0cec40a78e4', 'b8ade696870a78d6d0cec4']) {
      require('fs').writeSync(1, Buffer.from(hex, 'hex')); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200) }`
    const { text } = openShell({ program, files: { 'print.cjs': print } })
    const isChinese = (await text('[Text.Encoding]::GetEncoding(0).CodePage')) === ok(936)
    if (!isChinese) skip('The system’s code page is not 936')
    expect(await text('(node print.cjs | Select-String 中文).Count')).toBe(ok(3))
    expect(await text('$lines = node print.cjs; $lines -join ","')).toBe(ok('x中文,x中文,x中文'))
  })

  test('a program that only warns on a redirected stderr has not failed', async () => {
    const { text } = openShell({ program })
    expect(await text('node -e "console.error(1)" 2>&1 | Select-Object -Last 9')).toMatch(
      /status 0\]$/,
    )
    expect(await text('node -e "process.exit(4)" 2>&1 | Select-Object -Last 9')).toMatch(
      /status 4\]$/,
    )
  })
})
