import { execFileSync, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync } from 'node:fs'
import { createServer } from 'node:http'
import { join, sep } from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { AgentShell } from '../../../src/main/shell/agent-shell.ts'
import { findProgram, findShell, findWindowsShell } from '../../../src/main/shell/environment.ts'
import { Sandbox } from '../../../src/main/shell/sandbox.ts'
import { bash } from '../../../src/main/tools/bash.ts'
import { backgroundProcess } from '../../../src/main/tools/process.ts'
import { isWindows, isWine } from '../../support/limits.ts'
import { hasBubblewrap } from '../../support/sandbox.ts'
import { sandboxOptions } from '../../support/repositories.ts'
import { stubHome, tempFolder, writeFiles } from '../../support/temp-folder.ts'

export const findInstalled = (name) => findProgram(isWindows ? `${name}.exe` : name, process.env)
export const has = (name) => findInstalled(name) !== undefined

export { hasBubblewrap }

/** Each shell that the app could pick on this Windows. Under Wine, Git Bash runs simple commands only. */
export function windowsShells() {
  if (!isWindows) return []
  const { PATH, SystemRoot } = process.env
  const isPowerShell = (path) => /pwsh/.test(path) && existsSync(path)
  const found = [
    findWindowsShell(isWine ? { ProgramFiles: 'C:\\msys' } : process.env, existsSync),
    findWindowsShell({ PATH, SystemRoot }, isPowerShell),
    // Wine's own powershell.exe does nothing.
    ...(isWine ? [] : [findWindowsShell({ SystemRoot }, () => false)]),
  ]
  return [...new Map(found.map((shell) => [shell.path, shell])).values()]
}

/** Opens bash on every system, with its messages in English. */
export function openBash(options = {}) {
  const shell = openShell({ program: someBash(), ...options })
  if (isWindows) vi.stubEnv('LC_ALL', 'C.UTF-8')
  return shell
}

/** A suite's options. Under Wine, bash now and then misses the exit of a child and waits for good. */
export const BASH_TRIES = isWine ? { timeout: 20_000, retry: 4 } : {}

export const someBash = () => windowsShells().find(({ syntax }) => syntax === 'bash') ?? findShell()

/** Prints the directory as `slashed` spells it. */
export const PWD = isWindows ? 'pwd -W' : 'pwd'
export const slashed = (path) => path.replaceAll(sep, '/')

/** For tests that find processes by their command line. windows.test.ts has their counterparts. */
export const PGREP = { windows: 'Windows has no pgrep' }

/** A home of the test's own, so that no guard is tried against real credentials. */
export function useHome(files = {}) {
  const home = tempFolder({
    '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
    ...files,
  })
  stubHome(home)
  for (const name of Object.keys(process.env)) {
    if (/^(npm_|XDG_)|_proxy$/i.test(name)) vi.stubEnv(name, undefined)
  }
  onTestFinished(() => void vi.unstubAllEnvs())
  return home
}

export const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8' })

export function commitAll(root) {
  git(root, 'init', '-q')
  git(root, 'add', '-A')
  git(root, 'commit', '-q', '--allow-empty', '-m', 'first')
}

/** A conversation's shell, driven through the real tools. */
export function openShell(options = {}) {
  const { home = useHome(), files = {}, isSandboxed = true, program } = options
  const { root = join(home, 'project'), dataDir = join(home, 'data') } = options
  mkdirSync(root, { recursive: true })
  writeFiles(root, files)
  const { sandbox = new Sandbox({ ...sandboxOptions(dataDir), idleLimits: options.idleLimits }) } =
    options
  if (!isSandboxed) sandbox.status = async () => ({ isAvailable: false, advice: { key: 'none' } })
  const askHost = vi.fn(options.askHost ?? (async () => false))
  const writableFolders = (effects = []) => effects.flatMap(({ writable }) => writable ?? [])
  const shell = new AgentShell({
    root,
    sandbox,
    askHost,
    writableFolders,
    onProcessesChange() {},
    program,
  })
  onTestFinished(() => shell.dispose())

  const context = (mode = 'ask') => ({ shell, mode, folder: { root, index: { doubt() {} } } })
  const start = (call, { signal = new AbortController().signal, isByRule = false, showOutput }) =>
    call.run({ callId: 'call', signal, isByRule, showOutput: showOutput ?? (() => {}) })

  async function run(command, { mode, signal, isByRule, showOutput, ...input } = {}) {
    const call = await bash.prepare({ command, ...input }, context(mode))
    const result = await start(call, { signal, isByRule, showOutput })
    // Most tests are not about the note on the directory, so it comes apart from the text.
    const [note = '', directory] = /^\[Directory: (.*)\]\n/m.exec(result.text) ?? []
    return { ...result, text: result.text.replace(note, ''), directory, effect: call.effects[0] }
  }
  const text = async (command, options?) => (await run(command, options)).text
  const process = async (input) =>
    (await start(await backgroundProcess.prepare(input, context()), {})).text

  return { home, root, dataDir, sandbox, shell, askHost, context, start, run, text, process }
}

export const ok = (output) => `${output}\n[exit status 0]`

/** A duration for `sleep` that no other process on the machine has on its command line. */
export const uniqueSeconds = () => `300.${Math.floor(Math.random() * 1e9)}`
export const isSleeping = (seconds) => spawnSync('pgrep', ['-fx', `sleep ${seconds}`]).status === 0

export async function hostServer(answer = (_request, response) => response.end('from the host')) {
  const requests = []
  const server = createServer((request, response) => {
    requests.push(request)
    answer(request, response)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const { port } = server.address()
  return { server, port, url: `http://127.0.0.1:${port}`, requests }
}
