import { mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { findShell } from '../environment.ts'
import { readSmallFile } from './git-settings.ts'

const findReal = (name: string) => `
IFS=:
for folder in $PATH; do
  [ -f "$folder/${name}" ] && [ -x "$folder/${name}" ] && ! [ "$folder/${name}" -ef "$0" ] && real=$folder/${name} && break
done
unset IFS
[ -n "$real" ] || { echo '${name}: command not found' >&2; exit 127; }
`

/** Puts a script into `folder`, which belongs at the head of PATH. It finds the program as `$real`. */
export function installScript(folder: string, name: string, script: string): void {
  const path = join(folder, name)
  const text = `#!${findShell().path} --norc${findReal(name)}${script}`
  if (readSmallFile(path)?.toString() === text) return
  mkdirSync(folder, { recursive: true })
  const draft = `${path}.${process.pid}`
  writeFileSync(draft, text, { mode: 0o755 })
  renameSync(draft, path)
}
