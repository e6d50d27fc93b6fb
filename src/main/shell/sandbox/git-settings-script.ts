// Where no link can stand in for a repository's config, this script leads git to the copy. Git takes
// the copy's folder for the repository's common one, and links in it lead back to all the rest. It
// guards nothing: the real config stays read-only. It must work in bash 3.2.
import { dirname } from 'node:path'
import type { Environment } from '../environment.ts'

export const SETTINGS_SCRIPT = `
[ -z "$COUNTERSIGN_HUSKY" ] || unset HUSKY COUNTERSIGN_HUSKY
all=("$@") global=()
run() { exec "$real" "\${all[@]}"; }
[[ -n $COUNTERSIGN_SETTINGS && -z $GIT_COMMON_DIR ]] || run
while [[ $1 == -* ]]; do
  case $1 in -C | -c | --git-dir | --work-tree | --namespace) global+=("$1"); shift ;; esac
  global+=("$1"); shift
done
case $1 in
  config | remote | branch | switch | checkout | push | submodule) writes=1 ;;
  commit | fetch | pull | merge | status | tag | ls-remote) writes= ;;
  *) run ;;
esac

real_folder=$("$real" "\${global[@]}" rev-parse --path-format=absolute --git-common-dir 2>/dev/null) || run
copy=\${COUNTERSIGN_SETTINGS#*$'\\n'"$real_folder"$'\\t'}
[ "$copy" != "$COUNTERSIGN_SETTINGS" ] || run
copy=\${copy%%$'\\n'*}
[ -n "$writes" ] || ! cmp -s "$copy/config" "$real_folder/config" || run
# An included file is sought from the config's own folder.
grep -qi '^[[:space:]]*\\[include' "$real_folder/config" && run

for name in HEAD objects refs packed-refs logs info hooks worktrees shallow rr-cache lfs; do
  [ -L "$copy/$name" ] && continue
  [[ -e $real_folder/$name || $name == shallow ]] && ln -sn "$real_folder/$name" "$copy/$name" 2>/dev/null
done
export GIT_COMMON_DIR=$copy
[ "$1" != config ] || run

# A hook may work in other repositories, so it runs without all this.
if mkdir "$copy/relays" 2>/dev/null; then
  printf '%s\\n' "#!$BASH" 'unset GIT_COMMON_DIR' '((GIT_CONFIG_COUNT--))' \\
    'hook=$(git rev-parse --git-path "hooks/\${0##*/}") && [ -x "$hook" ] || exit 0' \\
    'exec "$hook" "$@"' >"$copy/relay"
  chmod +x "$copy/relay"
  for name in pre-commit prepare-commit-msg commit-msg post-commit pre-merge-commit post-merge pre-push \\
    pre-rebase post-rewrite post-checkout pre-auto-gc reference-transaction post-index-change; do
    ln -s ../relay "$copy/relays/$name"
  done
fi
count=\${GIT_CONFIG_COUNT:-0}
export "GIT_CONFIG_KEY_$count=core.hooksPath" "GIT_CONFIG_VALUE_$count=$copy/relays" GIT_CONFIG_COUNT=$((count + 1))
run
`

/** Husky's install fails where it cannot write its hooks anew, so it is switched off for all but git. */
export function settingsVariables(
  copies: { path: string; folder: string }[],
  hasHusky: boolean,
): Environment {
  const lines = copies.map(({ path, folder }) => `\n${dirname(path)}\t${folder}`)
  return {
    ...(lines.length > 0 && { COUNTERSIGN_SETTINGS: lines.join('') }),
    ...(hasHusky && { HUSKY: '0', COUNTERSIGN_HUSKY: '1' }),
  }
}
