import { z } from 'zod'
import type { Environment } from './environment.ts'

/** PowerShell also takes the typographic single quotes for quotes. */
export const quoteForPowerShell = (word: string): string =>
  `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'`

/** Runs the command in the file `job` and writes `state`. For Windows PowerShell 5.1 and later. */
export const powerShellScript = (folder: string): string =>
  [
    `$__folder = ${quoteForPowerShell(folder)}`,
    `$ProgressPreference = 'SilentlyContinue'`,
    `$OutputEncoding = [Console]::OutputEncoding = New-Object Text.UTF8Encoding $false`,
    `$PSDefaultParameterValues['Out-File:Encoding'] = 'utf8'`,
    `function __variables { $all = @{}; Get-ChildItem env: | ForEach-Object { $all[$_.Name] = $_.Value }; $all }`,
    `$__before = __variables`,
    `$__command = [IO.File]::ReadAllText($__folder + '/job')`,
    `$__ok = $true`,
    `try { $null = [ScriptBlock]::Create($__command); . ([ScriptBlock]::Create($__command + [char]10 + [char]10 + '$__ok = $?')) | Out-Default }` +
      ` catch { [Console]::Out.WriteLine($_.ToString()); $__ok = $false }` +
      ` finally { [IO.File]::WriteAllText($__folder + '/state', (ConvertTo-Json @{ cwd = (Get-Location -PSProvider FileSystem).ProviderPath; before = $__before; after = (__variables) })) }`,
    `if ($__ok) { exit 0 } elseif ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 }`,
  ].join('; ')

const variables = z.record(z.string(), z.string())
const state = z.object({ cwd: z.string(), before: variables, after: variables })

export const parsePowerShellState = (
  json: string,
): { cwd: string; before: Environment; after: Environment } => state.parse(JSON.parse(json))
