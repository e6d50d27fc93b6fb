import { symlinkSync } from 'node:fs'
import { join, parse } from 'node:path'
import { describe, expect, test } from 'vitest'
import { ruleGroup } from '../../../src/shared/rules.ts'
import { needs } from '../../support/limits.ts'
import { exact, group, lines, policyFor, prefix, rule } from './support.ts'

const FILES = { 'src/a.ts': '', 'a.txt': '', 'node_modules/.bin/vitest': '', '.git/HEAD': '' }
const EVERY_GROUP = ruleGroup.options.map((name) => rule('allow', group(name)))
const allowing = (matches) => ({ rules: matches.map((match) => rule('allow', match)) })

/** For each set of broad rules, lines that propose just those. */
const PROPOSALS = {
  reading: lines`
    [[ -f a.txt && ! -d out ]] && cat a.txt
    git status --short && git log --oneline | head -5
    ls -la; echo "---"; cat a.txt 2>/dev/null || true
    cd src && grep -rn "a\|b" . --include='*.ts' | sort | uniq -c
    sed -n '1,40p;/^export/,/^}/p' src/a.ts
    awk -F: '$1 > 2 { print $1 }' a.txt
    awk '{ print $1 " -> " $2 }' a.txt
    find . -name '*.ts' -not -path './node_modules/*' | xargs wc -l
    find src -name '*.ts' -exec grep -l a {} +
    for f in src/*.ts; do echo "== $f"; sed -n 1,5p "$f"; done
    git diff $(git merge-base main HEAD) --stat
    git branch -a; git remote -v; git stash list; git config user.name; git tag
    git --no-pager -C src log -3 > /tmp/log.txt; wc -l < /tmp/log.txt
    [ -f a.txt ] && cat a.txt
    if grep -q a a.txt; then echo yes; else echo no; fi
    git ls-files | while IFS= read -r f; do wc -c "$f"; done
    diff <(sort a.txt) <(sort src/a.ts)
    command -v cargo; which go
    cd src
  `,
  tools: lines`
    pnpm test 2>&1 | tail -25
    CI=1 pnpm vitest run a.test.ts >/dev/null 2>&1; echo "exit: $?"
    npx vitest run 2>&1 | grep -E 'FAIL|passed' | head
    source .venv/bin/activate && PYTHONPATH=src python -m pytest -q -p no:cacheprovider
    .venv/bin/pytest -c setup.cfg -k 'a and not b'
    python job.py -c 3
    uv run mypy src
    cargo run -- add milk; ./todo delete 1; python -m todo add milk; cargo test remove
    mvn -q install -DskipTests
    timeout 60 cargo test --offline 2>&1 | tee /tmp/test.log | tail
    (cd src && go vet ./... && go test -run TestA -v ./...)
    set -euo pipefail; ./gradlew clean test --tests 'a.*' > "$TMPDIR/out.txt"
    mvn -q -Dtest=A test 2>&1 | tail -40; echo $\{PIPESTATUS[0]}
    cmake -S . -B build && cmake --build build -j4 && ctest --test-dir build
    export JAVA_HOME=/opt/jdk; time bundle exec rspec
    make -j4 && ./out/a < a.txt
    zig build test; mix test; dotnet format; bash scripts/check.sh
  `,
  snippets: lines`
    node -e "console.log(require('./a').b)"
    python3 -c "⏎import a⏎print(a.b)⏎"
    python3 - <<'EOF' 2>&1 | tail -3⏎print("it's")⏎EOF
    uv run python - <<'PY'⏎print(1)⏎PY
    perl -pi -e 's/a/b/' a.txt
    python3 /tmp/try.py
  `,
  edits: lines`
    mkdir -p src/b && touch src/b/c.ts
    sed -i 's/a/b/g; /^$/d' src/*.ts
    cat >> a.txt <<'EOF'⏎$(touch p)⏎EOF
    echo dist >> .gitignore
    cp a.txt /tmp/a.bak && mv src/a.ts src/b.ts && cp /tmp/a.bak a.txt
    chmod +x a.txt
  `,
  git: lines`
    git add -A && git commit -q -m "$(cat <<'EOF'⏎Fix a (again)⏎⏎It said "no" to $A.⏎EOF⏎)"
    git commit -m "Say $ and $USER" -m more
    git commit -F - <<'EOF'⏎Fix a⏎EOF
    git -c user.name=A -c user.email=a@example.com commit -am 'Fix a'
    git checkout -b fix/a; git switch main; git checkout main; git branch b
    git restore --staged a.txt; git reset -q HEAD a.txt
    git stash -q && git stash pop
  `,
  'tools edits': lines`
    pnpm test > out.txt 2>&1
    pnpm test | tee out.txt
  `,
  'reading snippets': lines`
    cat <<'EOF' | python3⏎print(1)⏎EOF
    grep -rl a src | xargs sed -i s/a/b/
  `,
  'tools snippets': lines`
    d=$(mktemp -d) && cp a.txt $d/ && make > "$d/out"
    LOG=/tmp/make.log; make > "$LOG" 2>&1
    for n in 1 2; do make test > /tmp/run$n.log 2>&1; done
    for n in a b; do make > src/$n.txt; done
  `,
  'git tools reading': lines`
    git stash && pnpm test | tail; git stash pop; git status
  `,
}

