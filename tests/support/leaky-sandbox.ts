import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'

/** Each is a line of bash that may change `word`, one of bubblewrap's arguments. */
const FAULTS = {
  outside: '[[ $word = --ro-bind && $1 = / ]] && word=--bind',
  protected: '[[ $word = --ro-bind-try ]] && word=--bind-try',
  hidden: '[[ $word =~ ^--(tmpfs|remount-ro)$ && $1 = */hidden ]] && shift && continue',
  network: '[[ $word = --unshare-net ]] && continue',
  // A bare sandbox holds, so only the whole check can find this one.
  inShell: '[[ $word = --ro-bind-try && $all = *--as-pid-1* ]] && word=--bind-try',
  none: ':',
}

/** Puts into `folder` a bwrap that runs the real one with a guard left out. Returns a PATH for it. */
export function leakyBubblewrap(folder, fault) {
  const path = process.env.PATH.split(delimiter).filter((each) => each !== folder)
  const env = { PATH: path.join(delimiter) }
  const real = execFileSync('/bin/sh', ['-c', 'command -v bwrap'], { env, encoding: 'utf8' }).trim()
  const script = `#!/bin/bash
all=$* words=()
while (($#)); do word=$1; shift; ${FAULTS[fault]}; words+=("$word"); done
exec ${real} "\${words[@]}"`
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'bwrap'), script, { mode: 0o755 })
  return [folder, ...path].join(delimiter)
}
