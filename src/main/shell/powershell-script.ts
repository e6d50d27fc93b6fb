import { z } from 'zod'
import type { Environment } from './environment.ts'
import { USE_MIXED_ENCODING } from './powershell-encoding.ts'

export const POWERSHELL_SWITCHES = ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass']

/** PowerShell also takes the typographic single quotes for quotes. */
export const quoteForPowerShell = (word: string): string =>
  `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'`

/** Tables drop the columns that do not fit the hidden console. */
const WIDEN = `try { $__ui = $Host.UI.RawUI; $__size = $__ui.BufferSize; $__size.Width = 1000; $__size.Height = $__ui.WindowSize.Height; $__ui.BufferSize = $__size } catch {}`

/** Windows PowerShell takes a line on a redirected stderr for a failure, whatever the program's status. */
const ONLY_WROTE_TO_STDERR = `$LASTEXITCODE -eq 0 -and $Error.Count -and $Error[0].FullyQualifiedErrorId -like 'NativeCommandError*'`

/** `$__ok` tells whether the last statement succeeded. */
export const EXIT_WITH_STATUS = `if ($__ok -or (${ONLY_WROTE_TO_STDERR})) { exit 0 } elseif ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 }`

/** Runs the command in the file `job` and writes `state`. For Windows PowerShell 5.1 and later. */
export const powerShellScript = (folder: string, hasMixedEncoding: boolean): string =>
  [
    `$__folder = ${quoteForPowerShell(folder)}`,
    `$ProgressPreference = 'SilentlyContinue'`,
    `$OutputEncoding = [Console]::OutputEncoding = New-Object Text.UTF8Encoding $false`,
    ...(hasMixedEncoding ? [USE_MIXED_ENCODING.replace(/\n\s*/g, ' ')] : []),
    WIDEN,
    `$PSDefaultParameterValues['Out-File:Encoding'] = 'utf8'`,
    `function __variables { $all = @{}; Get-ChildItem env: | ForEach-Object { $all[$_.Name] = $_.Value }; $all }`,
    `$__before = __variables`,
    `$__command = [IO.File]::ReadAllText($__folder + '/job')`,
    `$__ok = $true`,
    `$Error.Clear()`,
    `try { $null = [ScriptBlock]::Create($__command); . ([ScriptBlock]::Create($__command + [char]10 + [char]10 + '$__ok = $?')) | Out-Default }` +
      ` catch { [Console]::Out.WriteLine($_.ToString()); $__ok = $false; $Error.Clear() }` +
      ` finally { Set-StrictMode -Off; [IO.File]::WriteAllText($__folder + '/state', (ConvertTo-Json @{ cwd = (Get-Location -PSProvider FileSystem).ProviderPath; before = $__before; after = (__variables) })) }`,
    EXIT_WITH_STATUS,
  ].join('; ')

const variables = z.record(z.string(), z.string())
const state = z.object({ cwd: z.string(), before: variables, after: variables })

interface PowerShellState {
  cwd: string
  before: Environment
  after: Environment
}

/** `$env:Path` and `PATH` are one variable, so each keeps the spelling that it had. */
export function parsePowerShellState(json: string): PowerShellState {
  const { cwd, before, after } = state.parse(JSON.parse(json))
  const spellings = new Map(Object.keys(before).map((name) => [name.toUpperCase(), name]))
  const respelled = Object.entries(after).map(([name, value]) => [
    Object.hasOwn(before, name) ? name : (spellings.get(name.toUpperCase()) ?? name),
    value,
  ])
  return { cwd, before, after: Object.fromEntries(respelled) }
}

/** Windows PowerShell fills a table's lines with spaces to the console's whole width. */
export const withoutPadding = (bytes: Buffer): Buffer =>
  Buffer.from(bytes.toString('latin1').replace(/(?<! ) {200,}(?=\r\n|$)/g, ''), 'latin1')
