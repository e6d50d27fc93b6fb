// A job has one stream and no input, so a hook's input is a file, and marks set its two streams apart.
import { writeFileSync } from 'node:fs'
import { basename } from 'node:path'
import type { Hook } from '../../../shared/setup.ts'
import type { ShellProgram } from '../../shell/environment.ts'
import {
  EXIT_WITH_STATUS,
  POWERSHELL_SWITCHES,
  quoteForPowerShell,
} from '../../shell/powershell-script.ts'

const FOR_BASH =
  'out=$(CLAUDE_PROJECT_DIR="$1" "$BASH" -c "$2" <"$3"); code=$?; printf "\\n%s\\n" "$4" "$out" "$4"; exit $code'

/** PowerShell has no `<`, so a batch file starts it. */
const BATCH = [
  '@echo off',
  `%1 ${POWERSHELL_SWITCHES.join(' ')} -File "%~dpn0.ps1" <"%~dpn0.json" >"%~dpn0.out"`,
  'set code=%errorlevel%',
  'echo %~n0',
  'type "%~dpn0.out"',
  'echo %~n0',
  'exit /b %code%',
]

/** Of the files that one run of a hook makes. */
export const HOOK_ENDINGS = ['.json', '.ps1', '.cmd', '.out']

/** The words that run a hook on the input in `stem.json`. The mark is the last name of `stem`. */
export function wrapHook({ command, folder }: Hook, stem: string, shell: ShellProgram): string[] {
  if (shell.syntax === 'bash') {
    return [shell.path, '-c', FOR_BASH, 'hook', folder, command, `${stem}.json`, basename(stem)]
  }
  const script = [
    '$OutputEncoding = [Console]::OutputEncoding = [Console]::InputEncoding = New-Object Text.UTF8Encoding $false',
    `$CLAUDE_PROJECT_DIR = $env:CLAUDE_PROJECT_DIR = ${quoteForPowerShell(folder)}`,
    command,
    '',
    `$__ok = $?; ${EXIT_WITH_STATUS}`,
  ]
  // Without the mark, Windows PowerShell would read it in the system's code page.
  writeFileSync(`${stem}.ps1`, `\ufeff${script.join('\n')}`)
  writeFileSync(`${stem}.cmd`, `${BATCH.join('\r\n')}\r\n`)
  return [`${stem}.cmd`, shell.path]
}
