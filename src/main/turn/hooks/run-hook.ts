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
import { HOOK_ENDINGS, wrapHook } from './wrapper.ts'

/** Runs an approved hook as a command is run: logged, captured by undo, and in the sandbox. */
export async function runHook(
  agent: Agent,
  hook: Hook,
  event: object,
  signal: AbortSignal,
): Promise<HookOutput & { changes: ChangeSummary | null }> {
  const { shell, controls, project, transcript } = agent
  const { command, timeout } = hook
  const cwd = project.folder.root
  const confinement = await shell.confinement(controls.mode, false)
  const { syntax } = shell.program
  if (controls.mode === 'plan' && confinement !== 'read-only')
    throw new Error('Without a sandbox, nothing runs in plan mode.')
  const effect: CommandEffect = { kind: 'command', command, cwd, syntax, confinement }
  const mark = randomUUID()
  const callId = `hook:${mark}`
  transcript.log.commit({
    type: 'decision',
    callId,
    effects: [effect],
    isAllowed: true,
    by: 'rule',
  })

  const stem = join(shell.outputDir, mark)
  const input = {
    session_id: controls.conversationId,
    cwd,
    permission_mode: controls.mode === 'ask' ? 'default' : controls.mode,
    hook_event_name: hook.event,
    ...event,
  }
  mkdirSync(shell.outputDir, { recursive: true, mode: 0o700 })
  writeFileSync(`${stem}.json`, `${JSON.stringify(input)}\n`, { mode: 0o600 })
  const argv = wrapHook(hook, stem, shell.program)
  const job = { effect, argv, isByPerson: false, timeoutSeconds: timeout, limit: RESULT_CAP }
  const owner = { roots: writableFolders(agent), ...transcript.files.captureOwner(mark), signal }
  agent.lastProcessCallId = callId
  const { value, changes } = await project.undo
    .capture(owner, () => shell.run({ ...job, signal, showOutput() {} }))
    .finally(() => {
      project.folder.index.doubt(shell)
      for (const ending of HOOK_ENDINGS) orUndefined(() => rmSync(stem + ending, { force: true }))
    })
  const [stderr = '', stdout = '', notes = ''] = value.text.split(mark)
  const isFailure = value.exitCode !== 0 && value.exitCode !== 2
  return { exitCode: value.exitCode, stdout, stderr: stderr + (isFailure ? notes : ''), changes }
}
