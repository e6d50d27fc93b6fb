import type { Consequence } from '../../../shared/approvals.ts'
import type { OptionNames } from './options.ts'
import { SED_VALUED } from './text-scripts.ts'

/** What a program does as a whole. Each has a sentence in the locale, under `does`. */
export const ACTIVITIES = {
  prints: 'harmless',
  waits: 'harmless',
  changesDirectory: 'harmless',
  steersShell: 'harmless',
  filters: 'reads',
  lists: 'reads',
  searches: 'reads',
  inspects: 'reads',
  checks: 'reads',
  gitReads: 'reads',
  gitRecords: 'writes',
  gitUpdatesFiles: 'writes',
  gitSettings: 'writes',
  unpacks: 'writes',
  gitDiscards: 'deletes',
  gitMayDiscard: 'deletes',
  gitCleans: 'deletes',
  syncDeletes: 'deletes',
  gitResets: 'irreversible',
  gitForgets: 'irreversible',
  gitForcePushes: 'irreversible',
  publishes: 'irreversible',
  gitFetches: 'network',
  gitPushes: 'network',
  connects: 'network',
  downloadsPackages: 'network',
  installs: 'unknown',
  runsProject: 'unknown',
  runsHooks: 'unknown',
  signals: 'unknown',
  unknown: 'unknown',
} satisfies Record<string, Consequence['kind']>
export type Activity = keyof typeof ACTIVITIES

export type FileAction = 'reads' | 'creates' | 'changes' | 'overwrites' | 'deletes' | 'moves'

export interface Program {
  does?: Activity[]
  /** What happens to its operands. `copies` reads them and `moves` moves them, onto the last. */
  operands?: FileAction | 'copies'
  /** Operands before the files, such as a pattern or a mode. */
  leading?: number
  /** Options that give that pattern or mode, so that every operand is a file. */
  replacesLeading?: OptionNames
  /** Options whose value is the next word. */
  valued?: OptionNames
  /** Options whose value is a file that gets read. */
  inputs?: OptionNames
  /** Options whose value is a file that gets overwritten. */
  outputs?: OptionNames
  /** Options that make it run other programs or write elsewhere. */
  risky?: OptionNames
  /** How many words a suggested rule keeps. Left out, the rule is the exact command. */
  prefix?: number
  /** The entry that replaces this one when one of these options or words is there. The first match holds. */
  when?: Record<OptionNames, Program>
}

const filter: Program = { does: ['filters'], prefix: 1 }
const reader: Program = { ...filter, operands: 'reads' }
const search: Program = {
  ...reader,
  does: ['searches'],
  leading: 1,
  replacesLeading: '-e -f --regexp --file --files',
  inputs: '-f --file',
}
const sed: Program = {
  leading: 1,
  valued: SED_VALUED,
  replacesLeading: '-e -f --expression --file',
}
const gitReader: Program = {
  does: ['gitReads'],
  inputs: '--contents --ignore-revs-file --exclude-from',
  outputs: '--output',
  risky: '--output --ext-diff --textconv --no-index',
  prefix: 2,
}
const forgets: Program = { does: ['gitForgets'] }
const remote = '--upload-pack --receive-pack --exec --config --template'
const project: Program = { does: ['runsProject'] }
const scriptOptions = '--script-shell --node-options --prefix --userconfig --dir --cwd'
const install: Program = { does: ['downloadsPackages', 'installs'] }

