import { randomUUID } from 'node:crypto'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { ChangeSummary } from '../../../shared/changes.ts'
import type { CommandEffect } from '../../../shared/effects.ts'
import type { Hook } from '../../../shared/setup.ts'
import { orUndefined } from '../../files/stat.ts'
import { RESULT_CAP } from '../../tools/tool.ts'
import { writableFolders } from '../added-folders.ts'
import type { Agent } from '../agent.ts'
import type { HookOutput } from './protocol.ts'

/** The shell has one stream and no input, so the input is a file, and marks set the two streams apart. */
const WRAPPER =
  'out=$(CLAUDE_PROJECT_DIR="$1" "$BASH" -c "$2" <"$3"); code=$?; printf "\\n%s\\n" "$4" "$out" "$4"; exit $code'

/** Runs an approved hook as a command is run: logged, captured by undo, and in the sandbox. */
export async function runHook(
  agent: Agent,
  hook: Hook,
  event: object,
  signal: AbortSignal,
): Promise<HookOutput & { changes: ChangeSummary | null }> {
  const { shell, controls, project, transcript } = agent
  const { command, folder, timeout } = hook
  const cwd = project.folder.root
  const confinement = await shell.confinement(controls.mode, false)
  if (shell.program.syntax !== 'bash') throw new Error('Hooks need bash.')
  if (controls.mode === 'plan' && confinement !== 'read-only')
    throw new Error('Without a sandbox, nothing runs in plan mode.')
  const effect: CommandEffect = { kind: 'command', command, cwd, syntax: 'bash', confinement }
  const mark = randomUUID()
  const callId = `hook:${mark}`
  transcript.log.commit({
    type: 'decision',
    callId,
    effects: [effect],
    isAllowed: true,
    by: 'rule',
  })

  const inputFile = join(shell.outputDir, `${mark}.json`)
  const input = {
    session_id: controls.conversationId,
    cwd,
    permission_mode: controls.mode === 'ask' ? 'default' : controls.mode,
    hook_event_name: hook.event,
    ...event,
  }
  mkdirSync(shell.outputDir, { recursive: true, mode: 0o700 })
  writeFileSync(inputFile, `${JSON.stringify(input)}\n`, { mode: 0o600 })
  const argv = [shell.program.path, '-c', WRAPPER, 'hook', folder, command, inputFile, mark]
  const job = { effect, argv, isByPerson: false, timeoutSeconds: timeout, limit: RESULT_CAP }
  const owner = { roots: writableFolders(agent), ...transcript.files.captureOwner(mark), signal }
  agent.lastProcessCallId = callId
  const { value, changes } = await project.undo
    .capture(owner, () => shell.run({ ...job, signal, showOutput() {} }))
    .finally(() => {
      project.folder.index.doubt(shell)
      orUndefined(() => rmSync(inputFile, { force: true }))
    })
  const [stderr = '', stdout = '', notes = ''] = value.text.split(mark)
  const isFailure = value.exitCode !== 0 && value.exitCode !== 2
  return { exitCode: value.exitCode, stdout, stderr: stderr + (isFailure ? notes : ''), changes }
}
