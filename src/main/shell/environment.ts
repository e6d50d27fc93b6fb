import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, isAbsolute, join, win32 } from 'node:path'
import { isCredential } from './credential-variables.ts'
import { loginEnvironment } from './login-environment.ts'

export type Environment = Record<string, string>

export interface ShellProgram {
  path: string
  name: string
  syntax: 'bash' | 'powershell'
  /** For the model, which writes for the newest version. */
  lacks?: string
}

const APP_VARIABLE =
  /^(ELECTRON_|CHROME_(DESKTOP|CRASHPAD)|ANTHROPIC_|OPENAI_|BASH_FUNC_|(BASH_ENV|ENV|SHELLOPTS|BASHOPTS|CDPATH|COLUMNS|LINES|FORCE_COLOR)$)/i
const PROVIDER_KEY =
  /^(ARK|DEEPSEEK|DASHSCOPE|QWEN|MOONSHOT|KIMI|MINIMAX|ZAI|ZHIPUAI|OPENROUTER|OLLAMA|MINIMAX_CN|GEMINI|XAI|MISTRAL|GROQ|AZURE_OPENAI)_API_KEY$/i

/** Nobody sits at a command's terminal, so nothing may wait for a key or open an editor. */
export const UNATTENDED: Environment = {
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GH_PAGER: 'cat',
  MANPAGER: 'cat',
  SYSTEMD_PAGER: 'cat',
  AWS_PAGER: '',
  EDITOR: 'false',
  VISUAL: 'false',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  // Without this, git prints a Chinese file name as octal escapes.
  GIT_CONFIG_PARAMETERS: "'core.quotepath=false'",
  DEBIAN_FRONTEND: 'noninteractive',
  npm_config_progress: 'false',
  npm_config_update_notifier: 'false',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
}

/** On Windows output is a pipe. Python would hold it back, and fail on what the code page lacks. */
export const PYTHON_ON_PIPES: Environment =
  process.platform === 'win32'
    ? { PYTHONUNBUFFERED: '1', PYTHONIOENCODING: 'utf-8:surrogateescape' }
    : {}

export function filterVariables(
  environment: Record<string, string | null | undefined>,
  keep: (name: string, value: string) => boolean = () => true,
): Environment {
  const kept: Environment = {}
  for (const [name, value] of Object.entries(environment)) {
    if (typeof value === 'string' && keep(name, value)) kept[name] = value
  }
  return kept
}

export const withoutCredentials = (environment: Environment): Environment =>
  filterVariables(environment, (name, value) => !isCredential(name, value))

/** Windows allows quotes around a folder in PATH. */
const unquoted = (path: string) => (process.platform === 'win32' ? path.replaceAll('"', '') : path)

export const pathFolders = (environment: NodeJS.ProcessEnv): string[] =>
  unquoted(environment.PATH ?? '')
    .split(delimiter)
    .filter(Boolean)

export const findProgram = (name: string, environment: NodeJS.ProcessEnv): string | undefined =>
  pathFolders(environment)
    // These belong to a project, where a command could have planted the program.
    .filter((folder) => isAbsolute(folder) && !folder.includes('node_modules'))
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path))

/** The person's environment, without what belongs to the app. */
export async function commandEnvironment(): Promise<Environment> {
  const login = await loginEnvironment()
  return {
    ...(process.platform === 'darwin' && { LANG: 'en_US.UTF-8' }),
    // Windows spells it `Path`, and a copy of the environment is case-sensitive.
    ...filterVariables(
      login,
      (name) => !APP_VARIABLE.test(name) && !PROVIDER_KEY.test(name) && !/^path$/i.test(name),
    ),
    PATH: [...new Set(pathFolders(login))].join(delimiter),
  }
}

const OLD_POWERSHELL_LACKS =
  "It has no && or ||: write `a; if ($?) { b }`. Get-Content garbles UTF-8 without `-Encoding utf8`, and Set-Content and > change a file's encoding, so write files with the file tools."

/** Git Bash is found through git, never as `bash.exe` on PATH, which may be WSL's. */
export function findWindowsShell(
  environment: NodeJS.ProcessEnv,
  exists: (path: string) => boolean,
): ShellProgram {
  const { PATH = '', ProgramFiles, LOCALAPPDATA, SystemRoot = 'C:\\Windows' } = environment
  const onPath = (name: string) =>
    PATH.replaceAll('"', '')
      .split(';')
      .map((folder) => win32.join(folder, name))
      .filter((path) => win32.isAbsolute(path) && exists(path))
  const gitFolders = [
    ...onPath('git.exe').flatMap((git) => [win32.join(git, '../..'), win32.join(git, '../../..')]),
    ...(ProgramFiles ? [win32.join(ProgramFiles, 'Git')] : []),
    ...(LOCALAPPDATA ? [win32.join(LOCALAPPDATA, 'Programs', 'Git')] : []),
  ]
  const bash = gitFolders.map((folder) => win32.join(folder, 'bin', 'bash.exe')).find(exists)
  if (bash) return { path: bash, name: 'Git Bash', syntax: 'bash' }

  const [pwsh] = onPath('pwsh.exe')
  if (pwsh) return { path: pwsh, name: 'PowerShell 7', syntax: 'powershell' }
  const path = win32.join(SystemRoot, 'System32/WindowsPowerShell/v1.0/powershell.exe')
  return { path, name: 'Windows PowerShell 5.1', syntax: 'powershell', lacks: OLD_POWERSHELL_LACKS }
}

export const OLD_BASH = 'bash 3.2'
/** Homebrew's, MacPorts' and Nix's. Not any on PATH, where a command could have put one. */
const NEWER_BASHES = ['/opt/homebrew', '/usr/local', '/opt/local', '/run/current-system/sw']

export function findMacShell(exists: (path: string) => boolean): ShellProgram {
  const path = NEWER_BASHES.map((prefix) => `${prefix}/bin/bash`).find(exists)
  return { path: path ?? '/bin/bash', name: path ? 'bash' : OLD_BASH, syntax: 'bash' }
}

/** One that came over from an Intel Mac may be there and not start. */
const canRun = (path: string) =>
  existsSync(path) && spawnSync(path, ['--norc', '-c', ':'], { env: {} }).status === 0

let macShell: ShellProgram | undefined

export function findShell(): ShellProgram {
  // Found once, so that the bash that runs a command is the one for which it was judged.
  if (process.platform === 'darwin') return (macShell ??= findMacShell(canRun))
  if (process.platform === 'win32') return findWindowsShell(process.env, existsSync)
  const path = existsSync('/bin/bash') ? '/bin/bash' : (findProgram('bash', process.env) ?? 'bash')
  return { path, name: 'bash', syntax: 'bash' }
}
