// Auto mode lets a call run unasked because undo can take it back. Where undo cannot, it asks.
import type { Uncovered } from '../../shared/changes.ts'
import type { CommandEffect, Effect } from '../../shared/effects.ts'
import { phrase } from '../../shared/phrase.ts'
import { unlessAborted } from '../files/abort.ts'
import { parseCommandLine } from '../policy/command/command-line.ts'
import type { Activity } from '../policy/command/programs.ts'
import { judgingBudget } from '../policy/command/targets.ts'
import { touchedBy } from '../policy/command/touched.ts'
import { explainCommand } from '../policy/explain.ts'
import { ask, type Verdict } from '../policy/verdict.ts'
import { writableFolders } from './added-folders.ts'
import type { Agent } from './agent.ts'

const NAMED_PATHS = 3
const RUNS_UNREAD_CODE = new Set<Activity>(['installs', 'runsProject', 'unknown'])

/** For each risk, the calls whose prompts named it. */
const warnings = new WeakMap<Agent, Map<string, string[]>>()

function named(some: Uncovered[]): string {
  const paths = some.slice(0, NAMED_PATHS).map(({ path }) => path)
  return [...paths, ...(some.length > NAMED_PATHS ? ['…'] : [])].join(', ')
}

/** A hard link does not outlive a write in place. The policy knows of files that are too large. */
async function overwritten({ project }: Agent, command: CommandEffect): Promise<Uncovered[]> {
  if (project.undo.status.shortfall !== 'quota') return []
  const { parts, destroys } = await explainCommand(command, project.folder.root)
  const writes = parts.some(({ consequences }) =>
    consequences.some(({ kind }) => kind === 'writes'),
  )
  const beyond = writes ? await project.undo.beyondUndo(destroys) : []
  return beyond.filter(({ reason }) => reason === 'quota')
}

/** Whether it may write a file that its words do not name, as any script may. */
async function mayWriteUnseen(command: CommandEffect): Promise<boolean> {
  const { isParsed, withInner } = await parseCommandLine(command)
  const budget = judgingBudget()
  return (
    !isParsed ||
    withInner.some(
      ({ behaviour: { activities, files }, cwd }) =>
        activities.some((name) => RUNS_UNREAD_CODE.has(name)) ||
        files.some((use) => use.action === 'overwrites' && !touchedBy(use, cwd, budget)),
    )
  )
}

/** To accept a write in place is not to accept a deletion. */
const riskOf = ({ path, isHeld }: Uncovered): string => `${isHeld ? 'write' : 'delete'} ${path}`

/** Leaves out what the person has been warned of, and approved all the same. */
function notAccepted(agent: Agent, callId: string, exposed: Uncovered[]): Uncovered[] {
  if (exposed.length === 0) return exposed
  const warned = warnings.get(agent) ?? new Map<string, string[]>()
  warnings.set(agent, warned)
  const approved = new Set(
    agent.transcript.log.entries.flatMap((entry) =>
      entry.type === 'decision' && entry.isAllowed && entry.by === 'user' ? entry.callId : [],
    ),
  )
  const open = exposed.filter((each) => !warned.get(riskOf(each))?.some((id) => approved.has(id)))
  for (const risk of open.map(riskOf)) warned.set(risk, [...(warned.get(risk) ?? []), callId])
  return open
}

export async function askIfUnrecoverable(
  agent: Agent,
  callId: string,
  effects: readonly Effect[],
  verdict: Verdict,
  signal: AbortSignal,
): Promise<Verdict> {
  if (verdict.action !== 'allow' || verdict.by !== 'mode') return verdict
  const { undo } = agent.project
  const command = effects.find((effect) => effect.kind === 'command')
  const mayWriteAnywhere = command?.confinement === 'sandboxed'
  if (!mayWriteAnywhere && !effects.some(({ kind }) => kind === 'write')) return verdict

  const exposed = await unlessAborted(
    mayWriteAnywhere ? undo.exposed(writableFolders(agent, effects)) : undo.beyondUndo([]),
    signal,
  )
  const [held, unheld] = [
    exposed.filter(({ isHeld }) => isHeld),
    exposed.filter(({ isHeld }) => !isHeld),
  ]
  const open = notAccepted(agent, callId, unheld)
  const isAtRisk = command && held.length > 0 && (await mayWriteUnseen(command))
  const writable = isAtRisk ? notAccepted(agent, callId, held) : []
  const lost = mayWriteAnywhere ? await overwritten(agent, command) : []
  const isOff = open[0]?.reason === 'unavailable'
  const cautions = [
    open.length > 0 && phrase(isOff ? 'undo:unprotected' : 'undo:exposed', { paths: named(open) }),
    writable.length > 0 && phrase('undo:onlyHeld', { paths: named(writable) }),
    lost.length > 0 && phrase('undo:overwritesUncopied', { paths: named(lost) }),
  ].filter((caution) => caution !== false)
  return cautions.length > 0 ? ask([], cautions) : verdict
}
