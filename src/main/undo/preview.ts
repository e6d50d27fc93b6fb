import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, statfsSync } from 'node:fs'
import { join } from 'node:path'
import type { ChangedFile } from '../../shared/changes.ts'
import { UserError } from '../../shared/phrase.ts'
import type { CommandPreview } from '../../shared/sandbox.ts'
import { clip } from '../../shared/text.ts'
import { bashJob } from '../shell/bash-script.ts'
import { findShell } from '../shell/environment.ts'
import { removeFolder } from '../shell/remove-folder.ts'
import type { Sandbox } from '../shell/sandbox.ts'
import type { Job } from '../shell/shell.ts'
import { cleanBytes, decodeOutput, lastBytes } from '../shell/terminal-text.ts'
import { rawName } from '../files/raw-names.ts'
import { isGitHousekeeping, isInGit } from '../folder/kinds.ts'
import { OverlayChanges, sideAt } from './overlay.ts'
import { diffSides } from './side-diff.ts'
import type { Step } from './state.ts'
import { describe } from './summary.ts'

export interface PreviewRequest {
  sandbox: Sandbox
  root: string
  cwd: string
  command: string
  /** What earlier commands have set up in the shell. */
  state?: Omit<Job, 'command' | 'cwd'>
  /** The conversation's temporary folder, of which the command gets a throwaway view. */
  temporary?: string
  signal: AbortSignal
  timeoutMs?: number
}

const TIMEOUT_MS = 30_000
const MAX_DISK_BYTES = 2 * 1024 ** 3
const DISK_CHECK_MS = 250
const KEPT_OUTPUT_BYTES = 200_000
const SHOWN_OUTPUT_LENGTH = 20_000
const MAX_FILES = 100
const MAX_DIFF_LENGTH = 2_000_000

// The job comes through a pipe, since an argument has a limit on its length.
const RUN_JOB = `IFS= read -r -d '' __setup; IFS= read -r -d '' __command; exec </dev/null 2>&1; eval "$__setup"; eval "$__command"`
const TELL_MISSING = `while IFS= read -r -d '' path; do
  if [[ -e $path || -L $path || ! -x \${path%/*} ]]; then printf 0; else printf 1; fi
done`

/** A throwaway overlay of the folder, without network. */
class Rehearsal {
  readonly upper: string
  readonly #request: PreviewRequest
  readonly #scratch: string
  readonly #work: string

  constructor(request: PreviewRequest) {
    this.#request = request
    this.#scratch = request.sandbox.scratchFolder()
    this.upper = join(this.#scratch, 'upper')
    this.#work = join(this.#scratch, 'work')
    for (const layer of [this.upper, this.#work]) mkdirSync(layer, { recursive: true, mode: 0o700 })
  }

  /** `output` holds bytes. The exit code is null if time or disk ran out. */
  async run(script: string, input: Buffer, cwd: string, timeoutMs: number) {
    const { sandbox, root, temporary, signal } = this.#request
    const argv = [findShell().path, '--norc', '-c', script, 'bash']
    const access = { overlay: { upper: this.upper, work: this.#work } }
    const wrapped = await sandbox.wrap({ argv, root, cwd, access, temporary })
    try {
      signal.throwIfAborted()
      const [program, ...args] = wrapped.argv
      const options = { env: wrapped.env, cwd: '/', timeout: timeoutMs }
      const child = spawn(program!, args, { ...options, killSignal: 'SIGKILL' })
      const end = () => void child.kill('SIGKILL')
      const diskGuard = this.#guardDisk(end)
      signal.addEventListener('abort', end)
      let output = ''
      const keep = (bytes: string) => (output = lastBytes(output + bytes, KEPT_OUTPUT_BYTES))
      for (const stream of [child.stdout, child.stderr])
        stream.setEncoding('latin1').on('data', keep)
      child.stdin.on('error', () => {}).end(input)
      const [exitCode] = await once(child, 'close').finally(() => {
        clearInterval(diskGuard)
        signal.removeEventListener('abort', end)
      })
      signal.throwIfAborted()
      return { output, exitCode: exitCode as number | null }
    } finally {
      await wrapped.dispose()
    }
  }

  async missingOf(paths: string[]): Promise<boolean[]> {
    const input = Buffer.concat(paths.map((path) => Buffer.from(rawName(`./${path}\0`))))
    const { output, exitCode } = await this.run(TELL_MISSING, input, this.#request.root, TIMEOUT_MS)
    if (exitCode !== 0) throw new UserError('undo:preview.failed', { detail: output.slice(-300) })
    return Array.from(output.slice(-paths.length), (answer) => answer === '1')
  }

  dispose(): Promise<void> {
    return removeFolder(this.#scratch)
  }

  #guardDisk(onFull: () => void): NodeJS.Timeout {
    const freeBytes = () => {
      const { bavail, bsize } = statfsSync(this.#scratch)
      return bavail * bsize
    }
    const atStart = freeBytes()
    const floor = Math.max(atStart - MAX_DISK_BYTES, atStart / 2)
    return setInterval(() => freeBytes() < floor && onFull(), DISK_CHECK_MS)
  }
}

/** What git does to its own data is one line. */
function filesIn(steps: Step[]): ChangedFile[] {
  const inGit = steps.filter(({ path }) => isInGit(path) && !isGitHousekeeping(path))
  const folders = Map.groupBy(inGit, ({ path }) => path.replace(/((^|\/)\.git)\/.*/is, '$1'))
  const repositories = Array.from(folders, ([path, [first]]): ChangedFile => {
    return first?.path === path ? describe([first])[0]! : { path, type: 'folder', kind: 'modified' }
  })
  return [...describe(steps.filter(({ path }) => !isInGit(path))), ...repositories]
}

async function withDiffs(files: ChangedFile[], root: string, upper: string) {
  const shown: CommandPreview['files'] = []
  let length = 0
  for (const file of files) {
    const { path } = file
    const diff =
      length < MAX_DIFF_LENGTH && (await diffSides(path, [sideAt(root, path), sideAt(upper, path)]))
    length += JSON.stringify(diff).length
    const fits = diff && length < MAX_DIFF_LENGTH
    shown.push({ ...file, diff: fits ? diff : { path, hunks: [], opaque: 'too-large' } })
  }
  return shown
}

/** What a command would do. The real folder is only read. */
export async function previewCommand(request: PreviewRequest): Promise<CommandPreview> {
  const { root, cwd, command, state = { variables: {} }, timeoutMs = TIMEOUT_MS } = request
  const job = bashJob({ ...state, command, cwd })
  const rehearsal = new Rehearsal(request)
  try {
    const { output, exitCode } = await rehearsal.run(RUN_JOB, job, cwd, timeoutMs)
    const overlay = new OverlayChanges(root, rehearsal.upper)
    const files = filesIn(await overlay.read((paths) => rehearsal.missingOf(paths)))
    return {
      files: await withDiffs(files.slice(0, MAX_FILES), root, rehearsal.upper),
      total: files.length,
      output: clip(await decodeOutput(cleanBytes(output)), SHOWN_OUTPUT_LENGTH),
      exitCode,
    }
  } finally {
    await rehearsal.dispose()
  }
}
