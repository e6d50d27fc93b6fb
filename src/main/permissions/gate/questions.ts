import type { Question } from '../../../shared/approvals.ts'
import type { Effect } from '../../../shared/effects.ts'
import { explainCommand } from '../explain.ts'
import type { GateHost } from './host.ts'

/** The question for a call that is not a reviewed write. */
export async function questionAbout(
  effects: readonly Effect[],
  canEdit: boolean,
  host: GateHost,
): Promise<Question> {
  const effect = effects.find(({ kind }) => kind !== 'read') ?? effects[0]
  switch (effect?.kind) {
    case 'command': {
      const { parts, destroys } = await explainCommand(effect, host.policy().root)
      const sandbox = await host.sandbox.status()
      const canPreview =
        sandbox.isAvailable && sandbox.canPreview && effect.confinement === 'sandboxed'
      const beyondUndo = await host.checkpoints.beyondUndo(destroys)
      return { kind: 'command', effect, parts, beyondUndo, canEdit, canPreview }
    }
    case 'unknown':
      return { kind: 'tool', effect }
    case 'network':
      return { kind: 'host', host: effect.host, port: effect.port }
    case 'read':
      return { kind: 'read', paths: effects.flatMap((read) => ('path' in read ? read.path : [])) }
    case 'write':
    case undefined:
      throw new Error('This call has nothing that the user could review.')
  }
}
