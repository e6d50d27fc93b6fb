import { findShell, OLD_BASH } from './environment.ts'
import { networkAdvice } from './network-advice.ts'
import type { RunningCommand } from './running-command.ts'

const ASK_OUTSIDE = 'If it is needed, run that one command with outside: true; the user is asked.'

const NO_KEY = /gpg failed to sign|Couldn't load public key|could not read Username/i
const HAS_OTHER_LINK = /has (\d+ other|more than one hard) link/
const MET_DENIED =
  /Permission denied|Operation not permitted|EACCES|unable to read [\da-f]{40}|object file .* is empty/
const ABOUT_PROCESSES = /\b(p?kill|killall|pgrep|ps|jobs|fg|fuser|lsof)\b/

const UNPARSED = /unexpected EOF while looking|syntax error|bad substitution/
const NEWER_BASH =
  /bad substitution|declare: -[Agn]: invalid|(mapfile|readarray): command not|globstar: invalid/

export function oldBashAdvice(command: string, output: string): string[] {
  if (/\$\([^]*<</.test(command) && UNPARSED.test(output)) {
    return [
      `${OLD_BASH} misreads quotes and brackets in a here-document inside $(…). Give it on stdin, as in: git commit -F - <<'EOF'`,
    ]
  }
  return NEWER_BASH.test(output) ? [`This is ${OLD_BASH}, without the features of bash 4.`] : []
}

/** Why the sandbox may have got in a command's way, for the model. */
export function sandboxAdvice(
  running: RunningCommand,
  { command, output, hasFailed }: { command: string; output: string; hasFailed: boolean },
): string[] {
  const advice: string[] = []
  const { sandboxed } = running.pooled
  if (hasFailed && HAS_OTHER_LINK.test(output)) {
    advice.push('Undo holds a hard link to each very large file. Add -f.')
  }
  if (findShell().name === OLD_BASH) advice.push(...oldBashAdvice(command, output))
  if (!sandboxed) return advice

  advice.push(...networkAdvice(running, command, output))
  if (sandboxed.layout.hasDenied && MET_DENIED.test(output)) {
    advice.push(
      "The user's rules hide some files, and git's copies of them. Leave them out, in git with ':!path', and do not try to read them another way.",
    )
  }
  if (!hasFailed) return advice
  if (NO_KEY.test(output)) advice.push(`The sandbox hides the user's keys. ${ASK_OUTSIDE}`)
  return advice
}

export function backgroundAdvice(command: string, ids: string[]): string[] {
  if (ids.length === 0 || !ABOUT_PROCESSES.test(command)) return []
  return [`Not in this shell, so use the process tool to read or stop: ${ids.join(', ')}.`]
}
