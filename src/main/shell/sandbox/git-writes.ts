// The part of whole-git.ts's script that works out which files a git command would write. It reads
// that script's `$verb`, `$options`, `$operands` and `$paths`, and must work in bash 3.2 too.
export const WOULD_WRITE = `
differing() { ask diff --name-only --no-renames --ignore-submodules "$@"; }
# Git writes a file that is right already, if its entry in the index is not.
overwritten() { differing "$@"; [ "$1" = -- ] || differing --cached "$@"; }
touched() { ask log --format= --name-only --no-renames "$@"; }
patched() { ask apply --numstat "\${placing[@]}" "$@" | cut -f3; }
untracked() { ask ls-files --others --full-name "$@"; }
is_tree() { ask rev-parse -q --verify "$1^{tree}" >/dev/null; }

# Whether an option is on: by the command's words, or else by the first of these settings that is there.
is_on() {
  local option=$1 key value; shift
  has "--no-$option" && return 1
  has "--$option" && return
  for key; do value=$(ask config --type=bool-or-str "$key") && break; done
  [[ -n $value && $value != false ]]
}

merged() {
  ask merge-base --is-ancestor "$1" HEAD && return
  # A merge that cannot start resets all files, and then puts the uncommitted changes back.
  ask merge-base --is-ancestor HEAD "$1" && [[ -z $source && $(ask config merge.ff) != false ]] &&
    ! has --no-ff || differing HEAD --
  [ "$source" = ours ] && return
  ask merge-base HEAD "$1" >/dev/null || { differing --diff-filter=d HEAD "$1" --; return; }
  { differing "HEAD...$1" --; differing HEAD "$1" --; } | LC_ALL=C sort | LC_ALL=C uniq -d
}

# A rebase checks out the new base, and then each commit of the branch again.
rebased() {
  local upstream=$1 branch=\${2:-HEAD} base option is_forced=
  if [ "$verb" = rebase ] && has --root; then
    branch=\${operands[0]:-HEAD}
    differing HEAD "\${onto:-$branch}" --; touched "$branch" --; return
  fi
  base=$(ask merge-base "$upstream" "$branch")
  has --keep-base && onto=$base
  for option in $options; do
    case $option in
      --no-ff) is_forced=1 ;;
      -[qvnmsSX] | --no-* | --quiet | --verbose | --stat | --merge | --strategy* | --gpg-sign | --verify) ;;
      --onto | --keep-base | --fork-point | --autostash | --update-refs | --empty | --re[ar]*) ;;
      *) is_forced=1 ;;
    esac
  done
  [ "$verb" = pull ] && is_forced=
  [ -z "$(ask rev-list -1 --merges "$upstream..$branch")" ] || is_forced=1
  if [[ -z $is_forced && $base == "$(ask rev-parse "\${onto:-$upstream}^{commit}")" ]]; then
    differing HEAD "$branch" --
  else differing HEAD "\${onto:-$upstream}" --; touched "$upstream..$branch" --; fi
}

# What is left of a command that has stopped halfway, perhaps outside.
resumed() {
  local state=$(ask rev-parse --absolute-git-dir) left each
  for each in $(cat "$state"/rebase-*/autostash "$state/MERGE_AUTOSTASH" 2>/dev/null); do differing "$each^" "$each" --; done
  has --skip --abort && if [ "$verb" = rebase ]; then differing HEAD --; else differing --cached HEAD --; fi
  if has --abort; then
    left=$(cat "$state"/rebase-*/orig-head "$state/sequencer/head" 2>/dev/null)
    [ -z "$left" ] || differing HEAD "$left" --
    return
  fi
  left=$({ cat "$state/rebase-merge/git-rebase-todo"; sed 1d "$state/sequencer/todo"; } 2>/dev/null |
    awk '$1 ~ /^([prefs]|pick|reword|edit|fixup|squash|revert)$/ { print $2 ~ /^-/ ? $3 : $2 }')
  [ -z "$left" ] || touched --no-walk --first-parent -m $left --
  left=$(cat "$state/rebase-apply/next" 2>/dev/null) || return
  for each in "$state"/rebase-apply/[0-9]*; do ((10#\${each##*/} > left)) && patched "$each"; done
}

cleaned() {
  local flags=() doomed=() each
  for each in -d -x -X; do has $each && flags+=($each); done
  while read -r each; do
    [[ $each == 'Would remove '* ]] && doomed+=("\${each#Would remove }")
  done < <(LC_ALL=C ask clean -n "\${flags[@]}" "\${placing[@]}" -- "\${operands[@]}" "\${paths[@]}")
  [ \${#doomed[@]} = 0 ] || GIT_LITERAL_PATHSPECS=1 untracked -- "\${doomed[@]}" || untracked
}

# Prints the files that the command may write. Naming too many only costs a question.
would_write() {
  local first=\${operands[0]} each
  case $verb in
    switch | checkout)
      [ "$verb" = switch ] && has --orphan && ask ls-files --full-name :/ && return
      has -m --merge --conflict && [ \${#paths[@]} = 0 ] && differing HEAD --
      if [ -z "$first" ]; then [ \${#paths[@]} -gt 0 ] || has -f --force --discard-changes || return
      elif [[ $verb == switch && $options == ' ' ]] && differing HEAD "$first" --; then return
      elif is_tree "$first"; then target=$first
      else target=$(ask for-each-ref --count=1 --format='%(refname)' "refs/remotes/*/$first")
      fi
      if [ -n "$target" ]; then paths+=("\${operands[@]:1}"); else paths+=("\${operands[@]}"); fi
      if [ \${#paths[@]} -gt 0 ]; then overwritten $target -- "\${paths[@]}"
      elif has -f --force --discard-changes; then overwritten "\${target:-HEAD}" --
      else differing HEAD "\${target:-HEAD}" --; fi ;;
    restore)
      has -S --staged && ! has -W --worktree && return
      has -S --staged && source=\${source:-HEAD}
      overwritten $source -- "\${operands[@]}" "\${paths[@]}" ;;
    reset)
      has --hard && overwritten "\${first:-HEAD}" --
      has --merge && differing --cached "\${first:-HEAD}" --
      has --keep && differing HEAD "\${first:-HEAD}" -- ;;
    merge | pull | rebase | cherry-pick | revert | am | apply)
      has --quit --cached --edit-todo --show-current-patch && return
      [ "$verb" = apply ] && has --check --stat --numstat --summary && ! has --apply && return
      has --continue --abort --skip && { resumed; return; }
      case $verb in
        # A renamed file has its old name in the reverse.
        am | apply) for each in "\${operands[@]}"; do patched "$each"; patched -R "$each"; done ;;
        cherry-pick | revert) touched --no-walk --first-parent -m "\${operands[@]}" -- ;;
        *)
          local way=$verb
          if [ "$verb" = pull ]; then
            ask fetch -q "\${operands[@]}" && [ -n "$first" ] && operands=(FETCH_HEAD)
            has -r || is_on rebase "branch.$(ask branch --show-current).rebase" pull.rebase && way=rebase || way=merge
          fi
          is_on autostash "$verb.autoStash" "$way.autoStash" && differing HEAD --
          [ \${#operands[@]} -gt 0 ] || has --root || operands=('@{upstream}')
          [ "$way" = merge ] || { rebased "\${operands[@]}"; return; }
          for each in "\${operands[@]}"; do merged "$each"; done ;;
      esac ;;
    stash)
      case $first in
        pop | apply | branch)
          each=\${operands[1]:-0}
          [ "$first" = branch ] && each=\${operands[2]:-0}
          [[ $each == *[!0-9]* ]] || each="stash@{$each}"
          differing "$each^" "$each" --
          ask ls-tree -r --name-only --full-tree "$each^3"
          [ "$first" != branch ] || differing HEAD "$each^" -- ;;
        '' | push | save)
          [ "$first" = push ] && paths+=("\${operands[@]:1}")
          has -S --staged && each=--cached
          differing $each HEAD -- "\${paths[@]}"
          has -a --all && untracked -- "\${paths[@]:-:/}"
          has -u --include-untracked && untracked --exclude-standard -- "\${paths[@]:-:/}" ;;
      esac ;;
    clean) has -n || cleaned ;;
    rm | mv)
      has --cached -n && return
      ask ls-files --stage --full-name -- "\${operands[@]}" "\${paths[@]}" | sed '/^160000/s|$|/.git|' | cut -f2 ;;
    bisect)
      [[ $first == reset || $first == log ]] && return
      set -- HEAD $(ask for-each-ref --format='%(refname)' refs/bisect)
      for each in "\${operands[@]:1}"; do is_tree "$each" && set -- "$@" "$each"; done
      touched "$@" "^$(ask merge-base --octopus "$@")" -- ;;
  esac
}
`
