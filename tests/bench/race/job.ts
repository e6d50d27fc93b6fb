// A bug fix in minimist, recorded with `npm run drive` in job.json.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { loadJob } from '../../drive/job.ts'
import { commitAll, gitIn } from '../folders.ts'
import { CACHE } from '../measure.ts'
import type { Step } from './steps.ts'

const FOLDER = join(CACHE, 'minimist')
const VERSION = '1.2.8'
/** The package has no lock file, so this date pins its dependencies. */
const PUBLISHED_BEFORE = '2025-01-01'

/** What each call's result must hold, in order. Later results prove the write and the edits. */
const PROOFS = [
  /Start.*tests-only/s,
  /function isNumber/,
  /stop_early\.js/,
  /function hasKey/,
  /require\('tape'\)/,
  /options can be/,
  /-> 12345678901234567000/,
  /^/,
  /# fail +4/,
  /^/,
  /^/,
  /id-length/,
  /# pass +159/,
  /3 files changed, 27 insertions/,
]

/** It needs the network, so it comes before the race. */
export function installJob(): void {
  if (existsSync(`${FOLDER}.made`)) return
  rmSync(FOLDER, { recursive: true, force: true })
  mkdirSync(FOLDER, { recursive: true })
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd: FOLDER, stdio: ['ignore', 2, 2] })
  const archive = `minimist-${VERSION}.tgz`
  run('npm', 'pack', '--silent', `minimist@${VERSION}`)
  run('tar', '-xzf', archive, '--strip-components=1')
  rmSync(join(FOLDER, archive))
  run('npm', 'install', '--ignore-scripts', '--no-audit', `--before=${PUBLISHED_BEFORE}`)
  writeFileSync(join(FOLDER, '.gitignore'), 'node_modules/\npackage-lock.json\n')
  commitAll(FOLDER)
  gitIn(FOLDER, 'tag', 'start')
  writeFileSync(`${FOLDER}.made`, '')
}

export function jobFolder(): string {
  gitIn(FOLDER, 'reset', '-q', '--hard', 'start')
  gitIn(FOLDER, 'clean', '-qfd')
  return FOLDER
}

function stepOf({ name, input }, proof: RegExp): Step {
  const { command, path, content, old_text: from, new_text: to, pattern } = input
  return {
    tool: name.replace('_file', ''),
    path: path && relative(FOLDER, path),
    command,
    content,
    from,
    to,
    pattern,
    isDone: (result) => proof.test(result),
  }
}

/** The calls of each recorded reply, in no agent's words. */
export function jobSteps(): Step[][] {
  const proofs = [...PROOFS]
  return loadJob(join(import.meta.dirname, 'job.json'), FOLDER)
    .filter(({ turn }) => turn?.calls)
    .map(({ turn }) => turn.calls.map((call) => stepOf(call, proofs.shift())))
}
