import type { ChangeDiff } from '../../shared/changes.ts'
import { diffBytes } from '../files/text/diff.ts'
import type { Side } from './state.ts'

const bufferOf = (side: Side): Buffer | null => (side?.bytes ? Buffer.from(side.bytes) : null)

export async function diffSides(path: string, [before, after]: [Side, Side]): Promise<ChangeDiff> {
  const isTooLarge = [before, after].some((side) => side?.type === 'file' && !side.bytes)
  const diff = isTooLarge
    ? { path, hunks: [], opaque: 'too-large' as const }
    : await diffBytes(path, bufferOf(before), bufferOf(after))
  const isModeChanged = before && after?.type === before.type && before.mode !== after.mode
  return isModeChanged ? { ...diff, modes: [before.mode, after.mode] } : diff
}
