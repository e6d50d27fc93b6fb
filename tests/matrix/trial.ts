// One tool's trial: a person's home and project, their terminal, and a conversation's sandboxed shell.
import { execFile } from 'node:child_process'
import { existsSync, mkdirSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { AgentShell } from '../../src/main/shell/agent-shell.ts'
import {
  commandEnvironment,
  findShell,
  pathFolders,
  UNATTENDED,
} from '../../src/main/shell/environment.ts'
import { Sandbox } from '../../src/main/shell/sandbox.ts'
import { TerminalShell } from '../../src/main/shell/terminal-shell.ts'
import { inNewHome } from '../bench/measure.ts'
import { sandboxOptions } from '../support/repositories.ts'
import { serveFolder, write } from './registries.ts'

export interface Place {
  home: string
  root: string
  /** What is put into `site` is served at `url`. */
  site: string
  url: string
  server: Awaited<ReturnType<typeof serveFolder>>
  /** Holds what the tool starts, until the trial ends. */
  stack: AsyncDisposableStack
}

/** Commands, each the same for the person and the agent. The dependencies are alpha, beta and gamma. */
export interface Steps {
  install: string
  /** Does its work again each time. */
  build: string
  /** Prints `hello from NAME` for each dependency that the project has. */
  test: string
  add(name: string): string
  env?: Record<string, string>
}

export interface Tool {
  name: string
  needs: string[]
  /** Part of `npm test`. */
  isQuick?: boolean
  prepare(place: Place): Steps | Promise<Steps>
}

export const missingFor = ({ needs }: Tool): string[] =>
  needs.filter((program) => !pathFolders(process.env).some((at) => existsSync(join(at, program))))

const OF_THIS_MACHINE = /^(npm_|XDG_|PIP_|UV_|GO|CARGO_|MAVEN_|YARN_|ELECTRON_|VITEST|CI$)|_proxy$/i
const GIT_CONFIG = '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n'

function becomePerson(home: string, stack: AsyncDisposableStack): void {
  const before = { ...process.env }
  stack.defer(() => {
    for (const name of Object.keys(process.env)) delete process.env[name]
    Object.assign(process.env, before)
  })
  for (const name of Object.keys(before)) if (OF_THIS_MACHINE.test(name)) delete process.env[name]
  process.env.RUSTUP_HOME ??= join(homedir(), '.rustup')
  process.env.HOME = home
  write(home, { '.gitconfig': GIT_CONFIG })
}

function openAgent({ home, root, stack }: Place) {
  const asked: string[] = []
  const shell = new AgentShell({
    root,
    sandbox: new Sandbox(sandboxOptions(join(home, '.config', 'Countersign'))),
    // Only the trial's own servers: a tool that calls home is refused.
    askHost: async (host, port) => {
      asked.push(`${host}:${port}`)
      return ['127.0.0.1', 'localhost', 'mirror.test'].includes(host)
    },
    onProcessesChange() {},
  })
  stack.defer(() => shell.dispose())
  async function inside(command: string): Promise<string> {
    await shell.setting.load()
    const { cwd } = shell.place('sandboxed')
    const { text, isError } = await shell.run({
      effect: { kind: 'command', command, cwd, syntax: 'bash', confinement: 'sandboxed' },
      timeoutSeconds: 300,
      limit: 50_000,
      signal: new AbortController().signal,
      showOutput() {},
    })
    if (isError) throw new Error(`Inside, \`${command}\` failed:\n${text}`)
    return text
  }
  return { inside, asked, shell }
}

export async function inTerminal(cwd: string, command: string): Promise<string> {
  const { stdout } = await promisify(execFile)('bash', ['-c', `exec 2>&1; ${command}`], {
    cwd,
  }).catch((error) => {
    throw new Error(`Outside, \`${command}\` failed:\n${error.stdout}`)
  })
  return stdout
}

/** To time against: a bash that is already running on a pty, with the settings that the agent's has. */
export async function openTerminal({ home, root, stack }: Place) {
  const env = { ...(await commandEnvironment()), ...UNATTENDED }
  const folder = join(home, '..', 'terminal')
  const shell = await TerminalShell.start({ bash: findShell().path, folder, env })
  stack.defer(() => shell.end())
  return async (command: string): Promise<void> => {
    let said = ''
    const job = { command, cwd: root, variables: {} }
    const { exitCode } = await shell.run(job, (bytes) => (said += bytes))
    if (exitCode !== 0) throw new Error(`Outside, \`${command}\` failed:\n${said}`)
  }
}

type Trial = ReturnType<typeof openAgent> & {
  steps: Steps
  place: Place
  outside(this: void, command: string): Promise<string>
}

export const withTrial = <T>(tool: Tool, work: (trial: Trial) => Promise<T>): Promise<T> =>
  inNewHome(async (folder) => {
    const stack = new AsyncDisposableStack()
    try {
      const [home, site] = ['person', 'site'].map((name) => join(realpathSync(folder), name))
      const root = join(home, 'project')
      mkdirSync(root, { recursive: true })
      // Go makes its module cache read-only.
      stack.defer(() => inTerminal(folder, 'chmod -R u+w . || true'))
      becomePerson(home, stack)
      const server = await serveFolder(site)
      stack.defer(() => server.close())
      const place = { home, root, site, url: server.url, server, stack }
      const steps = await tool.prepare(place)
      Object.assign(process.env, steps.env)
      const outside = (command: string) => inTerminal(root, command)
      return await work({ ...openAgent(place), steps, place, outside })
    } finally {
      await stack.disposeAsync()
    }
  })
