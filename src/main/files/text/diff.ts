import { structuredPatch } from 'diff'
import type { FileDiff, Hunk } from '../../../shared/diff.ts'
import { WorkerClient } from '../worker.ts'
import type { DiffApi } from './diff.worker.ts'
import workerPath from './diff.worker.ts?modulePath'
import { countOf, sharedEnds } from './lines.ts'
import { decodeText } from './text.ts'

const CONTEXT_LINES = 3
const INLINE_CHARS = 200_000
const INLINE_TIMEOUT_MS = 10
const WORKER_TIMEOUT_MS = 3000
const MAX_SHOWN_CHARS = 8_000_000
const NO_NEWLINE = '\\ No newline at end of file'

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? []

/** Leaves out the lines that both texts begin and end with, but for `context` of them. */
function changedPart(before: string, after: string, context: number) {
  const { head, tail } = sharedEnds(before, after)
  let start = head + 1
  let end = before.length - tail
  for (let line = 0; line <= context; line++) {
    start = start < 2 ? 0 : before.lastIndexOf('\n', start - 2) + 1
    end = before.indexOf('\n', end) + 1 || before.length
  }
  return {
    skippedLines: countOf(before.slice(0, start), '\n'),
    before: before.slice(start, end),
    after: after.slice(start, end + after.length - before.length),
  }
}

/** A true diff, though not the shortest: every old line goes and every new line comes. */
function replaceWhole(before: string, after: string): Hunk[] {
  const [removed, added] = [linesOf(before), linesOf(after)]
  const marked = (mark: string) => (line: string) =>
    line.endsWith('\n') ? mark + line.slice(0, -1) : [mark + line, NO_NEWLINE]
  const lines = [...removed.flatMap(marked('-')), ...added.flatMap(marked('+'))]
  return [{ oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines }]
}

async function compare(before: string, after: string, context: number): Promise<Hunk[]> {
  if (before === '' || after === '') return replaceWhole(before, after)
  if (before.length + after.length <= INLINE_CHARS) {
    const options = { context, timeout: INLINE_TIMEOUT_MS }
    const patch = structuredPatch('', '', before, after, '', '', options)
    if (patch) return patch.hunks
  }
  const worker = new WorkerClient<DiffApi>(workerPath)
  const hunks = await worker
    .call('compare', before, after, { context, timeout: WORKER_TIMEOUT_MS })
    .finally(() => worker.stop())
  return hunks ?? replaceWhole(before, after)
}

export async function hunksBetween(before: string, after: string, context: number) {
  if (before === after) return []
  const part = changedPart(before, after, context)
  return (await compare(part.before, part.after, context)).map((hunk): Hunk => ({
    ...hunk,
    oldStart: hunk.oldStart + part.skippedLines,
    newStart: hunk.newStart + part.skippedLines,
  }))
}

export async function diffTexts(path: string, before: string, after: string): Promise<FileDiff> {
  const tooLarge: FileDiff = { path, hunks: [], opaque: 'too-large' }
  if (Math.abs(before.length - after.length) > MAX_SHOWN_CHARS) return tooLarge
  const hunks = await hunksBetween(before, after, CONTEXT_LINES)
  const size = hunks.flatMap((hunk) => hunk.lines).reduce((sum, line) => sum + line.length, 0)
  return size > MAX_SHOWN_CHARS ? tooLarge : { path, hunks }
}

/** `null` stands for a file that does not exist. */
export async function diffBytes(
  path: string,
  before: Buffer | null,
  after: Buffer | null,
): Promise<FileDiff> {
  if (before && after?.equals(before)) return { path, hunks: [] }
  const [old, next] = await Promise.all(
    [before, after].map((bytes) => decodeText(bytes ?? Buffer.alloc(0))),
  )
  const isOnlyRecoded = before && after && old?.text === next?.text
  if (!old || !next || isOnlyRecoded) return { path, hunks: [], opaque: 'binary' }
  return diffTexts(path, old.text, next.text)
}

const newTextOf = ({ lines }: Hunk): string =>
  lines
    .map((line, index) => {
      if (line.startsWith('-') || line === NO_NEWLINE) return ''
      return line.slice(1) + (lines[index + 1] === NO_NEWLINE ? '' : '\n')
    })
    .join('')

/** `before` with only the hunks at these indexes applied. */
export function applyHunks(before: string, diff: FileDiff, accepted: number[]): string {
  const lines = linesOf(before)
  const chosen = new Set(accepted)
  let text = ''
  let next = 0
  for (const hunk of diff.hunks.filter((_, index) => chosen.has(index))) {
    text += lines.slice(next, hunk.oldStart - 1).join('') + newTextOf(hunk)
    next = hunk.oldStart - 1 + hunk.oldLines
  }
  return text + lines.slice(next).join('')
}
