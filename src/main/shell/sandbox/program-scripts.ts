// The scripts that stand before programs on a command's PATH.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { findProgram, findShell, type Environment } from '../environment.ts'
import type { Backend } from './backend.ts'
import { SETTINGS_SCRIPT } from './git-settings-script.ts'
import { readSmallFile } from './git-settings.ts'
import { PNPM_SCRIPT } from './pnpm-script.ts'
import { WHOLE_GIT_SCRIPT } from './whole-git.ts'

/** Sets `$real` to the next program of this name after the script itself. */
const findReal = (name: string) => `
IFS=: real= is_past=
for folder in $PATH; do
  [ -f "$folder/${name}" ] && [ -x "$folder/${name}" ] || continue
  if [ "$folder/${name}" -ef "$0" ]; then real= is_past=1; continue; fi
  real=\${real:-$folder/${name}}
  [ -z "$is_past" ] || break
done
unset IFS
[ -n "$real" ] || { echo '${name}: command not found' >&2; exit 127; }
`

function install(folder: string, name: string, script: string): string {
  const path = join(folder, name)
  const text = `#!${findShell().path} --norc${findReal(name)}${script}`
  if (readSmallFile(path)?.toString() === text) return folder
  mkdirSync(folder, { recursive: true })
  const draft = `${path}.${process.pid}`
  writeFileSync(draft, text, { mode: 0o755 })
  renameSync(draft, path)
  return folder
}

/** Writes the scripts that this system needs. Returns their folders, for the head of PATH. */
export function installScripts(folder: string, backend: Backend, inherited: Environment): string[] {
  const has = (name: string) => findProgram(name, inherited) !== undefined
  mkdirSync(folder, { recursive: true })
  return [
    has('git') && install(folder, 'git', WHOLE_GIT_SCRIPT),
    has('git') && !backend.canLink && install(join(folder, 'settings'), 'git', SETTINGS_SCRIPT),
    has('pnpm') && !backend.hasNamespaces && install(join(folder, 'store'), 'pnpm', PNPM_SCRIPT),
  ].filter((each) => each !== false)
}
