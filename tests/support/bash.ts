// The bash in which tests play the person: Git's on Windows, and under Wine the one of Linux.
import { execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { findShell } from '../../src/main/shell/environment.ts'
import { isWindows, isWine } from './limits.ts'

const VARIABLES = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' }
/** Served by scripts/windows/inside.sh. */
const SCRIPTS = 'Z:/tmp/scripts'

/** Under Wine, a path without its drive leads to the same place for both systems. */
const withSlashes = (text) =>
  text.replaceAll(
    /\b([A-Z]:)(\\[^\s;'"]+)/g,
    (_, drive, path) => (isWine ? '' : drive) + path.replaceAll('\\', '/'),
  )

function inLinux(cwd, script) {
  const name = randomUUID()
  const file = `${SCRIPTS}/${name}`
  const exports = Object.entries(VARIABLES).map((variable) => variable.join('='))
  writeFileSync(file, withSlashes(`export ${exports.join(' ')}; cd '${cwd}' || exit\n${script}`))
  appendFileSync(`${SCRIPTS}/queue`, `${name}\n`)
  const never = new Int32Array(new SharedArrayBuffer(4))
  while (!existsSync(`${file}.status`)) Atomics.wait(never, 0, 0, 10)
  const [status, output, errors] = ['status', 'out', 'err'].map((part) =>
    readFileSync(`${file}.${part}`, 'utf8'),
  )
  if (Number(status) !== 0) throw new Error(`Command failed: ${script}\n${errors}`)
  return output
}

/** Gives the script's output, and throws if it fails. */
export function bash(cwd, script) {
  if (isWine) return inLinux(cwd, script)
  const [program, text] = isWindows ? [findShell().path, withSlashes(script)] : ['bash', script]
  const env = { PATH: process.env.PATH, ...VARIABLES }
  return execFileSync(program, ['--norc', '-c', text], { cwd, encoding: 'utf8', env })
}
