// Each command runs in a scratch repository, and what it did is held against what the prompt says.
import { execFileSync, spawnSync } from 'node:child_process'
import { lstatSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parseCommandLine } from '../../../src/main/policy/command/command-line.ts'
import { ACTIVITIES, PROGRAMS } from '../../../src/main/policy/command/programs.ts'
import { explainCommand } from '../../../src/main/policy/explain.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { commandIn, lines } from './support.ts'

const SETUP = `git init -q -b main; git config user.name A; git config user.email a@example.invalid
rm -r .git/hooks; mkdir src copy; printf 'b 1\\na 2\\n' | tee a.txt b.txt c.txt src/d.txt copy/old.txt
git add .; git commit -qm one; git branch old; git tag v1
echo two >> c.txt; git commit -qam two
echo patched >> c.txt; git diff > c.patch; git stash -q
tar -cf src.tar src; gzip -k c.txt
echo edited >> a.txt; echo staged >> b.txt; git add b.txt; echo '{"a":1}' > new.json`

const COMMANDS = lines`
  echo a; printf a; pwd; seq 2; basename a/b; dirname a/b; expr 1 + 1; yes | head -1
  true; false; :; set -e; sleep 0; wait; for a in b; do continue; break; done; exit 0
  cd src; pushd ..; popd; test -f d.txt
  whoami; id; uname; which ls; type ls; ps; df .; free; nproc; uptime; printenv PWD; date
  ls; dir; du; stat a.txt; realpath a.txt; readlink -f a.txt; find . -name '*.txt'
  cat a.txt; tac a.txt; wc a.txt; rev a.txt; nl -b a a.txt; fold -w 2 a.txt; expand a.txt
  head -n 1 a.txt; tail -n 1 a.txt; cut -d ' ' -f 1 a.txt; paste -d , a.txt b.txt; tr a b < a.txt
  diff -U 1 a.txt b.txt; cmp a.txt b.txt; comm c.txt c.txt; od -A n a.txt; zcat c.txt.gz
  cksum a.txt; md5sum a.txt; sha1sum a.txt; sha256sum a.txt; sha512sum a.txt
  sort -k 2 a.txt; uniq a.txt; awk -F ' ' '{ print $1 }' a.txt; sed -n -e 1p -e 2p a.txt
  grep -e a -e b a.txt; egrep -A 1 a a.txt; fgrep a a.txt
  tar -tf src.tar; rm --help; kill -0 $$
  sort -o out a.txt
  uniq a.txt b.txt
  find . -name 'd.*' -fprint out
  find src -name 'd.*' -delete
  sed -i -e s/a/x/ -e s/b/y/ c.txt
  mkdir -p made/deep
  mkdir -p src
  touch made
  touch a.txt
  rm a.txt
  rm -f missing
  rm -r src
  rm -f src
  rmdir src
  unlink a.txt
  cp a.txt made
  cp a.txt b.txt
  cp -n a.txt b.txt
  cp a.txt src
  mv a.txt b.txt
  mv -n a.txt b.txt
  ln -s nothing made
  ln -s a.txt b.txt
  ln -sf a.txt b.txt
  install -d made
  chmod +x a.txt
  chmod -w a.txt
  echo a | tee made
  echo a | tee -a a.txt
  truncate -s 1 a.txt
  dd if=a.txt of=made
  rsync -a src/ copy/
  rsync -a --delete src/ copy/
  rsync -an --delete src/ copy/
  git status; git diff; git log; git show; git blame c.txt; git shortlog HEAD; git describe --tags
  git rev-parse HEAD; git rev-list HEAD; git ls-files; git ls-tree HEAD; git cat-file -p HEAD
  git merge-base main old; git grep a; git show-ref; git for-each-ref; git check-ignore a; git version
  git check-attr -a a.txt; git name-rev HEAD; git cherry old; git diff-tree HEAD; git count-objects
  git range-diff old..main old..main; git show-branch; git reflog; git stash list; git stash show
  git branch; git branch -vv; git branch --list 'o*'; git branch --contains old; git tag; git tag -l 'v*'
  git config user.name; git config --list; git remote -v; git worktree list; git submodule status
  git diff --output=out
  git add a.txt
  git add -n a.txt
  git commit -m "$(cat <<'EOF'⏎Say why⏎⏎It's (much) better.⏎EOF⏎)"
  git commit --dry-run
  git commit -m --dry-run
  git branch new
  git branch -D old
  git tag v2
  git tag -d v1
  git config user.name B
  git reset
  git reset --hard
  git restore a.txt
  git restore --staged b.txt
  git restore --staged --worktree b.txt
  git checkout a.txt
  git checkout -- a.txt
  git checkout old c.txt a.txt
  git checkout old
  git checkout -b new
  git checkout -b new old
  git switch old
  git switch -c new
  git clean -n
  git clean -fdn
  git clean -f
  git clean -f -e -n
  git apply --check c.patch
  git apply --stat c.patch
  git apply --stat --apply c.patch
  git apply --cached c.patch
  git apply c.patch
  git rm c.txt
  git rm -n c.txt
  git rm --cached c.txt
  git mv c.txt made
  git mv -n c.txt made
  git stash
  git stash pop
  git stash drop
  git stash push -m drop
  git stash push -m list
`

