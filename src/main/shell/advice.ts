import { homedir } from 'node:os'
import { relative } from 'node:path'
import { networkAdvice } from './network-advice.ts'
import type { RunningCommand } from './running-command.ts'
import type { Reverted } from './sandbox/tamper-guard.ts'

const ASK_OUTSIDE = 'If it is needed, run that one command with outside: true; the user is asked.'

const WRITE_BLOCKED =
  process.platform === 'darwin'
    ? /Operation not permitted|EPERM/i
    : /Read-only file system|EROFS|resource busy|EBUSY|could not write config file/i
/** Git rewrites its config after renaming or deleting a branch, even with nothing to change. */
const BRANCH_NOTES_BLOCKED = /update of config-file failed/i
const NO_KEY = /gpg failed to sign|Couldn't load public key|could not read Username/i
const ABOUT_PROCESSES = /\b(p?kill|killall|pgrep|ps|jobs|fg|fuser|lsof)\b/

function mentionsCredentials({ pooled }: RunningCommand, text: string): boolean {
  const names = pooled.sandboxed?.layout.credentials.map((path) =>
    path.startsWith(homedir()) ? relative(homedir(), path) : path,
  )
  return names?.some((name) => name.includes('.') && text.includes(name)) ?? false
}

/** Why the sandbox may have got in a command's way, for the model. */
export function sandboxAdvice(
  running: RunningCommand,
  { command, output, hasFailed }: { command: string; output: string; hasFailed: boolean },
): string[] {
  const advice: string[] = []
  const { confinement, sandboxed } = running.pooled
  if (!sandboxed) return advice

  advice.push(...networkAdvice(running, command, output))
  if (BRANCH_NOTES_BLOCKED.test(output)) {
    advice.push('The branch was changed. Only its upstream setting in .git/config is as it was.')
  } else if (WRITE_BLOCKED.test(output)) {
    advice.push(
      confinement === 'read-only'
        ? 'Plan mode: the sandbox keeps the project read-only.'
        : `The sandbox allows writes only in the project and $TMPDIR, and no change to a repository's config or hooks, nor moving or deleting it. ${ASK_OUTSIDE}`,
    )
  }
  if (!hasFailed) return advice
  if (NO_KEY.test(output)) advice.push(`The sandbox hides the user's keys. ${ASK_OUTSIDE}`)
  else if (mentionsCredentials(running, `${command}\n${output}`)) {
    advice.push("The sandbox hides the user's credentials.")
  }
  return advice
}

export const revertedAdvice = (reverted: Reverted[]): string[] =>
  reverted
    .slice(0, 3)
    .map(
      ({ path, movedTo }) =>
        `The sandbox took back the change to ${path}, which would later run outside it.${movedTo ? ` It is now at ${movedTo}.` : ''}`,
    )

export function backgroundAdvice(command: string, ids: string[]): string[] {
  if (ids.length === 0 || !ABOUT_PROCESSES.test(command)) return []
  return [`Not in this shell, so use the process tool to read or stop: ${ids.join(', ')}.`]
}
