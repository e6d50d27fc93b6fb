import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { findProgram } from '../../../src/main/shell/environment.ts'
import { isWindows } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'

export const pwsh = findProgram(isWindows ? 'pwsh.exe' : 'pwsh', process.env)

/** A command as it is judged on Windows. */
export const AS_ON_WINDOWS = { syntax: 'powershell', confinement: 'unconfined' }

/** PowerShell has these only on Windows. */
const WINDOWS_NAMES = `
if (-not $IsWindows) {
  $names = @{ ls = 'Get-ChildItem'; cat = 'Get-Content'; rm = 'Remove-Item'; cp = 'Copy-Item'; mv = 'Move-Item'; sort = 'Sort-Object'; tee = 'Tee-Object' }
  foreach ($name in $names.Keys) { Set-Alias $name $names[$name] }
  function mkdir { New-Item -ItemType Directory @args }
}`

/** Runs a script with `$given` set to `input`, and returns the value that it ends with. */
export function askPowerShell(script, input) {
  const folder = tempFolder({
    'given.json': JSON.stringify(input),
    'main.ps1': `${WINDOWS_NAMES}
      $given = Get-Content -Raw -Encoding utf8 given.json | ConvertFrom-Json
      $answer = & { ${script} }
      ConvertTo-Json -Depth 9 -Compress -EscapeHandling EscapeNonAscii -InputObject @($answer)`,
  })
  const args = ['-NoProfile', '-NonInteractive', '-File', join(folder, 'main.ps1')]
  const printed = execFileSync(pwsh, args, { cwd: folder, encoding: 'utf8', windowsHide: true })
  return JSON.parse(printed.trim().split('\n').at(-1))
}
