// Asks PowerShell's own parser, of the version that would run the command. Nothing is run.
import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { createInterface } from 'node:readline'
import { z } from 'zod'
import { findProgram, findWindowsShell } from '../../../shell/environment.ts'
import { POWERSHELL_SWITCHES } from '../../../shell/powershell-script.ts'
import { CMDLETS } from './cmdlets.ts'

const MAX_LENGTH = 200_000
const MAX_NODES = 4000
const ANSWER_MS = 20_000
const RETRY_MS = 60_000
const IDLE_MS = 10 * 60_000
/** Merely parsing these loads the module or assembly that they name. */
const LOADS_CODE = /\busing[\s`]*(module|assembly|<#)|import-dscresource|#requires/i

/** A node of the syntax tree. `type` is the class's name without `Ast`. */
export interface Node {
  type: string
  text: string
  start: number
  end: number
  /** What its text does not show, such as a string's value. SERVER says which for each type. */
  detail: string
  children: Node[]
}

const dialect = z.object({
  aliases: z.record(z.string(), z.string()),
  /** For each cmdlet of the table, its parameters as `[name, ...aliases]`. */
  parameters: z.record(z.string(), z.array(z.array(z.string()))),
  variables: z.array(z.string()),
  /** Before 7.3, a double quote within an argument cuts it up on its way to a program. */
  passesQuotes: z.boolean(),
})
/** What differs between versions of PowerShell. */
export type Dialect = z.infer<typeof dialect>

const rows = z.array(z.tuple([z.string(), z.number(), z.number(), z.number(), z.string()]))

// One line of base64 each way, so that no code page matters. Double quotes would not survive 5.1.
const SERVER = `
$ProgressPreference = 'SilentlyContinue'
# Or 5.1 writes some arrays as objects.
Remove-TypeData System.Array -ErrorAction Ignore
$names = @(Get-Variable | ForEach-Object Name)
$utf8 = [Text.Encoding]::UTF8
function Send($json) { [Console]::Out.WriteLine('=' + [Convert]::ToBase64String($utf8.GetBytes($json))) }
$aliases = @{}; $parameters = @{}
foreach ($alias in Get-Alias) { $aliases[$alias.Name.ToLowerInvariant()] = $alias.Definition }
foreach ($name in '${Object.keys(CMDLETS).join(' ')}'.Split(' ')) {
  # In 5.1 Get-FileHash is a function.
  $found = Get-Command $name -CommandType Cmdlet, Function -ErrorAction Ignore | Select-Object -First 1
  if ($found) { $parameters[$name] = @(foreach ($each in $found.Parameters.Values) { , [string[]](@($each.Name) + $each.Aliases) }) }
}
$passes = [string]$PSNativeCommandArgumentPassing -in 'Standard', 'Windows'
Send (ConvertTo-Json -Compress -Depth 5 @{ aliases = $aliases; parameters = $parameters; variables = [string[]]$names; passesQuotes = $passes })
while ($null -ne ($line = [Console]::In.ReadLine())) {
  $errors = $null; $places = @{}; $rows = New-Object Collections.ArrayList
  $tree = [Management.Automation.Language.Parser]::ParseInput($utf8.GetString([Convert]::FromBase64String($line)), [ref]$null, [ref]$errors)
  $nodes = @($tree.FindAll({ $true }, $true))
  if ($errors.Count -or $nodes.Count -gt ${MAX_NODES}) { $nodes = @() }
  foreach ($node in $nodes) {
    $type = $node.GetType().Name -replace 'Ast$'
    $detail = switch -Regex ($type) {
      '^(StringConstant|ExpandableString)Expression$' { $node.Value }
      '^VariableExpression$' { $node.VariablePath.UserPath }
      '^CommandParameter$' { $node.ParameterName }
      '^(BinaryExpression|AssignmentStatement)$' { $node.Operator }
      '^UnaryExpression$' { $node.TokenKind }
      'MemberExpression$' { $node.Static }
      '^Pipeline(Chain)?$' { $node.Background }
      '^FileRedirection$' { $node.Append }
    }
    $parent = -1
    for ($up = $node.Parent; $up -and $parent -lt 0; $up = $up.Parent) { if ($places.ContainsKey($up)) { $parent = $places[$up] } }
    $places[$node] = $rows.Add(@([string]$type, $node.Extent.StartOffset, $node.Extent.EndOffset, $parent, ('' + $detail)))
  }
  Send (ConvertTo-Json -Compress -Depth 3 -InputObject $rows)
}`

function treeOf(source: string, answer: unknown): Node | undefined {
  const nodes: Node[] = []
  for (const [type, start, end, parent, detail] of rows.parse(answer)) {
    const node = { type, text: source.slice(start, end), start, end, detail, children: [] }
    if (nodes.length > 0) nodes[parent]!.children.push(node)
    nodes.push(node)
  }
  for (const { children } of nodes) children.sort((a, b) => a.start - b.start)
  return nodes[0]
}

/** One PowerShell process that answers in turn. It ends when its input does, so with the app. */
class Server {
  /** When another may take its place. One that never answered is not tried again for each call. */
  replaceAt = Infinity
  readonly #child
  readonly #lines: AsyncIterator<string>
  #dialect: Dialect | undefined
  #idle: NodeJS.Timeout | undefined

  constructor(path: string) {
    this.#child = spawn(path, [...POWERSHELL_SWITCHES, '-Command', SERVER.trim()], {
      cwd: dirname(path),
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
    })
    const { stdin, stdout } = this.#child
    this.#child.on('error', this.end).on('exit', this.end).unref()
    stdin.on('error', this.end)
    this.#lines = createInterface(stdout)[Symbol.asyncIterator]()
    for (const pipe of [stdin, stdout]) (pipe as { unref?: () => void }).unref?.()
  }

  end = (): void => {
    this.replaceAt = Math.min(this.replaceAt, Date.now() + (this.#dialect ? 0 : RETRY_MS))
    this.#child.kill()
  }

  async parse(source: string): Promise<Parsed | undefined> {
    clearTimeout(this.#idle)
    const limit = setTimeout(this.end, ANSWER_MS)
    try {
      this.#child.stdin.write(`${Buffer.from(source).toString('base64')}\n`)
      this.#dialect ??= dialect.parse(await this.#answer())
      const root = treeOf(source, await this.#answer())
      return root && { root, dialect: this.#dialect }
    } catch {
      this.end()
      return undefined
    } finally {
      clearTimeout(limit)
      this.#idle = setTimeout(this.end, IDLE_MS).unref()
    }
  }

  async #answer(): Promise<unknown> {
    for (;;) {
      const { value, done } = await this.#lines.next()
      if (done) throw new Error('PowerShell ended.')
      if (value.startsWith('=')) return JSON.parse(Buffer.from(value.slice(1), 'base64').toString())
    }
  }
}

export interface Parsed {
  root: Node
  dialect: Dialect
}

function findPowerShell(): string | undefined {
  if (process.platform !== 'win32') return findProgram('pwsh', process.env)
  return findWindowsShell(process.env, (path) => !path.endsWith('bash.exe') && existsSync(path))
    .path
}

let server: Server | undefined
let queue: Promise<unknown> = Promise.resolve()

/** Undefined if the text has an error, or if there is no PowerShell that answers. */
export async function parsePowerShell(source: string): Promise<Parsed | undefined> {
  if (source.length > MAX_LENGTH || source.startsWith('\ufeff') || LOADS_CODE.test(source)) return
  const answer = queue.then(() => {
    if (!server || Date.now() >= server.replaceAt) {
      const path = findPowerShell()
      server = path === undefined ? undefined : new Server(path)
    }
    return server?.parse(source)
  })
  return (queue = answer.catch(() => undefined))
}
