import { spawn, spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { rmSync, statSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test, vi } from 'vitest'
import { bash, prepareProgram } from '../../../src/main/tools/bash.ts'
import { backgroundProcess } from '../../../src/main/tools/process.ts'
import { RESULT_CAP } from '../../../src/main/tools/tool.ts'
import { needs } from '../../support/limits.ts'
import { writeFiles } from '../../support/temp-folder.ts'
import { commitAll, has, hasBubblewrap, isSleeping, ok } from './harness.ts'
import {
  BASH_TRIES,
  openBash,
  openShell,
  PGREP,
  PWD,
  slashed,
  uniqueSeconds,
  useHome,
} from './harness.ts'

const PATIENCE = { timeout: 20_000 }
const kinds = [
  { name: 'in the sandbox', isSandboxed: true },
  { name: 'without a sandbox', isSandboxed: false },
].filter(({ isSandboxed }) => hasBubblewrap || !isSandboxed)

describe.each(kinds)('a shell $name', BASH_TRIES, ({ isSandboxed }) => {
  const open = (options?) => openBash({ isSandboxed, ...options })

  test('gives the output and the exit status, also of a silent command', async () => {
    const { run, text } = open()
    expect(await text('echo hi; echo oh >&2')).toBe(ok('hi\noh'))
    expect(await text('true')).toBe('[exit status 0]')
    expect(await run('echo a\nno-such-program')).toMatchObject({
      // macOS's bash 3.2 counts the lines from 0.
      text: expect.stringMatching(/^a\nbash: (line [12]: )?no-such-program: command not found\n/),
      isError: true,
      details: { exitCode: 127 },
      effect: { confinement: isSandboxed ? 'sandboxed' : 'unconfined' },
    })
  })

  test('carries the directory and exported variables over, even past exit', async () => {
    const { run, text, root } = open({ files: { '中 文/a': '' } })
    await run(`cd '中 文'; export A=$'1\\n"$x" \\\\ \`中\\t' B=2; unset HOME; exit 3`)
    await run('trap "echo bye" EXIT; export B=3')
    const result = await run(`printf "%s|" "$A" "$B" "\${HOME-none}"; ${PWD}`)
    expect(result.text).toBe(ok(`1\n"$x" \\ \`中\t|3|none|${slashed(root)}/中 文`))
    expect(result.effect.cwd).toBe(join(root, '中 文'))
    expect(await text(`cd - >/dev/null; ${PWD}`)).toBe(ok(slashed(root)))
  })

  test.each([
    ['set -e; if true; then exit 0; fi', 0],
    ['set -euo pipefail; (exit 7)', 7],
    ['set -e; no-such-program 2>/dev/null', 127],
    ['set -e; true', 0],
    ['trap "echo trapped" ERR; exit 0', 0],
    ['set -E; trap "echo trapped" ERR; exit 3', 3],
    ['set -a; exit 4', 4],
  ])('keeps the status and the directory of `%s`, and adds nothing', async (command, status) => {
    const { text, root } = open({ files: { 'd/a': '' } })
    expect(await text(`cd d; ${command}`)).toBe(`[exit status ${status}]`)
    expect(await text(PWD)).toBe(ok(`${slashed(root)}/d`))
  })

  test(
    'runs each command once, even after the idle shell was killed',
    needs('idleShell', { mac: 'the pattern that finds the shell is for Linux’s pgrep' }),
    async () => {
      const { text, root, shell } = open()
      await text('echo first >>log')
      const folder = dirname(shell.outputDir)
      const shells = () =>
        spawnSync('pgrep', ['-f', `^\\S*bash --noprofile.* ${folder}/shell-`])
          .stdout.toString()
          .match(/\d+/g)
      process.kill(Number(shells()[0]), 'SIGKILL')
      await vi.waitUntil(() => !shells(), PATIENCE)
      await sleep(100)
      expect(await text('echo second >>log; echo done')).toBe(ok('done'))
      expect(readFileSync(join(root, 'log'), 'utf8')).toBe('first\nsecond\n')
    },
  )

  test(
    'carries unexported variables over, and keeps them from programs',
    needs('bash'),
    async () => {
      const { run, text } = open()
      await run(`DIR='构建 out'; N=$(printf '1\\n2'); GONE=1; LATER=1; PREFIX=1 true; IFS=o`)
      await run('unset GONE; export LATER')
      await run('true', { isByRule: true })
      expect(await text('echo $DIR "$N" ${GONE-a} ${PREFIX-b}; printenv DIR LATER; true')).toBe(
        ok('构建 out 1\n2 a b\n1'),
      )
      expect(await text('echo "[$DIR]"', { isByRule: true })).toBe(ok('[构建 out]'))
    },
  )

  test.each(['%1', '%%', '$!', '$(jobs -p)'])(
    'kill %s ends only that job',
    needs('bash'),
    async (job) => {
      const command = `sleep 300 & sleep 0.05; kill ${job}; wait 2>/dev/null; echo after`
      // macOS's bash 3.2 announces the job's end, before or after the echo.
      const notice = /^bash: .*Terminated.* sleep 300\n/m
      expect((await open().text(command)).replace(notice, '')).toBe(ok('after'))
    },
  )

  test('no pager and no editor waits for a key', needs('bash'), async () => {
    const home = useHome()
    vi.stubEnv('PAGER', 'less')
    vi.stubEnv('EDITOR', 'vi')
    const { run, text, root } = open({ home })
    commitAll(root)
    await run('for i in $(seq 60); do git commit -q --allow-empty -m "change $i"; done')
    expect(await text('git log')).toMatch(/change 60[^]*first\n\[exit status 0\]$/)
    expect(await text('touch a; git add a; git commit')).toMatch(/empty commit message[^]*status 1/)
  })

  test(
    'reading input ends at once, or by the timeout',
    needs({ windows: 'On Windows a command has no terminal' }),
    async () => {
      const { text } = open()
      expect(await text('cat')).toBe('[exit status 0]')
      expect(await text('read x')).toBe('[exit status 1]')
      expect(await text('read x </dev/tty')).toContain('[exit status 1]')
      await text('read x <&1', { timeout: 0.3 })
      expect(await text('echo ok')).toBe(ok('ok'))
    },
  )

  test(
    'what & leaves running becomes a background process and ends with the shell',
    needs(PGREP),
    async () => {
      const { text, shell, process } = open()
      const seconds = uniqueSeconds()
      const first = await text(
        `(until [ -e go ]; do sleep 0.05; done; echo late) & sleep ${seconds} & echo up`,
      )
      expect(first).toMatch(/^up\n.*background as p1.*\n\[exit status 0\]$/)
      expect(await text('touch go; sleep 0.2; echo next')).toBe(ok('next'))
      await expect.poll(() => process({ id: 'p1' }), PATIENCE).toContain('late')
      expect(await text('jobs')).toContain('use the process tool')
      expect(isSleeping(seconds)).toBe(true)
      await shell.dispose()
      expect(isSleeping(seconds)).toBe(false)
    },
  )

  test(
    'a timeout and Stop end processes that ignore signals or left the session',
    needs(PGREP),
    async () => {
      const { run, text } = open()
      const seconds = uniqueSeconds()
      const escape = has('setsid') ? `setsid sleep ${seconds} &` : ''
      const command = `trap '' TERM HUP INT; ${escape} (sleep ${seconds}) & echo started; wait`
      await run('export KEPT=yes')
      expect(await text(command, { timeout: 1 })).toMatch(/Timed out after 1 s/)
      expect(isSleeping(seconds)).toBe(false)

      const stop = new AbortController()
      const stopped = text(command, { signal: stop.signal })
      await expect.poll(() => isSleeping(seconds), PATIENCE).toBe(true)
      stop.abort()
      expect(await stopped).toMatch(/Stopped by the user/)
      expect(isSleeping(seconds)).toBe(false)
      expect(await text('echo $KEPT')).toBe(ok('yes'))
    },
  )

  test('nothing outlives an app that is killed', needs(PGREP), async () => {
    const home = useHome()
    const seconds = uniqueSeconds()
    const escape = has('setsid') ? `setsid sleep ${seconds} &` : ''
    const command = `trap '' TERM HUP; ${escape} sleep ${seconds}`
    const script = join(import.meta.dirname, 'doomed-app.ts')
    const app = spawn(process.execPath, [script, home, command, String(isSandboxed)])
    await expect.poll(() => isSleeping(seconds), PATIENCE).toBe(true)
    app.kill('SIGKILL')
    await expect.poll(() => isSleeping(seconds), PATIENCE).toBe(false)
  })

  test('a directory that is gone gives way to the root, and the result says so', async () => {
    const { run, text, root } = open({ files: { 'd/a': '' } })
    await run('cd d')
    expect(await text(PWD)).toBe(ok(slashed(join(root, 'd'))))
    rmSync(join(root, 'd'), { recursive: true })
    const result = await run('pwd')
    expect(result.effect.cwd).toBe(root)
    expect(result.text).toContain(`${join(root, 'd')} is no longer available`)
    expect(await text(PWD)).toBe(ok(slashed(root)))
  })

  test(
    'runs nothing if the approved directory has become a link to another',
    needs('links'),
    async () => {
      const { run, start, context, root } = open({ files: { 'a/f': '', 'b/f': '' } })
      await run('cd a')
      const call = await bash.prepare({ command: 'rm f' }, context())
      rmSync(join(root, 'a'), { recursive: true })
      symlinkSync('b', join(root, 'a'))
      expect((await start(call, {})).text).toContain('Not run')
      expect(existsSync(join(root, 'b/f'))).toBe(true)
    },
  )

  test('the command arrives as it was written', needs('bash'), async () => {
    const { text } = open()
    expect(await text("cat <<'E'\n\thi!x\nE")).toBe(ok('\thi!x'))
    expect(await text(`echo "a!b" 'c!' # note`)).toBe(ok('a!b c!'))
    expect(await text(`echo ${'x'.repeat(300_000)} | wc -c | tr -d ' '`)).toBe(ok('300001'))
    expect(await text('echo "open')).toMatch(/unexpected EOF[^]*exit status [12]/)
  })

  test('the model gets clean text', needs('bash'), async () => {
    const { text } = open()
    expect(await text(String.raw`printf '\033[31m10%%\r99%%\033[0m\n'`)).toBe(ok('99%'))
    expect(await text(String.raw`printf '\344'; sleep 0.2; printf '\270\255'`)).toBe(ok('中'))
    expect(await text(String.raw`echo ok; sleep 0.1; printf '\326\320\316\304\n'; echo 中文`)).toBe(
      ok('ok\n中文\n中文'),
    )
  })

  test('endless output is capped, and so is the file that keeps it', needs('bash'), async () => {
    const { text, shell } = open()
    const result = await text('yes', { timeout: 1.5 })
    expect(result.length).toBeLessThanOrEqual(RESULT_CAP)
    expect(result).toMatch(/^y\n[^]*\[\.\.\. cut[^]*Timed out/)
    expect(statSync(join(shell.outputDir, '1.log')).size).toBeLessThan(33 * 1024 * 1024)
  })

  test('keeps both ends of long output, and all of it in a file', needs('bash'), async () => {
    const { text, shell } = open()
    const result = await text('seq 100000')
    const file = join(shell.outputDir, '1.log')
    expect(result).toMatch(/^1\n2\n[^]*\n100000\n\[exit status 0\]$/)
    expect(result).toContain(file)
    expect(readFileSync(file, 'utf8').split('\n')).toHaveLength(100_001)
    expect(await text(`grep -x 50000 '${slashed(file)}'`)).toBe(ok('50000'))
  })

  test('the app’s keys and Electron’s variables stay with the app', async () => {
    const home = useHome()
    for (const name of ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY']) vi.stubEnv(name, 'dummy-key')
    vi.stubEnv('ELECTRON_RUN_AS_NODE', '1')
    expect(await open({ home }).text('export -p')).not.toMatch(/dummy-key|ELECTRON_/)
  })

  test(
    'nothing that a command does to its shell spoils the next one',
    needs({ windows: 'On Windows a command has no terminal' }),
    async () => {
      const { text } = open()
      const mischief = [
        'exit 7',
        'exec true',
        'exec >/dev/null 2>&1',
        'exec 1>&- 2>&- 0<&-',
        'set -euxv; false',
        'set -n',
        'break; continue; return',
        `trap 'echo trapped' DEBUG ERR EXIT RETURN`,
        'echo() { :; }; printf() { :; }; builtin() { :; }; export -f echo',
        'shopt -s expand_aliases; alias echo=false; enable -n echo printf export',
        'export PROMPT_COMMAND="echo x" IFS=o SHELLOPTS TMOUT=1 POSIXLY_CORRECT=1',
        'stty sane <&1; stty raw -echo cols 3 <&1',
        'stty opost ocrnl <&1',
        String.raw`printf '\033]7770;1;0;0;a\n\007\033]0;unclosed'`,
        String.raw`printf 'echo typed\n\033[6n' >/dev/tty`,
        'echo "touch planted" >"$__folder/trigger"; echo junk >"$__folder/state"; exec true',
        'ulimit -n 3; umask 777',
        'kill -9 $$',
        'kill 0',
        'export __command=false __folder=/; __setup=false',
        'HUGE=$(seq 200000)',
      ]
      for (const command of mischief) {
        expect(await text(command), command).not.toContain('Timed out')
        expect(await text('echo one; echo two; ls'), command).toBe(ok('one\ntwo'))
      }
    },
  )

  test('Stop before the shell is ready runs nothing', async () => {
    const { text, context, start } = open()
    const stop = new AbortController()
    const result = start(await bash.prepare({ command: ': >ran' }, context()), stop)
    stop.abort()
    expect((await result).text).toBe('Stopped before it started.')
    expect(await text('echo *')).toBe(ok('*'))
  })

  test('shows output while the command runs', needs('bash'), async () => {
    const { text, root } = open()
    let tail = () => ''
    const showOutput = (latest) => (tail = latest)
    const result = text('echo early; until [ -e go ]; do sleep 0.05; done', { showOutput })
    await expect.poll(() => tail(), PATIENCE).toBe('early\n')
    writeFiles(root, { go: '' })
    expect(await result).toBe(ok('early'))
  })

  test('a background command can be read and stopped', needs(PGREP), async () => {
    const { run, text, process, shell } = open()
    const seconds = uniqueSeconds()
    const command = `until [ -e go ]; do sleep 0.05; done; echo second; sleep ${seconds}`
    expect((await run(command, { background: true })).effect.isBackground).toBe(true)
    expect(shell.processes()).toEqual([{ id: 'p1', command, isRunning: true, urls: [] }])
    await text('touch go')
    await expect.poll(() => process({ id: 'p1' }), PATIENCE).toMatch(/^second\n/)
    expect(await process({ id: 'p1' })).toContain('No new output')
    expect(await process({ id: 'p1', stop: true })).toContain('p1 has ended')
    expect(isSleeping(seconds)).toBe(false)
    await expect(process({ id: 'p9' })).rejects.toThrow('Known ids: p1')

    await run('exit 4', { background: true })
    await expect.poll(() => shell.processes()[1], PATIENCE).toMatchObject({ exitCode: 4 })
  })

  test('a tool’s words reach its program whole', needs('bash'), async () => {
    const { context, start, root } = open()
    const argv = ['printf', '%s|', 'a b', '$(touch p)', "it's", '*', '', '~']
    const call = await prepareProgram({ argv, tool: { name: 't', fingerprint: 'f' } }, context())
    expect((await start(call, {})).text).toBe(ok("a b|$(touch p)|it's|*||~|"))
    expect(existsSync(join(root, 'p'))).toBe(false)
  })
})

test('the person’s own version of a command is the one that runs', async () => {
  const { context, start } = openShell()
  const call = await (await bash.prepare({ command: 'echo model' }, context())).revise('echo mine')
  expect(call.effects[0].command).toBe('echo mine')
  expect((await start(call, {})).text).toBe(ok('mine'))
})

test('a command that cannot be run is refused before anyone is asked', async () => {
  const { context } = openShell()
  await expect(bash.prepare({ command: ' \n' }, context())).rejects.toThrow('empty')
  await expect(bash.prepare({ command: 'a\0b' }, context())).rejects.toThrow('NUL')
})

test('the two tools cost a request under 1,300 bytes', () => {
  expect(JSON.stringify([bash.spec, backgroundProcess.spec]).length).toBeLessThan(1300)
})