/** Keys list names with commas between them; a name may include a subcommand. */
const TABLE: Record<string, Program> = {
  'true, false, :, exit, set, break, continue': { does: ['steersShell'], prefix: 1 },
  test: { does: ['inspects'], risky: '-v -R -w', prefix: 1 },
  'echo, expr, pwd, seq, basename, dirname, yes, write-output, write-host, get-location': {
    does: ['prints'],
    prefix: 1,
  },
  printf: { does: ['prints'], risky: '-v', prefix: 1 },
  'sleep, wait, start-sleep': { does: ['waits'], risky: '-p', prefix: 1 },
  'cd, pushd, popd, set-location, push-location, pop-location': { does: ['changesDirectory'] },
  'whoami, id, uname, which, type, ps, df, free, nproc, uptime, printenv, realpath, readlink': {
    does: ['inspects'],
    prefix: 1,
  },
  date: { does: ['inspects'], risky: '-s --set', prefix: 1 },
  'ls, dir, du, stat, get-childitem, get-item, test-path, resolve-path': {
    does: ['lists'],
    prefix: 1,
  },
  tree: { does: ['lists'], outputs: '-o', risky: '-o -R', prefix: 1 },
  find: {
    does: ['lists'],
    outputs: '-fprint -fprint0 -fprintf -fls',
    risky: '-exec -execdir -ok -okdir -delete -writable -fprint -fprint0 -fprintf -fls',
    prefix: 1,
  },
  'fd, fdfind': { does: ['lists'], risky: '-x -X --exec --exec-batch', prefix: 1 },
  'cat, tac, wc, comm, rev, zcat, cksum, md5sum, sha1sum, sha256sum, sha512sum, get-content':
    reader,
  'get-filehash': reader,
  'select-string': { ...reader, does: ['searches'] },
  'where-object, foreach-object, select-object, sort-object, group-object, measure-object': filter,
  'format-table, format-list, out-string, out-null, out-host, convertfrom-json, convertto-json':
    filter,
  'get-date, get-command': { does: ['inspects'], prefix: 1 },
  'diff, cmp': { ...reader, valued: '-U -C -x -I -n --exclude --label' },
  'od, hexdump, strings, shasum': { ...reader, valued: '-A -t -N -j -n -s -a' },
  'nl, fold, expand, column': { ...reader, valued: '-b -w -s -v -c' },
  paste: { ...reader, valued: '-d' },
  file: { ...reader, risky: '-C --compile' },
  'awk, gawk, mawk': {
    does: ['filters'],
    operands: 'reads',
    leading: 1,
    valued: '-F -v -f',
    replacesLeading: '-f',
  },
  xxd: { does: ['filters'], operands: 'overwrites', leading: 1, valued: '-l -s -c -g' },
  'head, tail': { ...reader, valued: '-n -c' },
  cut: { ...reader, valued: '-d -f -c -b' },
  tr: filter,
  jq: { ...reader, leading: 1 },
  sort: {
    ...reader,
    valued: '-k -t -o -S -T',
    outputs: '-o --output',
    risky: '-o --output --compress-program',
  },
  uniq: { does: ['filters'], operands: 'overwrites', leading: 1, valued: '-f -s -w' },
  'grep, egrep, fgrep': {
    ...search,
    valued: '-A -B -C -m -e -f --regexp --file --include --exclude --exclude-dir',
  },
  rg: {
    ...search,
    valued: '-A -B -C -m -e -f -r -g -t -T --regexp --file --glob --type --ignore-file',
    risky: '--pre --hostname-bin',
  },
  sed: {
    ...sed,
    does: ['filters'],
    operands: 'reads',
    when: { '-i --in-place': { ...sed, operands: 'changes' } },
  },
  perl: {
    does: ['unknown'],
    when: { '-i': { does: ['unknown'], operands: 'changes', valued: '-e' } },
  },

  mkdir: { operands: 'creates', valued: '-m', prefix: 1 },
  touch: { operands: 'creates', valued: '-d -r -t' },
  'rm, rmdir, unlink, shred, rimraf, remove-item, ri, del, erase, rd': { operands: 'deletes' },
  'cp, copy, copy-item': { operands: 'copies', valued: '-t -S' },
  'ln, install': { operands: 'copies', valued: '-t -S -m -o -g' },
  'mv, move, move-item, rename-item': { operands: 'moves', valued: '-t -S' },
  'chmod, chown, chgrp': {
    operands: 'changes',
    leading: 1,
    replacesLeading: '-x -w -r --reference',
  },
  tee: { operands: 'overwrites', when: { '-a --append': { operands: 'changes' } } },
  truncate: { operands: 'overwrites', valued: '-s -r --size' },
  'set-content, clear-content, out-file, tee-object': {
    operands: 'overwrites',
    when: { '-Append': { operands: 'changes' } },
  },
  'add-content': { operands: 'changes' },
  'new-item': {
    operands: 'creates',
    when: { '-ItemType:directory': { operands: 'creates' }, '-Force': { operands: 'overwrites' } },
  },
  dd: { does: ['filters'], outputs: 'of=' },
  'mkfs, mke2fs, mkswap, wipefs, blkdiscard, fdisk, sfdisk, sgdisk, gdisk, parted, diskutil': {
    does: ['unknown'],
    operands: 'overwrites',
    valued: '-t -L',
    when: { '--list -l list info print': { does: ['unknown'] } },
  },
  tar: {
    does: ['unknown'],
    when: {
      '-x --extract': {
        does: ['unpacks'],
        outputs: '-C --directory',
        risky: '-I --to-command --use-compress-program --checkpoint-action',
      },
      '-c --create': { does: ['unknown'], outputs: '-f --file' },
    },
  },
  unzip: { does: ['unpacks'], outputs: '-d' },
  'kill, pkill, killall, taskkill, stop-process': { does: ['signals'] },

  curl: {
    does: ['connects'],
    outputs: '-o --output -D --dump-header -c --cookie-jar',
    risky: '-K --config -O --remote-name',
  },
  wget: { does: ['connects', 'unpacks'], outputs: '-O --output-document', risky: '-e --execute' },
  'invoke-webrequest, invoke-restmethod, iwr, irm': { does: ['connects'], outputs: '-OutFile' },
  'ping, dig, nslookup, host': { does: ['connects'] },
  'ssh, sftp, ftp, telnet, nc, ncat, socat, gh': {
    does: ['connects', 'unknown'],
  },
  'scp, rsync': { does: ['connects', 'unknown'], operands: 'copies', valued: '-e -i --exclude' },

  'git status, git diff, git log, git show, git blame, git shortlog, git describe': gitReader,
  'git rev-parse, git rev-list, git ls-files, git ls-tree, git cat-file, git merge-base': gitReader,
  'git show-ref, git for-each-ref, git check-ignore, git check-attr, git name-rev, git cherry':
    gitReader,
  'git diff-tree, git range-diff, git count-objects, git show-branch, git version': gitReader,
  'git worktree, git submodule': { does: ['unknown'] },
  'git grep': {
    ...gitReader,
    inputs: '-f',
    risky: '-O --open-files-in-pager --textconv --no-index',
  },
  'git add': {
    does: ['gitRecords'],
    inputs: '--pathspec-from-file',
    risky: '-e --edit',
    prefix: 2,
  },
  'git init': { does: ['gitRecords'], risky: '--template' },
  'git commit': {
    does: ['gitRecords', 'runsHooks'],
    inputs: '--file -F --pathspec-from-file',
    risky: '--amend',
    prefix: 2,
  },
  'git branch': {
    does: ['gitRecords'],
    when: { '-D -M -C -f --force': forgets, '--show-current': { does: ['gitReads'] } },
  },
  'git tag, git update-ref': {
    does: ['gitRecords'],
    inputs: '--file -F',
    when: { '-d --delete -f --force': forgets },
  },
  'git stash': {
    does: ['gitRecords', 'gitUpdatesFiles'],
    when: { 'drop clear': forgets, 'list show': { ...gitReader, prefix: 3 } },
  },
  'git reflog': { does: ['gitReads'], when: { 'expire delete drop': forgets } },
  'git gc': { does: ['gitRecords'], when: { '--prune': forgets } },
  'git prune, git filter-branch, git filter-repo': forgets,
  'git reset': { does: ['gitRecords'], when: { '--hard': { does: ['gitResets'] } } },
  'git restore': { does: ['gitDiscards'] },
  'git checkout, git switch': {
    does: ['gitUpdatesFiles', 'gitRecords'],
    when: { '-- . -f --force --discard-changes': { does: ['gitDiscards'] } },
  },
  'git clean': { does: ['gitCleans'], when: { '-ff': { does: ['gitCleans', 'gitForgets'] } } },
  'git merge, git rebase, git cherry-pick, git revert, git am': {
    does: ['gitUpdatesFiles', 'gitRecords', 'runsHooks'],
    risky: '-x --exec -s --strategy',
  },
  'git apply': { does: ['gitUpdatesFiles'] },
  'git rm': {
    operands: 'deletes',
    does: ['gitRecords'],
    when: { '--cached': { does: ['gitRecords'] } },
  },
  'git mv': { operands: 'moves', does: ['gitRecords'] },
  'git config, git remote': { does: ['gitSettings'] },
  'git fetch': { does: ['gitFetches'], risky: remote, prefix: 2 },
  'git pull, git clone': { does: ['gitFetches', 'gitUpdatesFiles'], risky: `${remote} -u -c` },
  'git push': {
    does: ['gitPushes', 'runsHooks'],
    risky: remote,
    when: {
      '-f -d --force --force-with-lease --delete --mirror --prune': { does: ['gitForcePushes'] },
    },
  },

  'npm test, pnpm test, yarn test, bun test, npm start, pnpm build, yarn build, pnpm lint, yarn lint':
    { ...project, risky: scriptOptions, prefix: 2 },
  'npm run, pnpm run, yarn run, bun run': { ...project, risky: scriptOptions, prefix: 3 },
  'cargo build, cargo test, cargo check, cargo clippy, cargo fmt': {
    ...project,
    risky: '--config',
    prefix: 2,
  },
  'go build, go test, go vet, go fmt': { ...project, risky: '-exec -toolexec -vettool', prefix: 2 },
  'dotnet build, dotnet test, mvn test, gradle test, swift build, swift test': {
    ...project,
    prefix: 2,
  },
  'pytest, vitest, jest, tsc, eslint, prettier, ruff, mypy': { ...project, prefix: 1 },
  'python pytest, python3 pytest, python unittest, python3 unittest': { ...project, prefix: 3 },
  'make, cmake, ninja, mvn, gradle, cargo run, go run': project,
  'npm install, npm i, npm ci, npm add, npm update, pnpm install, pnpm i, pnpm add': install,
  'yarn install, yarn add, bun install, bun add, pip install, pip3 install, uv add, uv sync':
    install,
  'cargo install, go get, go install, gem install, bundle install, brew install, poetry install':
    install,
  'npx, bunx, uvx, pnpm dlx, npm exec': { does: ['downloadsPackages', 'unknown'] },
  'npm publish, pnpm publish, yarn publish, cargo publish, twine upload, gem push, docker push': {
    does: ['connects', 'publishes'],
  },
}

export const PROGRAMS = new Map(
  Object.entries(TABLE).flatMap(([names, program]) =>
    names.split(', ').map((name) => [name, program] as const),
  ),
)

/** Options that stand before a subcommand and take a value. */
export const GLOBAL_OPTIONS = '-C -c --git-dir --work-tree --namespace --prefix --filter --cwd'
