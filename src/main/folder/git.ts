import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { devNull } from 'node:os'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { codeOf, UserError } from '../../shared/phrase.ts'

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024

/** What git would run, or write, of its own accord. */
const SWITCHED_OFF = [
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=',
  'core.alternateRefsCommand=',
  'diff.autoRefreshIndex=false',
  'diff.ignoreSubmodules=all',
  'gc.auto=0',
  'log.showSignature=false',
  'maintenance.auto=false',
  'status.submoduleSummary=false',
  'submodule.recurse=false',
]

/** Settings that name a program. Most hold a name of the repository's choosing, so they are looked up. */
const PROGRAM_SETTING =
  /^(filter\..*\.(clean|smudge|process|required)|diff\.(external|.*\.(command|textconv))|lfs\.extension\..*\.(clean|smudge)|merge\..*\.driver|hook\..*\.(command|event)|gpg\.(.*\.)?program)$/s

/** These look into submodules, whose own settings are not switched off, unless told not to. */
const OWN_SWITCHES: Record<string, string[]> = {
  status: ['--ignore-submodules=all'],
  diff: ['--ignore-submodules=all', '--no-ext-diff', '--no-textconv'],
}

function environment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'))
  return {
    ...Object.fromEntries(inherited),
    // A partial clone fetches what it lacks, through whatever program its settings name.
    GIT_ALLOW_PROTOCOL: 'none',
    GIT_NO_LAZY_FETCH: '1',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
  }
}

type Input = string | Buffer

async function run(
  cwd: string,
  settings: string[],
  args: string[],
  input: Input = '',
  variables: NodeJS.ProcessEnv = {},
) {
  const argv = ['--no-pager', '-C', cwd, ...settings.flatMap((each) => ['-c', each]), ...args]
  try {
    const running = promisify(execFile)('git', argv, {
      // Never the folder itself, where Windows would look for a git.exe first.
      cwd: dirname(process.execPath),
      encoding: 'buffer',
      env: { ...environment(), ...variables },
      maxBuffer: MAX_OUTPUT_BYTES,
      windowsHide: true,
    })
    // Git may end before it has read all of it.
    running.child.stdin?.on('error', () => {}).end(input)
    return (await running).stdout
  } catch (cause) {
    if (codeOf(cause) === 'ENOENT') throw new UserError('files:gitMissing', undefined, { cause })
    const { stderr, message } = cause as Error & { stderr?: Buffer }
    const detail = stderr?.toString().trim() || message
    throw new UserError('files:gitFailed', { detail }, { cause })
  }
}

export type Git = (args: string[], input?: Input) => Promise<Buffer>

/**
 * Runs git without any hook or program that the repository configures, and without a network. The
 * settings are looked up once, so it is for one piece of work and not for keeping.
 */
export async function openGit(
  cwd: string,
  variables?: NodeJS.ProcessEnv,
  ownSettings: string[] = [],
): Promise<Git> {
  const names = String(await run(cwd, SWITCHED_OFF, ['config', '--list', '--name-only', '-z']))
  const programs = names.split('\0').filter((name) => PROGRAM_SETTING.test(name))
  // `-c` splits at the first `=`, so such a setting cannot be overridden.
  const stubborn = programs.find((name) => name.includes('='))
  if (stubborn) throw new UserError('files:gitUnsafeSetting', { name: stubborn })

  const settings = [...SWITCHED_OFF, ...programs.map((name) => `${name}=`), ...ownSettings]
  return ([command = '', ...rest], input) =>
    run(cwd, settings, [command, ...(OWN_SWITCHES[command] ?? []), ...rest], input, variables)
}

/** One such command, with its output as text. */
export async function git(cwd: string, args: string[], input?: string): Promise<string> {
  return String(await (await openGit(cwd))(args, input))
}

/** The top of the repository that holds `folder`, found without starting git. */
export function repositoryOf(folder: string): string | null {
  if (existsSync(join(folder, '.git'))) return folder
  return dirname(folder) === folder ? null : repositoryOf(dirname(folder))
}

/** Checks the folder's last commit out into `target`, on a new branch. */
export async function addWorktree(folder: string, target: string, branch: string): Promise<void> {
  if (repositoryOf(folder) === null) throw new UserError('files:notRepository', { folder })
  await git(folder, ['worktree', 'add', '--no-checkout', '-b', branch, '--', target, 'HEAD'])
  // A step of its own, because conditional includes can give the new worktree other filters.
  await git(target, ['reset', '--hard', '--quiet', '--no-recurse-submodules'])
}
