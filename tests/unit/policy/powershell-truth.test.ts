// What the policy makes of a command is held against what PowerShell does with it.
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parseCommandLine } from '../../../src/main/policy/command/command-line.ts'
import { parameterNamed } from '../../../src/main/policy/command/powershell/binding.ts'
import { CMDLETS } from '../../../src/main/policy/command/powershell/cmdlets.ts'
import { parsePowerShell } from '../../../src/main/policy/command/powershell/parser.ts'
import { explainCommand } from '../../../src/main/policy/explain.ts'
import { isWine } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { AS_ON_WINDOWS, askPowerShell, pwsh } from './powershell-support.ts'
import { commandIn, group, lines, policyFor, rule } from './support.ts'

const FILES = { 'a.txt': 'b 1\na 2\n', 'b.json': '{"a":1}', 'src/c.txt': 'c\n' }
const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 22, numRuns })
const joined = (pieces, maxLength, separator = '') =>
  fc.array(pieces, { minLength: 1, maxLength }).map((all) => all.join(separator))

/** Runs each line in its own folder, in one PowerShell. */
const runAll = (runs) =>
  askPowerShell(
    `foreach ($run in $given) {
      Set-Location $run.root; [Environment]::CurrentDirectory = $run.root
      try { & ([ScriptBlock]::Create($run.line)) *> $null } catch {}
    }; Set-Location $PSHOME`,
    runs,
  )

const stateOf = (root) =>
  new Map(
    readdirSync(root, { recursive: true, encoding: 'utf8' }).map((name) => {
      const path = join(root, name)
      return [name, statSync(path).isFile() ? readFileSync(path, 'utf8') : null]
    }),
  )

function changesIn(root, before) {
  const after = stateOf(root)
  const kept = [...before].filter(([name]) => after.has(name))
  return [
    kept.length < before.size && 'removed',
    kept.some(([name, text]) => after.get(name) !== text) && 'replaced',
    kept.length < after.size && 'created',
  ].filter(Boolean)
}

const EXPLAINED = lines`
  Get-ChildItem -Recurse -File | Where-Object Length -gt 1 | Sort-Object Name | Format-Table -AutoSize
  Get-Item a.txt | Format-List; Test-Path src; Resolve-Path src; Get-FileHash a.txt | Out-Host
  Get-Content a.txt -Tail 1 | Select-String a | ForEach-Object { $_.Line } | Group-Object | Out-Null
  Get-Content b.json | ConvertFrom-Json | Select-Object a | ConvertTo-Json | Measure-Object | Out-String
  Write-Output a; Write-Host a; Get-Location; Get-Date; Get-Command git; Start-Sleep -Milliseconds 1
  Push-Location src; Get-Content c.txt; Pop-Location
  Set-Location src; Remove-Item c.txt
  Set-Content a.txt new
  Set-Content made a.txt
  Set-Content -Value a.txt made
  'new' | Add-Content a.txt
  Clear-Content a.txt
  'new' | Out-File made
  'new' | Out-File a.txt -Append
  'new' | Tee-Object a.txt
  'new' > a.txt
  'new' >> a.txt
  New-Item made
  New-Item a.txt
  New-Item a.txt -Force
  New-Item src -ItemType Directory -Force
  mkdir made\deep
  Remove-Item a.txt, b.json
  Remove-Item *.JSON
  Remove-Item missing
  Remove-Item src
  Remove-Item src -Recurse
  Get-ChildItem src | Remove-Item
  Copy-Item a.txt made
  Copy-Item a.txt b.json
  Copy-Item -Destination src a.txt
  Copy-Item src\c.txt
  Move-Item a.txt made
  Move-Item a.txt b.json
  Move-Item a.txt b.json -Force
  Rename-Item src\c.txt a.txt
  Rename-Item a.txt b.json
`

/** For each sentence, what it tells the person to expect. */
const SENTENCES = {
  creates: ['created'],
  writes: ['created'],
  changes: ['replaced'],
  overwrites: ['replaced'],
  moves: ['removed'],
  deletes: ['removed'],
  deletesUnknown: ['removed'],
}

