// The jobs of tests/bench/prompts/typescript.json, as they are written for PowerShell.
import { expect, test } from 'vitest'
import { AS_ON_WINDOWS, pwsh } from './powershell-support.ts'
import { lines, policyFor, rule } from './support.ts'

/** A line that begins with `>` is a write by a file tool. */
const FIRST = lines`
  git status; git log --oneline -10
  Get-ChildItem -Force; Get-Content package.json -TotalCount 60
  pnpm test 2>&1 | Select-Object -Last 25
  git checkout -b fix/empty-query-key
  node -e "for (const s of ['=a', '=a=b']) console.log(JSON.stringify(s), [...new URLSearchParams(s)])"
  @'⏎import { parseQuery } from "./src/index.ts";⏎'@ | Set-Content repro.ts; npx jiti repro.ts 2>&1 | Select-Object -First 20
  git log -3 --format="%h %an %s" -- src/query.ts; git blame -L '54,60' src/query.ts
  Select-String -Path test\*.ts -Pattern '[?&]=' | Select-Object -First 10
  >test/empty-key.test.ts
  npx vitest run test/empty-key.test.ts 2>&1 | Select-String '✓|×|FAIL|Tests' | Select-Object -First 20
  >src/query.ts
  cd .; npx vitest run test/empty-key.test.ts test/query.test.ts 2>&1 | Select-Object -Last 8
  npx jiti repro.ts
  pnpm lint 2>&1 | Select-Object -Last 15; "exit: $LASTEXITCODE"
  git diff; git status --short
  git add src/query.ts test/empty-key.test.ts; git commit -m @'⏎fix(parseQuery): keep an empty key⏎⏎"=a" was read as the key "a".⏎'@
  Get-Content src\utils.ts | Select-Object -Skip 339 -First 56
  Get-Content src\index.ts; Select-String -Path README.md -Pattern '^### ´with'
  @'⏎export function withoutQuery() {}⏎'@ | Add-Content src\utils.ts
  >test/without-query.test.ts
  $env:CI=1; pnpm vitest run test/without-query.test.ts --reporter=verbose 2>&1 | Select-Object -Last 20
  npx tsc --noEmit -p . 2>&1 | Select-Object -First 20
  npx prettier --check src test 2>&1 | Select-Object -Last 5
  npx prettier --write src/utils.ts test/without-query.test.ts; git diff --stat
  (Get-Content src\utils.ts -Raw) -replace 'names\?: string', 'keys?: string' | Set-Content src\utils.ts -NoNewline; Get-Content src\utils.ts -Tail 8
  pnpm automd 2>&1 | Select-Object -Last 5; git diff --stat README.md
  git diff README.md | Select-Object -First 40
  npx unbuild *> build.log; "exit $LASTEXITCODE"; Get-Content build.log -Tail 12
  foreach ($f in 'dist/index.mjs', 'dist/index.cjs') { "$f $((Select-String withoutQuery $f).Count)" }
  node --input-type=module -e "import { withoutQuery } from './dist/index.mjs'; console.log(withoutQuery('/?a=1'))"
  Remove-Item -Recurse -Force dist, repro.ts, build.log
  pnpm test 2>&1 | Select-Object -Last 12
  pnpm lint:fix *> $null; pnpm test 2>&1 | Select-Object -Last 6
  git add -A; git status --short
  git commit -m @'⏎feat: add withoutQuery⏎⏎Removes the whole query, or only some keys.⏎'@; git log --oneline -3
`
const NEXT = lines`
  git status -sb; git log --oneline | Select-Object -First 3
  Get-Content src\utils.ts -Tail 20
  >test/has-query.test.ts
  >src/utils.ts
  pnpm exec vitest run has-query 2>&1 | Select-Object -Last 10
  git stash -q; npx vitest run has-query 2>&1 | Select-String 'Tests|TypeError' | Select-Object -First 3; git stash pop
  npx eslint src test --max-warnings 0; if ($?) { 'LINT_OK' }
  npm run automd --silent *> $null; git diff --stat
  Get-ChildItem src\*.ts | Sort-Object Length | Select-Object -Last 3 Name, Length
  git add -A; git commit -qm "feat: add hasQuery"; git show --stat HEAD | Select-Object -Last 6
`
const INSTALLED = ['vitest', 'jiti', 'tsc', 'prettier', 'unbuild', 'eslint', 'automd']

test.skipIf(!pwsh)('with Always taken each time, a job asks less and less', async () => {
  const { command, path } = policyFor({
    'src/utils.ts': '',
    ...Object.fromEntries(INSTALLED.map((name) => [`node_modules/.bin/${name}`, ''])),
  })
  const rules = []
  async function promptsIn(job) {
    let prompts = 0
    for (const line of job) {
      const verdict = line.startsWith('>')
        ? await path('write', line.slice(1), { rules })
        : await command(line, { rules }, AS_ON_WINDOWS)
      if (verdict.action === 'allow') continue
      prompts++
      rules.push(...verdict.suggestions.map((match) => rule('allow', match)))
    }
    return prompts
  }
  expect([await promptsIn(FIRST), await promptsIn(NEXT), await promptsIn(FIRST)]).toEqual([
    16, 3, 1,
  ])
})
