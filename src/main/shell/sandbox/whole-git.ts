// Git takes a file that it cannot write for a warning, and leaves its work half done. So a script
// stands before it in the sandbox, and refuses such a command before it starts. The script protects
// nothing: the mounts do that. It must work in bash 3.2.
import { dirname } from 'node:path'
import type { Glob } from './denied.ts'
import { WOULD_WRITE } from './git-writes.ts'

/** Linux starts no program that has a variable of over 128 kB. */
const MAX_BYTES = 64_000

/** Folders take the place of the deepest paths until the list is short enough. */
function shortened(paths: string[]): string[] {
  if (Buffer.byteLength(paths.join('\n')) <= MAX_BYTES) return paths
  const depthOf = (path: string) => path.split('/').length
  const deepest = Math.max(...paths.map(depthOf))
  return shortened([
    ...new Set(paths.map((path) => (depthOf(path) === deepest ? dirname(path) : path))),
  ])
}

const literally = (text: string): string =>
  text.replace(/[.$*+?(){}|[\]\\^\n]/g, (sign) => (/[\]\\^\n]/.test(sign) ? '.' : `[${sign}]`))

/** For awk. It may match more than the glob does, but never less. */
function expressionOf({ base, glob }: Glob): string {
  const rest = glob.replace(/\*\*\/|\*\*|[@!+?*]?[{[(].*[}\])][+?*]?|\\.|[^]/g, (part) => {
    if (part === '**/') return '(.*/)?'
    if (part === '*' || part === '?') return '[^/]*'
    return part.length > 1 ? '.*' : literally(part)
  })
  return `^${literally(base.replace(/\/$/, ''))}/${rest}/`
}

/** One rule on a line: `-` and a read-only path, `+` and a writable one, or `~` and an expression. */
export const readOnlyVariable = (readOnly: string[], writable: string[], unwritable: Glob[]) => ({
  COUNTERSIGN_READ_ONLY: [
    ...shortened(readOnly).map((path) => `-${path}`),
    ...writable.map((path) => `+${path}`),
    ...unwritable.map((glob) => `~${expressionOf(glob)}`),
  ].join('\n'),
})

/** No function can shift its caller's words. */
const TAKE_GLOBAL_OPTIONS = `while [[ $1 == -* ]]; do
  case $1:$2 in -C:/*) directory=$2 ;; -C:*) directory+=/$2 ;; esac
  case $1 in -C | -c | --git-dir | --work-tree | --namespace) global+=("$1"); shift ;; esac
  global+=("$1"); shift
done`

