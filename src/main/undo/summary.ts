import {
  type ChangedFile,
  type ChangeSummary,
  isLoss,
  type Uncovered,
} from '../../shared/changes.ts'
import { ancestorsOf } from '../../shared/files.ts'
import { isScratch } from './capture/touched.ts'
import { hashOf } from './store/blocks.ts'
import { canBeHeld } from './store/held-files.ts'
import type { History } from './store/records.ts'
import { byPath, isSame, type Step } from './state.ts'

export const FILES_IN_SUMMARY = 50
export const MAX_UNCOVERED = 20
export const EMPTY_FILE = hashOf(Buffer.alloc(0))

/** Each path's steps, joined wherever nobody else came between two of them. */
export function chainsOf(steps: Step[]): Map<string, Step[]> {
  const chains = new Map<string, Step[]>()
  for (const { path, before, after } of steps) {
    const chain = chains.get(path) ?? []
    const last = chain.at(-1)
    const start = last && isSame(last.after, before) ? chain.pop()!.before : before
    if (!isSame(start, after)) chain.push({ path, before: start, after })
    if (chain.length > 0) chains.set(path, chain)
    else chains.delete(path)
  }
  for (const chain of chains.values()) {
    // A file was made, worked on by somebody else, and deleted: it is their work that can come back.
    while (!chain[0]!.before && !chain.at(-1)!.after) chain.shift()
  }
  return chains
}

export const netOf = (chain: Step[]): Step => ({ ...chain.at(-1)!, before: chain[0]!.before })

/** Why the step cannot be taken back. A file that outgrew the limit can: its past is known. */
export function obstacleOf({ before, after }: Step): Uncovered['reason'] | undefined {
  if (before) return before.isHeld ? undefined : before.skipped
  return canBeHeld(after) ? undefined : after?.skipped
}

export function uncoveredIn(steps: Step[], touched: Uncovered[]): Uncovered[] {
  const found = new Map<string, Uncovered>()
  const note = ({ path, reason, isRemoved }: Uncovered) =>
    found.set(path, { ...found.get(path), path, reason, ...(isRemoved && { isRemoved }) })
  touched.forEach(note)
  for (const step of steps) {
    const reason = obstacleOf(step)
    if (!reason) continue
    const left = { path: step.path, reason }
    note({ ...left, isRemoved: step.before !== null && !step.after && !isScratch(left) })
  }
  const all = [...found.values()]
  return [...all.filter(isLoss), ...all.filter((each) => !isLoss(each))].slice(0, MAX_UNCOVERED)
}

function kindOf({ before, after }: Step): ChangedFile['kind'] {
  if (!before || !after) return after ? 'created' : 'deleted'
  return before.type === after.type && before.content === after.content ? 'mode' : 'modified'
}

/** The folders that came or went with what they hold, and so need no line of their own. */
export function impliedFolders(steps: Step[]): Set<string> {
  const holding = new Set(steps.flatMap(({ path }) => ancestorsOf(path)))
  const isImplied = ({ path, before, after }: Step) => holding.has(path) && !(before && after)
  return new Set(steps.filter(isImplied).map(({ path }) => path))
}

/** Where each created file came from, if its very content vanished elsewhere. */
function renamesIn(steps: Step[]): Map<string, string> {
  const deleted = steps.filter(({ before, after }) => !after && before?.type === 'file')
  const sources = Map.groupBy(deleted.reverse(), ({ before }) => before!.content)
  const renames = new Map<string, string>()
  for (const { path, before, after } of steps) {
    if (before || after?.type !== 'file' || after.content === EMPTY_FILE) continue
    const source = sources.get(after.content)?.pop()
    if (source) renames.set(path, source.path)
  }
  return renames
}

/** One net step for each path, as the person reads them. */
export function describe(steps: Step[]): ChangedFile[] {
  const covered = steps.filter((step) => !obstacleOf(step)).sort(byPath)
  const renames = renamesIn(covered)
  const unlisted = impliedFolders(covered).union(new Set(renames.values()))
  return covered
    .filter(({ path }) => !unlisted.has(path))
    .map((step): ChangedFile => {
      const { path } = step
      const { type } = (step.after ?? step.before)!
      const renamedFrom = renames.get(path)
      return renamedFrom
        ? { path, type, kind: 'renamed', renamedFrom }
        : { path, type, kind: kindOf(step) }
    })
}

export function withStamps(files: ChangedFile[], steps: Step[]): ChangedFile[] {
  const sides = new Map(steps.map(({ path, before, after }) => [path, [before, after]]))
  const nameOf = (state: Step['before']) => state && `${state.mode}:${state.content}`
  return files.map((file) => ({ ...file, stamp: sides.get(file.path)!.map(nameOf).join() }))
}

export const netStepsOf = (steps: Step[]): Step[] => Array.from(chainsOf(steps).values(), netOf)

/** Null if nothing changed. */
export function summarise(id: string, { steps, touched }: History): ChangeSummary | null {
  const net = netStepsOf(steps)
  const files = describe(net)
  const uncovered = uncoveredIn(net, touched)
  if (files.length + uncovered.length === 0) return null
  return { id, files: files.slice(0, FILES_IN_SUMMARY), total: files.length, uncovered }
}
