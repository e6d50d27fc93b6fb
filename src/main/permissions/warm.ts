import { readCommandLine } from './command/steps.ts'
import { loadSecretlint } from './secrets/secretlint.ts'

/** Starts loading the parser and the secret rules. A failure comes again at their first use. */
export function warmPermissions(): void {
  const sample = readCommandLine({ command: 'echo "a" b > c', syntax: 'bash', cwd: '' })
  void Promise.allSettled([sample, loadSecretlint()])
}