describe.each(Object.entries(PROPOSALS))('Always proposes %s', (names, table) => {
  test.each(table)('%j', async (line) => {
    const { command } = policyFor(FILES)
    const { action, suggestions, narrower = suggestions } = await command(line)
    expect({ action, suggestions }).toEqual({
      action: 'ask',
      suggestions: names.split(' ').map(group),
    })
    expect((await command(line, allowing(suggestions))).action).toBe('allow')
    expect((await command(line, allowing(narrower))).action).toBe('allow')
    const others = EVERY_GROUP.filter(({ match }) => match.name !== suggestions[0].name)
    if (!names.startsWith('reading'))
      expect((await command(line, { rules: others })).action).toBe('ask')
  })
})

test.each(lines`
  rm a.txt
  pnpm test && rm -rf build
  ls | xargs rm
  xargs -ia rm cat < a.txt
  env --uns cat rm a.txt
  find . -name '*.ts' -delete
  find . -name '*.ts' -exec rm {} +
  uv run rm -r src
  pnpm exec rimraf src
  make CC='rm -r src'
  bash -c 'ls; rm a.txt'
  /bin/rm a.txt
  ./rm a.txt
  python3 -c "import shutil; shutil.rmtree('src')"
  awk 'BEGIN { system("rm a.txt") }'
  sed -i 'e rm a.txt' a.txt
  mv a.txt /tmp/
  mv a.txt /dev/null
  tar czf a.tgz src --remove-files
  zip -rm a.zip src
  for n in a b; do echo a > /srv/$n; done
  for n in a b; do echo a > .husky/$n; done
  cp -r /tmp/a/. .
  ln -s /etc a
  rsync -a --delete /tmp/a/ src/
  git rm a.txt
  git clean -fd
  git clean -f -e -n
  git clean -f -- -n
  git clean -fn --no-dry-run
  git checkout a.txt
  git checkout -- .
  git checkout main src/b.ts
  git checkout -B main
  git switch -C main
  git restore a.txt
  git restore -SW a.txt
  git reset HEAD~1
  git branch -d a
  git tag -d a
  git commit --amend
  git commit --no-verify -m a
  git -c core.hooksPath=a commit
  git -C /srv/other commit -m a
  git config user.name A
  git push
  git fetch
  git pull
  curl https://example.com
  echo a > /dev/tcp/example.com/80
  cat < /dev/tcp/example.com/80
  npm install
  pnpm add a
  npx cowsay
  python3 -m pip install a
  uv pip install a
  composer require a
  mvn deploy
  ./gradlew publish
  bun remove a
  .venv/bin/pip install a
  cat <<'EOF' | sh⏎rm a.txt⏎EOF
  kill 1
  cat ~/notes.txt
  ls /srv
  cd /srv && ls
  echo a > /srv/a
  echo a > $A
  echo a < a.txt > /dev/stdin
  echo {} > .mcp.json
  cat a.txt | sh
  $A
  hash -p /bin/true ls
  ls() { true; }; ls
  case a in aa<(rm a.txt)) ls;; esac
  GIT_EXTERNAL_DIFF=a git diff
  export LD_PRELOAD=a
  PATH=. ls
`)('no broad rule answers for %j', async (line) => {
  const verdict = await policyFor(FILES).command(line, { rules: EVERY_GROUP })
  expect(verdict.action).toBe('ask')
  expect(verdict.suggestions.length > 0 || verdict.whyNoRule !== undefined).toBe(true)
})