export const WHOLE_GIT_SCRIPT = `
all=("$@") global=() directory=.
${TAKE_GLOBAL_OPTIONS}
run() { exec "$real" "\${all[@]}"; }
# Bash reads no further than it runs. No alias can take the name of one of git's own commands.
case $1 in
  '' | status | diff | log | show | add | commit | rev-parse | ls-files | config | branch | tag) run ;;
  describe | rev-list | cat-file | ls-tree | for-each-ref | show-ref | symbolic-ref | merge-base) run ;;
  fetch | push | clone | init | remote | ls-remote | grep | blame | check-ignore | diff-index) run ;;
  submodule) [[ $* == *deinit* || $* == *absorbgitdirs* ]] || run ;;
  switch | checkout) [[ $# == 3 && $2 == -[bBcC] ]] && run ;;
esac

ask() { "$real" "\${global[@]}" -c core.quotepath=false -c diff.relative=false --no-pager "$@" 2>/dev/null; }
refuse() {
  echo "git $verb did nothing: $1. Run it with outside: true; the user is asked." >&2
  exit 1
}

writes_files() {
  [[ ' switch checkout restore reset merge pull rebase cherry-pick revert am apply stash clean rm mv bisect worktree submodule ' == *" $verb "* ]]
}

verb=$1 verb_at=\${#global[@]}; shift
for _ in 1 2 3 4; do
  writes_files && break
  alias=$(ask config "alias.$verb") || run
  if [[ $alias == '!'* ]]; then
    # Git puts its own folder first on the PATH of a shell alias.
    export COUNTERSIGN_SCRIPTS=\${0%/*}
    exec "$real" "\${global[@]}" -c "alias.$verb=!PATH=\\$COUNTERSIGN_SCRIPTS:\\$PATH; \${alias#!}" "\${all[@]:verb_at}"
  fi
  set -- $alias "$@"
  ${TAKE_GLOBAL_OPTIONS}
  verb=$1; shift
done
writes_files || run

# The options that take a value, which may be the next word.
case $verb in
  checkout | worktree) valued=bB ;; switch) valued=cC ;; restore) valued=s ;; stash) valued=m ;;
  merge) valued=sXmF ;; pull) valued=sXo ;; rebase) valued=sXxC ;; cherry-pick | revert) valued=Xm ;;
  clean) valued=e ;; am | apply) valued=pC ;; *) valued= ;;
esac
long_valued=' source onto create force-create message file strategy strategy-option mainline exec '
long_valued+='reason directory include exclude whitespace patch-format conflict cleanup depth '
[ "$verb" = worktree ] || long_valued+='orphan '
take() {
  [ "$2" = false ] && options+="--no-\${1#--} " || options+="$1 "
  case $1 in
    -s | --source | --strategy) source=$2 ;;
    --onto) onto=$2 ;;
    -p | -e | --directory | --include | --exclude) placing+=("$1" "$2") ;;
  esac
}

options=' ' operands=() paths=() placing=() source= onto=
while [ $# -gt 0 ]; do
  case $1 in
    --) shift; paths=("$@"); break ;;
    -) [[ $verb == am || $verb == apply ]] && operands+=(-) || operands+=('@{-1}') ;;
    --*=*) take "\${1%%=*}" "\${1#*=}" ;;
    --*) if [[ $long_valued == *" \${1#--} "* ]]; then take "$1" "$2"; shift; else options+="$1 "; fi ;;
    -*)
      for ((at = 1; at < \${#1}; at++)); do
        letter=\${1:at:1} rest=\${1:at+1}
        if [[ $valued == *"$letter"* ]]; then
          take "-$letter" "\${rest:-$2}"
          [ -n "$rest" ] || shift
          break
        fi
        options+="-$letter "
        # The rest names a signing key.
        [[ $letter == S && $verb != restore && $verb != stash ]] && break
      done ;;
    *) operands+=("$1") ;;
  esac
  shift
done
has() { local option; for option; do [[ $options == *" $option "* ]] && return; done; false; }
has -h --help --dry-run && run

case $verb:\${operands[0]} in
  worktree:add)
    each=\${operands[1]}
    [[ $each == /* ]] || each=$directory/$each
    until [ -d "$each" ]; do each=$(dirname "$each"); done
    # What is made in the home folder itself goes to a private layer.
    [ -w "$each" ] && { ! [ "$each" -ef "$HOME" ] || [ -e "$HOME/.git" ]; } ||
      refuse "the sandbox cannot make a working tree in $(cd "$each" && pwd)" ;;
  worktree:remove | worktree:move)
    for record in "$(ask rev-parse --path-format=absolute --git-common-dir)"/worktrees/*/gitdir; do
      [ -f "$record" ] && ! [ -w "$record" ] && read -r link <"$record" || continue
      [[ $link -ef \${operands[1]}/.git || $link == */"\${operands[1]%/}"/.git ]] &&
        refuse 'the sandbox keeps a working tree and its record in place'
    done ;;
  worktree:prune)
    has -n || [ -z "$("$real" "\${global[@]}" worktree prune -n 2>&1)" ] ||
      refuse "the sandbox keeps a working tree's record in place" ;;
  submodule:deinit | submodule:absorbgitdirs) refuse 'the sandbox keeps a submodule in place' ;;
esac

[[ -z $COUNTERSIGN_READ_ONLY || $verb == submodule || $verb == worktree ]] && run

# Of the names that it reads, prints the first that cannot be written. The longest path decides.
# An expression is for what git would create, so it does not concern the packages that clean removes.
read_only() {
  TOP=$top awk -v verb="$verb" 'BEGIN {
      count = split(ENVIRON["COUNTERSIGN_READ_ONLY"], rules, "\\n")
      for (at = 1; at <= count && verb != "clean"; at++)
        if (rules[at] ~ /^~/) matching = matching (matching == "" ? "" : "|") tolower(substr(rules[at], 2))
    }
    $0 != "" && !seen[$0]++ {
      path = ENVIRON["TOP"] "/" $0 "/"; best = ""
      for (at = 1; at <= count; at++)
        if (index(path, substr(rules[at], 2) "/") == 1 && length(rules[at]) > length(best)) best = rules[at]
      if ((best ~ /^-/ || (matching != "" && tolower(path) ~ matching)) && ++found <= 5) print
    }'
}
${WOULD_WRITE}
# A patch from a pipe can be read only once, so the check and git both get a copy.
if [[ $verb == am || $verb == apply ]]; then
  operands+=("\${paths[@]}") copies=()
  # An am that has stopped halfway reads no new patch.
  [[ \${#operands[@]} -gt 0 || -t 0 ]] ||
    [[ $verb == am && -d $(ask rev-parse --path-format=absolute --git-path rebase-apply) ]] ||
    has --continue --quit --abort --skip || operands=(-)
  for at in "\${!operands[@]}"; do
    each=\${operands[at]}
    [[ $each == - || $each == /dev/* || -p $each ]] || continue
    trap 'rm -f "\${copies[@]}"' EXIT
    run() { "$real" "\${all[@]}"; exit; }
    copy=$(mktemp) && copies+=("$copy") && cat -- "$each" >"$copy" || exit
    operands[at]=$copy
    [ "$each" = - ] && exec <"$copy" && continue
    for word in "\${!all[@]}"; do [ "\${all[word]}" != "$each" ] || all[word]=$copy; done
  done
fi

names=$(would_write </dev/null)
[ -n "$names" ] && top=$(ask rev-parse --show-toplevel) || run
blocked=$(read_only <<<"$names")
[ -n "$blocked" ] || run
[[ $verb == switch || $verb == checkout || $verb == merge ]] && is_tree "\${operands[0]}" &&
  ask diff --no-ext-diff HEAD "\${operands[0]}" -- ":/\${blocked%%$'\\n'*}" | head -40 >&2
refuse "it would change \${blocked//$'\\n'/, }, which the sandbox keeps read-only"
`