/** Not on every machine that runs this test. Cmdlets are tried in powershell-truth.test.ts. */
const ELSEWHERE =
  /^[a-z]+-[a-z]+$|^(tree|fd|fdfind|rg|jq|xxd|file|strings|hexdump|column|shasum|[gm]awk)$/

const bash = (script, cwd) =>
  spawnSync('bash', ['--norc', '-c', script], {
    cwd,
    encoding: 'utf8',
    env: { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: '1' },
  })

function stateOf(root) {
  const files = new Map()
  for (const name of readdirSync(root, { recursive: true, encoding: 'utf8' })) {
    if (name.startsWith('.git')) continue
    const stats = lstatSync(join(root, name))
    const text = stats.isFile() ? readFileSync(join(root, name), 'utf8') : ''
    files.set(name, { text, stamp: stats.isDirectory() ? '' : `${stats.mode} ${stats.mtimeMs}` })
  }
  const git = 'git ls-files -s; git show-ref --head; cat .git/HEAD .git/config .git/logs/refs/stash'
  return { files, git: bash(git, root).stdout }
}

function observe(line, root) {
  const before = stateOf(root)
  bash(line, root)
  const after = stateOf(root)
  const old = [...before.files]
  const isDifferent = ([name, file]) =>
    JSON.stringify(after.files.get(name)) !== JSON.stringify(file)
  const texts = [...after.files.values()].map(({ text }) => text).join()
  const isLost = (word) =>
    !texts.includes(word) && !bash('git stash show -p', root).stdout.includes(word)
  return {
    removed: old.some(([name]) => !after.files.has(name)),
    replaced: old.some((entry) => after.files.has(entry[0]) && isDifferent(entry)),
    created: [...after.files.keys()].some((name) => !before.files.has(name)),
    lost: isLost('edited') || isLost('staged'),
    git: before.git !== after.git,
  }
}

/** For each sentence: what must have happened, and what else it lets the person expect. */
const ANY_FILE = ['removed', 'replaced', 'created']
const SENTENCES = {
  creates: { must: ['created'] },
  writes: { must: ANY_FILE, may: ['lost'] },
  changes: { must: ['replaced'] },
  overwrites: { must: ['replaced'], may: ['lost'] },
  moves: { must: ['removed'] },
  deletes: { must: ['removed'], may: ['lost'] },
  deletesUnknown: { must: ['removed'] },
  syncDeletes: { must: ['removed'] },
  gitRecords: { must: ['git'] },
  gitSettings: { must: ['git'] },
  gitForgets: { must: ['git'] },
  gitUpdatesFiles: { must: ANY_FILE },
  gitCleans: { must: ['removed'] },
  gitDiscards: { must: ['lost'], may: ['replaced', 'git'] },
  gitMayDiscard: { must: ['lost'], may: ['replaced'] },
  gitResets: { must: ['lost'], may: ['replaced', 'git'] },
}

let template
function scratch() {
  const root = tempFolder()
  if (template) execFileSync('tar', ['-x'], { cwd: root, input: template })
  else {
    expect(bash(`set -e; ${SETUP}`, root)).toMatchObject({ status: 0 })
    template = execFileSync('tar', ['-c', '.'], { cwd: root })
  }
  bash('git update-index -q --refresh', root)
  return root
}

test.each(COMMANDS)('%j', needs('gnuTools'), async (line) => {
  const root = scratch()
  const { parts } = await explainCommand(commandIn(root, line), root)
  const consequences = parts.flatMap((part) => part.consequences)
  const said = consequences.map(({ words }) => words.key.split('.').at(-1))
  expect(said).not.toContain('unknown')
  expect(consequences.map(({ kind }) => kind)).not.toContain('network')
  for (const { words } of consequences.filter(({ words }) => words.key.endsWith('.reads'))) {
    for (const path of words.params.paths.split(', ')) lstatSync(join(root, path))
  }

  const happened = Object.entries(observe(line, root)).flatMap(([what, did]) => (did ? what : []))
  const claims = said.filter((key) => key in SENTENCES)
  const untrue = claims.filter(
    (key) => !SENTENCES[key].must.some((what) => happened.includes(what)),
  )
  const told = claims.flatMap((key) => Object.values(SENTENCES[key]).flat())
  const untold = happened.filter((what) => !told.includes(what))
  expect({ said, untrue, untold }).toEqual({ said, untrue: [], untold: [] })
})

test('every program that the table calls a reader is tried above', async () => {
  const { withInner } = await parseCommandLine(commandIn(tempFolder(), COMMANDS.join('\n')))
  const tried = withInner.flatMap(({ words: [a, b] }) => [a?.text, `${a?.text} ${b?.text}`])
  const onlyReads = ({ does }) => does?.every((name) => /reads|harmless/.test(ACTIVITIES[name]))
  const readers = [...PROGRAMS].filter(([, program]) => onlyReads(program)).map(([name]) => name)
  expect(readers.filter((name) => !tried.includes(name) && !ELSEWHERE.test(name))).toEqual([])
})