describe.skipIf(!pwsh)('PowerShell (needs pwsh)', () => {
  test('each cmdlet does what the prompt says', async () => {
    const runs = []
    for (const line of EXPLAINED) {
      const root = tempFolder(FILES)
      const { parts } = await explainCommand(commandIn(root, line, AS_ON_WINDOWS), root)
      const said = parts.flatMap(({ consequences }) =>
        consequences.map(({ words }) => words.key.split('.').at(-1)),
      )
      expect(said, line).not.toContain('unknown')
      runs.push({ line, root, told: new Set(said.flatMap((key) => SENTENCES[key] ?? [])) })
    }
    const before = stateOf(runs[0].root)
    runAll(runs)
    for (const { line, root, told } of runs) {
      expect.soft(new Set(changesIn(root, before)), line).toEqual(told)
    }
    const untried = Object.keys(CMDLETS).filter((name) => !EXPLAINED.join().includes(name))
    expect(untried).toEqual(['Invoke-WebRequest', 'Invoke-RestMethod'])
  })

  test('a short form means the parameter that PowerShell takes it for', async () => {
    const { parameters } = (await parsePowerShell('a')).dialect
    const forms = Object.entries(parameters).flatMap(([cmdlet, all]) =>
      all
        .flat()
        .flatMap((name) => Array.from(name, (_, at) => name.slice(0, at + 1).toLowerCase()))
        .map((form) => ({ cmdlet, form, name: parameterNamed(form, all) }))
        .filter(({ name }) => name),
    )
    const wrong = askPowerShell(
      `$found = @{}; foreach ($each in $given) {
        $found[$each.cmdlet] ??= Get-Command $each.cmdlet
        if ($found[$each.cmdlet].ResolveParameter($each.form).Name -ne $each.name) { $each }
      }`,
      sample(fc.constantFrom(...forms), 1500),
    )
    expect(Object.keys(parameters)).toEqual(expect.arrayContaining(Object.keys(CMDLETS)))
    expect(wrong).toEqual([])
  })

  test('a program gets the words that a rule is matched against', async () => {
    const root = tempFolder({ 'words.cjs': 'console.log(JSON.stringify(process.argv.slice(2)))' })
    const piece = fc.constantFrom(
      ...String.raw`a b - -- -x --y= . : / \ , = @ # 1 0x1 1.10 1kb + % ! ^ ] ~ $ $v $\{v} "$v" '$v' "´$v$v" 'a␣b' "a␣b" '' "" '"' "´"" ‘a’ “b” – ´␣ ´; ´n ´ ␣ ␣ ␣ --% (1) {a} 'b␣\'`
        .replaceAll('´', '`')
        .replace('$\\{', '${')
        .split(' ')
        .map((text) => text.replaceAll('␣', ' ')),
    )
    const runs = []
    // Wine is slow to start a program.
    for (const text of sample(joined(piece, 5), isWine ? 25 : 220)) {
      const line = `$v = 'p q'; node words.cjs ${String(text)}`
      const { isTraced, invocations } = await parseCommandLine(commandIn(root, line, AS_ON_WINDOWS))
      if (!isTraced || invocations.length > 1 || invocations[0].isOpaque) continue
      runs.push({ line, words: invocations[0].words.slice(2).map((word) => word.text) })
    }
    const got = askPowerShell(
      `Set-Location $given.root; [Console]::OutputEncoding = [Text.Encoding]::UTF8
      foreach ($run in $given.runs) { [string](& ([ScriptBlock]::Create($run.line))) }`,
      { root, runs },
    )
    expect(runs.length).toBeGreaterThan(isWine ? 5 : 60)
    expect(runs.map(({ line }, at) => ({ line, words: JSON.parse(got[at]) }))).toEqual(runs)
  }, 240_000)

  test('nothing that writes rides along with commands that only read', async () => {
    const write = fc.constantFrom(
      ...lines`
        ni made
        rm a.txt
        'x' > made
        echo x 2>&1 >> a.txt
        Get-Item a.txt | % Delete
        (Get-Item a.txt).Delete()
        Get-Item a.txt | % { $_.CopyTo('made') }
        [IO.File]::Delete('a.txt')
        echo x | tee made
        iex 'ni made'
        & ('n' + 'i') made
        Set-Alias gc Remove-Item; gc a.txt
        echo x
        gc a.txt
      `,
    )
    const frame = fc.constantFrom(
      ...lines`
        echo a; §
        echo a⏎§
        echo a && §
        echo (§)
        echo "$(§)"
        echo a$(§)
        echo @(§)
        echo '§'
        echo ‘a'; §; echo 'b’
        echo “a"; §; echo "b”
        echo "a´"; §; echo ´"b"
        echo a´; §
        echo a#; §
        echo a #; §
        echo a <# #> ; §
        echo a <# ; § #>
        echo @'⏎§⏎'@
        echo @"⏎$(§)⏎"@
        echo --% ; §
        1 | ? { § }
        1 | % -Begin { § } -Process { 1 }
        1 | sort { § }
        1 | select @{ n = 'a'; e = { § } }
        'a' -replace 'a', { § }
        $a = §
        if (§) { 1 }
        foreach ($a in 1) { § }
        try { § } catch { 1 }
        (1, 2)[$(§)]
        $env:CI = $(§)
        ls -Filter { § }
      `,
    )
    const line = fc
      .tuple(write, fc.array(frame, { minLength: 1, maxLength: 2 }))
      .map(([core, frames]) => frames.reduce((text, each) => each.replace('§', () => text), core))
    const { command } = policyFor(FILES)
    const runs = []
    for (const each of new Set(sample(line, 700))) {
      const verdict = await command(
        each,
        { rules: [rule('allow', group('reading'))] },
        AS_ON_WINDOWS,
      )
      if (verdict.action === 'allow') runs.push({ line: each, root: tempFolder(FILES) })
    }
    expect(runs.length).toBeGreaterThan(80)
    const before = stateOf(runs[0].root)
    runAll(runs)
    expect(runs.filter(({ root }) => changesIn(root, before).length > 0)).toEqual([])
  }, 240_000)
})
