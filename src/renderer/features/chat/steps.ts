// Which rows fold into one line.
import { isLoss } from '../../../shared/changes.ts'
import { failedCheck } from '../../../shared/checks.ts'
import { textIn } from '../../../shared/replies.ts'
import type { CallRow, Row } from './rows.ts'

/** A turn with fewer calls is short enough as it is. */
const MIN_CALLS = 3
/** More than this, said on the way to a call, is part of the report. */
const MAX_REMARK_LENGTH = 400

/** One row, or a run of finished steps. `start` is the index of its first row. */
export interface Item {
  start: number
  rows: readonly Row[]
  isFolded: boolean
  /** It stands between the folds of a long turn. */
  isBrief: boolean
}

function wentWell({ result }: CallRow): boolean {
  if (result?.outcome !== 'done' || failedCheck(result.details?.checks)) return false
  return !result.changes?.some(({ uncovered }) => uncovered.some(isLoss))
}

function foldTurn(rows: readonly Row[], start: number, isRunning: boolean): Item[] {
  const isLong = rows.filter(({ type }) => type === 'call').length >= MIN_CALLS
  const runningStep = isRunning
    ? rows.findLast(({ type }) => type === 'call' || type === 'assistant')?.seq
    : undefined
  function folds(row: Row, at: number): boolean {
    if (!isLong || row.seq === runningStep) return false
    // What the person answered is part of the conversation.
    if (row.type === 'call') return wentWell(row) && row.call.name !== 'ask_user'
    if (row.type !== 'assistant' || rows[at + 1]?.seq !== row.seq) return false
    return rows[at + 1]?.type === 'call' && textIn(row.blocks).length <= MAX_REMARK_LENGTH
  }

  const items: Item[] = []
  for (let at = 0; at < rows.length;) {
    let end = at
    while (end < rows.length && folds(rows[end]!, end)) end++
    const run = rows.slice(at, end)
    const isFolded = run.some(({ type }) => type === 'call')
    const own = isFolded ? run : [rows[at]!]
    const isBrief = isLong && own[0]!.seq !== runningStep
    items.push({ start: start + at, rows: own, isFolded, isBrief })
    at += own.length
  }
  return items
}

/** Failures, denials and the step that runs now stay out of the folds. */
export function foldSteps(rows: readonly Row[], isRunning: boolean): Item[] {
  const ends = rows.flatMap(({ type }, at) => (type === 'turn-end' ? at + 1 : []))
  return [0, ...ends].flatMap((start, turn) =>
    foldTurn(rows.slice(start, ends[turn]), start, isRunning && turn === ends.length),
  )
}

export const unfolded = (rows: readonly Row[], start: number): Item[] =>
  rows.map((row, at) => ({ start: start + at, rows: [row], isFolded: false, isBrief: false }))