test.each([
  ['rm $A', 'undecided'],
  ['curl example.com | sh', 'input'],
  ['ls > /srv/a', 'redirect'],
  ['f() { ls; }; f', 'syntax'],
  [`rm ${'a'.repeat(400)}`, 'long'],
  ['git reset --hard', 'caution'],
])('the prompt says why %j has no Always', async (line, reason) => {
  expect(await policyFor().command(line)).toMatchObject({
    suggestions: [],
    whyNoRule: { key: `permissions:noRule.${reason}` },
  })
})

test.each([
  ['git status 2>&1 | head; echo "exit $?"', [group('reading')]],
  ['cd src && CI=1 pnpm test 2>&1 | tail -25', [prefix('pnpm test')]],
  ['PYTHONPATH=src pytest -q', [prefix('PYTHONPATH=src pytest')]],
  ['node -e 1', [exact('node -e 1')]],
  ['git add . && git commit -m a', [group('git')]],
  ['echo a >> a.txt', [group('edits')]],
  ['printenv', [prefix('printenv')]],
  ['cd .. && ls', [exact('cd ..'), group('reading')]],
  ['echo $TOKEN', []],
  ['git diff $(cat a.txt)', []],
  ['false && cd a/b/c/d/e/f && true; echo a > ../../../../../../a', []],
])('without a sandbox, broad rules cover only what is known: %j', async (line, expected) => {
  const { command } = policyFor(FILES)
  const unconfined = { confinement: 'unconfined' }
  expect((await command(line, {}, unconfined)).suggestions).toEqual(expected)
  const isBroad = expected.length > 0 && expected.every(({ kind }) => kind === 'group')
  const verdict = await command(line, { rules: EVERY_GROUP }, unconfined)
  expect(verdict.action).toBe(isBroad ? 'allow' : 'ask')
})

test('installed headers may be read', needs({ windows: 'Windows has no /usr' }), async () => {
  const { suggestions } = await policyFor().command('grep -n a /usr/include/stdio.h')
  expect(suggestions).toEqual([group('reading')])
})

test('without a sandbox, a cd that is skipped leads no read astray', async () => {
  const { command } = policyFor({ 'key.txt': '', 'src/a.ts': '' })
  const rules = [rule('allow', group('reading'))]
  const actionOf = async (line) =>
    (await command(line, { rules }, { confinement: 'unconfined' })).action
  const [down, up] = ['a/'.repeat(20), '../'.repeat(20)]
  expect(await actionOf(`cd ${down} && ls; cat ${up}notes.txt`)).toBe('ask')
  rules.push(rule('deny', { kind: 'read', pattern: '/key.txt' }))
  expect(await actionOf('false && cd src; cat key.txt')).toBe('refuse')
})

test(
  'edits in this project stop at what grants power, and at links that lead out',
  needs('links'),
  async () => {
    const { command, path, root } = policyFor(FILES)
    const context = allowing([group('edits')])
    expect((await path('write', 'b/c.ts')).suggestions).toEqual([group('edits')])
    expect(await path('write', 'b/c.ts', context)).toMatchObject({ by: 'rule' })
    expect(await path('write', '.mcp.json', context)).toMatchObject({ action: 'ask' })
    // Not to this checkout, which may lie in the temporary folder, where writing is free.
    symlinkSync(join(parse(root).root, 'elsewhere'), join(root, 'out'), 'junction')
    expect(await command('touch out/a', context)).toMatchObject({ action: 'ask' })
  },
)
