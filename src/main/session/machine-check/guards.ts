import { join } from 'node:path'
import { UserError } from '../../../shared/phrase.ts'
import type { Guard } from '../../../shared/sandbox.ts'
import type { Sandbox } from '../../shell/sandbox.ts'
import { GuardTrial } from '../../shell/sandbox/guard-trial.ts'
import { Absent } from './parts.ts'
import type { ScratchProject } from './scratch-project.ts'

export class Leaking extends Error {
  readonly guards: Guard[]

  constructor(guards: Guard[]) {
    super(`These guards of the sandbox failed: ${guards.join(', ')}`)
    this.guards = guards
  }
}

/** The guards that fail in the bare sandbox, or else in the one that the agent's commands get. */
async function findLeaks(scratch: ScratchProject, trial: GuardTrial): Promise<Guard[]> {
  const { sandbox } = scratch.engine
  const status = await sandbox.status()
  const probed = sandbox.leaks.guards as Guard[]
  if (probed.length > 0) return probed
  if (!status.isAvailable) {
    throw new UserError(status.advice.key, status.advice.params)
  }
  // On macOS a sandbox is kept from the servers that listened before it started.
  const conversation = await scratch.conversation()
  await conversation.release()
  const { text } = await scratch.attempt('bash', { command: trial.command })
  const leaks = trial.leaks(text)
  if (leaks.length > 0 || trial.hasFinished(text)) return leaks
  throw new UserError('check:problems.call', { tool: 'bash', detail: text })
}

/** Tries the guards, and has the app's own sandbox abide by the result. */
export async function guards(scratch: ScratchProject, appSandbox: Sandbox): Promise<void> {
  if (process.platform === 'win32') throw new Absent('shell:sandboxUnsupported')
  const trial = await GuardTrial.open({
    outside: join(scratch.folder, 'outside'),
    protected: scratch.path('.countersign/tried'),
    hidden: join(scratch.engine.services.dataDir, 'hidden'),
  })
  const leaks = await findLeaks(scratch, trial).finally(() => trial.close())
  await appSandbox.noteCheck(leaks)
  if (leaks.length > 0) throw new Leaking(leaks)
}
