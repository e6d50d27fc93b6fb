import { revise } from '../files/text/edits.ts'
import { isWithin, type ResolvedPath } from '../files/paths.ts'
import { commitWrite, loadForWrite, type PendingWrite } from '../files/write/pending-write.ts'
import { versionOf } from '../files/write/seen-files.ts'
import { emptyFile, type TextFile } from '../files/text/text.ts'
import { isInstalled } from '../folder/kinds.ts'
import type { PreparedCall, ToolContext } from './tool.ts'

/** The file that a write starts from: on disk, or as an earlier write of the changeset leaves it. */
export async function startingPoint(path: ResolvedPath, { staged, seenFiles }: ToolContext) {
  const earlier = staged?.get(path.real)
  if (earlier) return { file: earlier.result, knowledge: earlier.isSeen ? 'current' : 'none' }
  const file = await loadForWrite(path)
  const knowledge = file ? seenFiles.knowledgeOf(path.real, versionOf(path.real, file.bytes)) : null
  return { file, knowledge }
}

/** A call that can only fail, and does so once the gate has judged its effect. */
export function failingCall(kind: 'read' | 'write', path: ResolvedPath, error: unknown) {
  const call: PreparedCall = {
    effects: [{ kind, path: path.real }],
    run: () => Promise.reject(error),
  }
  return call
}

export const mayWrite = (path: ResolvedPath, { writableRoots = [] }: ToolContext): boolean =>
  path.isInside || writableRoots.some((root) => isWithin(root, path.real))

/** Nothing outside is looked at, so not even an error tells what is there. */
export const outsideCall = (path: ResolvedPath): PreparedCall =>
  failingCall('write', path, new Error(`${path.display} is outside the folder.`))

interface Plan extends Pick<PendingWrite, 'path' | 'requested' | 'result' | 'isSeen'> {
  file: TextFile | null
  /** What the model is told when the write is done. */
  report: string
}

export function writeCall(plan: Plan, context: ToolContext): PreparedCall {
  const { file, report, ...rest } = plan
  const { path, result } = plan
  const write: PendingWrite = {
    ...rest,
    before: file?.text ?? null,
    after: result.text,
    isDependency: isInstalled(path.display),
    expected: file?.bytes ?? null,
  }
  return {
    effects: [{ kind: 'write', path: path.real }],
    write,
    async revise(text) {
      const start = file?.bytes.length ? file : await emptyFile(result.encoding.name)
      const revised = await revise(start, text, result.text)
      if (revised.text === result.text) return writeCall(plan, context)
      const changed = `Wrote ${path.display} with the user's changes.`
      return writeCall({ ...plan, result: revised, isSeen: false, report: changed }, context)
    },
    async run({ signal }) {
      await commitWrite(context.folder, write, signal)
      if (write.isSeen) context.seenFiles.note(path.real, versionOf(path.real, result.bytes))
      return { text: report }
    },
  }
}
