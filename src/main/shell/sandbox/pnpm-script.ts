// Where nothing can be mounted, pnpm works with a copy of the person's store at another path. It
// records its store in node_modules, and refuses any other. So this script stands before pnpm on
// PATH, and has that record name the copy only while pnpm installs. It must work in bash 3.2.
import { join } from 'node:path'
import type { Environment } from '../environment.ts'
import { pnpmStore } from './package-settings.ts'

export const PNPM_SCRIPT = `
theirs=$COUNTERSIGN_PNPM_STORE copy=$COUNTERSIGN_PNPM_COPY
export npm_config_store_dir=$copy pnpm_config_store_dir=$copy

start=. installs= previous=
for word; do
  case $previous in -C | --dir | --prefix) start=$word ;; esac
  case $word in
    --dir=* | --prefix=*) start=\${word#*=} ;;
    run | exec | dlx) [ -n "$installs" ] || break ;;
    add | i | install | it | install-test | ci | up | update | upgrade | rm | remove | un | uninstall) installs=1 ;;
    ln | link | unlink | prune | dedupe | fetch | rb | rebuild | patch* | approve-builds | deploy) installs=1 ;;
  esac
  previous=$word
done
[ -n "$installs" ] && start=$(cd -- "$start" 2>/dev/null && pwd -P) || exec "$real" "$@"

rename_store() {
  local folder=$start record text
  while [ -n "$folder" ]; do
    record=$folder/node_modules/.modules.yaml
    if [ -w "$record" ] && grep -qF -- "$1/v" "$record"; then
      text=$(FROM=$1/v TO=$2/v awk '/^ *"?storeDir"?:/ && (at = index($0, ENVIRON["FROM"])) {
        $0 = substr($0, 1, at - 1) ENVIRON["TO"] substr($0, at + length(ENVIRON["FROM"])) } 1' "$record") &&
        printf '%s\\n' "$text" >"$record"
    fi
    folder=\${folder%/*}
  done
}
trap 'rename_store "$copy" "$theirs"' EXIT
trap 'exit 143' HUP INT TERM
rename_store "$theirs" "$copy"
"$real" "$@"
`

export const pnpmVariables = (caches: string, root: string, inherited: Environment) => ({
  COUNTERSIGN_PNPM_STORE: pnpmStore(root, inherited),
  COUNTERSIGN_PNPM_COPY: join(caches, 'pnpm'),
})
