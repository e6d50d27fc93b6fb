// Git as the person would run it, with their settings, hooks and filters. `folder/git.ts` has none.
import { spawn } from 'node:child_process'
import { addAbortListener, once } from 'node:events'
import { dirname } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { codeOf, UserError } from '../../../shared/phrase.ts'
import { commandEnvironment, type Environment, UNATTENDED } from '../../shell/environment.ts'
import { JobObject } from '../../shell/job-object.ts'
import { GRACE_MS } from '../../shell/process-tree.ts'
import type { Sandbox } from '../../shell/sandbox.ts'

const KEPT_OUTPUT = 20_000

export interface Place {
  root: string
  sandbox: Sandbox
  signal: AbortSignal
}

interface RunOptions {
  input?: string
  variables?: Environment
  /** What the person reads above the program's own words, if it fails. */
  failure: string
}

async function run(argv: string[], env: Environment, signal: AbortSignal, options: RunOptions) {
  signal.throwIfAborted()
  const [program = '', ...args] = argv
  // In a session of its own it has no terminal to ask for a password on, and can be ended whole.
  const detached = process.platform !== 'win32'
  const job = detached ? undefined : new JobObject()
  const child = spawn(program, args, {
    // Never the folder itself, where Windows would look for the program first.
    cwd: dirname(process.execPath),
    env: { ...env, ...options.variables },
    detached,
    windowsHide: true,
  })
  job?.add(child.pid)
  let [stdout, output] = ['', '']
  child.stdout
    .setEncoding('utf8')
    .on('data', (text) => (stdout = (stdout + text).slice(-KEPT_OUTPUT)))
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => (output = (output + text).slice(-KEPT_OUTPUT)))
  child.stdin.on('error', () => {}).end(options.input)
  const stop = addAbortListener(signal, () => {
    if (job) void job.end()
    else if (child.pid && child.exitCode === null) process.kill(-child.pid)
  })
  // What it leaves running, such as ssh's shared connection, may hold the pipes open.
  child.once('exit', () =>
    setTimeout(() => [child.stdout, child.stderr].map((s) => s.destroy()), GRACE_MS),
  )
  const [status] = await once(child, 'close')
    .catch((cause) => {
      throw codeOf(cause) === 'ENOENT' ? new UserError('review:git.missing', { program }) : cause
    })
    .finally(() => {
      stop[Symbol.dispose]()
      // An agent that git started, such as gpg's, is the person's.
      job?.release()
    })
  if (status === 0) return stdout.trim()
  if (signal.aborted) throw new UserError('review:git.cancelled')
  throw new UserError(options.failure, { detail: stripVTControlCharacters(output).trim() })
}

/** With the person's credentials and network. It must run nothing that lies in the project. */
export async function runOutside({ signal }: Place, argv: string[], options: RunOptions) {
  return run(argv, { ...(await commandEnvironment()), ...UNATTENDED }, signal, options)
}

/** For what runs the repository's hooks, and through them its code. Unconfined only without a sandbox. */
export async function runConfined(place: Place, argv: string[], options: RunOptions) {
  const { root, sandbox, signal } = place
  if (!(await sandbox.status()).isAvailable) return runOutside(place, argv, options)
  const wrapped = await sandbox.wrap({ argv, root, cwd: root, access: 'write' })
  return run(wrapped.argv, wrapped.env, signal, options).finally(() => wrapped.dispose())
}
