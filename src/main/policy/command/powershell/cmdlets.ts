// How the cmdlets that are understood take their arguments. What each does is in ../programs.ts.

/** Names have spaces between them. A parameter that is not listed makes the command unknown. */
export interface Cmdlet {
  /** The parameters that take the words without a name, in order. `...` takes all that remain. */
  positional?: string
  /** Parameters whose values are files. They become the operands, in this order. */
  paths?: string
  switches?: string
  /** Other parameters that take a value. */
  valued?: string
  /** What it passes down a pipe: files, some of what it was given, or what it made of that. */
  gives?: 'files' | 'some' | 'reshaped'
  /** Files that come down a pipe are its operands. */
  takesFiles?: boolean
  /** What comes down a pipe can set its other parameters. */
  obeysPipe?: boolean
}

const PATHS = 'Path LiteralPath'
const onFiles: Cmdlet = { positional: 'Path', paths: PATHS, takesFiles: true }
const writer: Cmdlet = {
  positional: 'Path Value',
  paths: PATHS,
  switches: 'NoNewline',
  valued: 'Value Encoding',
}
const transfer: Cmdlet = {
  ...onFiles,
  positional: 'Path Destination',
  paths: `${PATHS} Destination`,
}
const format: Cmdlet = { positional: 'Property', valued: 'Property' }
const web: Cmdlet = {
  positional: 'Uri',
  paths: 'OutFile',
  obeysPipe: true,
  switches: 'UseBasicParsing',
  valued: 'Uri Method Body Headers ContentType TimeoutSec ConnectionTimeoutSeconds',
}

export const CMDLETS: Record<string, Cmdlet> = {
  'Get-ChildItem': {
    ...onFiles,
    positional: 'Path Filter',
    switches: 'Recurse Force Name File Directory Hidden',
    valued: 'Filter Include Exclude Depth',
    gives: 'files',
  },
  'Get-Item': { ...onFiles, switches: 'Force', gives: 'files' },
  'Test-Path': { ...onFiles, valued: 'PathType' },
  'Resolve-Path': { ...onFiles, switches: 'Relative' },
  'Get-Content': { ...onFiles, switches: 'Raw', valued: 'Tail TotalCount Encoding' },
  'Get-FileHash': { ...onFiles, valued: 'Algorithm' },
  'Select-String': {
    ...onFiles,
    positional: 'Pattern Path',
    switches: 'SimpleMatch CaseSensitive NotMatch AllMatches List Quiet Raw NoEmphasis',
    valued: 'Pattern Context Encoding Include Exclude',
  },

  'Where-Object': {
    positional: 'Property Value',
    switches:
      'EQ NE GT GE LT LE Like NotLike Match NotMatch Contains NotContains In NotIn CEQ CNE CLike CMatch Not',
    valued: 'FilterScript Property Value',
    gives: 'some',
  },
  'ForEach-Object': { positional: 'Process', valued: 'Process Begin End', gives: 'reshaped' },
  'Select-Object': {
    positional: 'Property',
    switches: 'Unique',
    valued: 'First Last Skip SkipLast Index Property ExpandProperty ExcludeProperty',
    gives: 'some',
  },
  'Sort-Object': { ...format, switches: 'Descending Unique CaseSensitive', gives: 'some' },
  'Group-Object': { ...format, switches: 'NoElement', gives: 'reshaped' },
  'Measure-Object': { ...format, switches: 'Line Word Character Sum Average Maximum Minimum' },
  'Format-Table': { ...format, switches: 'AutoSize Wrap HideTableHeaders' },
  'Format-List': format,
  'Out-String': { switches: 'Stream', valued: 'Width' },
  'Out-Null': {},
  'Out-Host': {},
  'ConvertFrom-Json': { switches: 'AsHashtable' },
  'ConvertTo-Json': { switches: 'Compress', valued: 'Depth' },

  'Write-Output': { positional: 'InputObject...', valued: 'InputObject', gives: 'reshaped' },
  'Write-Host': {
    positional: 'Object...',
    switches: 'NoNewline',
    valued: 'Object ForegroundColor',
  },
  'Get-Location': {},
  'Get-Command': { positional: 'Name', valued: 'Name', obeysPipe: true, gives: 'reshaped' },
  'Get-Date': { valued: 'Format UFormat' },
  'Start-Sleep': { positional: 'Seconds', valued: 'Seconds Milliseconds' },
  'Set-Location': { positional: 'Path', paths: PATHS },
  'Push-Location': { positional: 'Path', paths: PATHS },
  'Pop-Location': {},

  'Set-Content': { ...writer, switches: 'NoNewline Force' },
  'Add-Content': writer,
  'Clear-Content': onFiles,
  'Out-File': {
    positional: 'FilePath Encoding',
    paths: 'FilePath LiteralPath',
    switches: 'Append NoNewline Force',
    valued: 'Encoding Width',
  },
  'Tee-Object': {
    positional: 'FilePath',
    paths: 'FilePath LiteralPath',
    switches: 'Append',
    gives: 'some',
  },
  'New-Item': {
    positional: 'Path',
    paths: 'Path',
    switches: 'Force',
    valued: 'ItemType Value',
    obeysPipe: true,
    gives: 'reshaped',
  },
  'Remove-Item': { ...onFiles, switches: 'Recurse Force' },
  'Copy-Item': { ...transfer, switches: 'Recurse Force' },
  'Move-Item': { ...transfer, switches: 'Force' },
  'Rename-Item': { ...onFiles, positional: 'Path NewName', paths: `${PATHS} NewName` },
  'Invoke-WebRequest': web,
  'Invoke-RestMethod': web,
}

/** The aliases that every PowerShell on Windows has. It is asked for the rest, such as `curl`. */
const ALIASES: Record<string, string> = {
  'Get-ChildItem': 'ls dir gci',
  'Get-Content': 'cat type gc',
  'Select-String': 'sls',
  'Sort-Object': 'sort',
  'Write-Output': 'echo write',
  'Start-Sleep': 'sleep',
  'Set-Location': 'cd chdir sl',
  'Add-Content': 'ac',
  'Tee-Object': 'tee',
  'New-Item': 'ni',
  'Remove-Item': 'rm rmdir del erase rd ri',
  'Copy-Item': 'cp copy cpi',
  'Move-Item': 'mv move mi',
  'Compare-Object': 'diff compare',
  'Get-Process': 'ps gps',
  'Stop-Process': 'kill spps',
  'Start-Process': 'start saps',
  'Invoke-WebRequest': 'iwr',
  'Invoke-RestMethod': 'irm',
}

const BY_NAME = new Map([
  ...Object.keys(CMDLETS).map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries(ALIASES).flatMap(([name, aliases]) =>
    aliases.split(' ').map((alias) => [alias, name] as const),
  ),
])

/** The proper name of a cmdlet, from an alias or any spelling. Undefined for one that is not known. */
export function cmdletNamed(
  name: string,
  aliases: Record<string, string> = {},
): string | undefined {
  const key = name.toLowerCase().replace(/^microsoft\.powershell\.(management|utility|core)\\/, '')
  return Object.hasOwn(aliases, key) ? aliases[key] : BY_NAME.get(key)
}
