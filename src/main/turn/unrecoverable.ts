// Auto mode lets a call run unasked because undo can take it back. Where undo cannot, it asks.
import { hash } from 'node:crypto'
import { resolve } from 'node:path'
import type { Uncovered } from '../../shared/changes.ts'
import type { CommandEffect, Effect } from '../../shared/effects.ts'
import { phrase } from '../../shared/phrase.ts'
import { unlessAborted } from '../files/abort.ts'
import { type Invocation, parseCommandLine } from '../policy/command/command-line.ts'
import { programName } from '../policy/command/options.ts'
import { judgingBudget } from '../policy/command/targets.ts'
import { touchedBy } from '../policy/command/touched.ts'
import { runsUnreadCode } from '../policy/command/unread-code.ts'
import { textsOf } from '../policy/command/words.ts'
import { explainCommand } from '../policy/explain.ts'
import { ask, type Verdict } from '../policy/verdict.ts'
import { writableFolders } from './added-folders.ts'
import type { Agent } from './agent.ts'

const NAMED_PATHS = 3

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

/** Within one line, a write to a new name may reach the file that this gave the name to. */
const givesNewName = ({ words, behaviour }: Invocation): boolean =>
  behaviour.files.some(({ action }) => action === 'moves') ||
  /^(ln|link|cp (.* )?(-\w*[ls]\w*|--(symbolic-)?link))( |$)/.test(
    [programName(words[0]), ...textsOf(words.slice(1))].join(' '),
  )

/** The held files that it may write into. Any script may write into all of them. */
async function writtenInto(root: string, command: CommandEffect, held: Uncovered[]) {
  const { isParsed, withInner } = await parseCommandLine(command)
  // An alias, a function or another program may have taken a harmless name.
  const isRenamed = command.inherited?.some(({ kind }) => kind !== 'variable')
  if (!isParsed || isRenamed || withInner.some(runsUnreadCode)) return held
  const budget = judgingBudget()
  const written = withInner
    .flatMap(({ behaviour: { files }, cwd }) =>
      files
        .filter(({ action }) => action === 'overwrites' || action === 'changes')
        .flatMap((use) => touchedBy(use, cwd, budget) ?? [null]),
    )
    .filter((path) => !path?.startsWith('/dev/'))
  if (written.includes(null) || (written.length > 0 && withInner.some(givesNewName))) return held
  const paths = new Set(written)
  return held.filter(({ path }) => paths.has(resolve(root, path)))
}

/** Leaves out what the person has been warned of and has approved, for the command `by` or for any. */
function notAccepted(
  agent: Agent,
  callId: string,
  exposed: Uncovered[],
  by?: CommandEffect,
): Uncovered[] {
  if (exposed.length === 0) return exposed
  const who = by ? hash('sha256', JSON.stringify([by.command, by.cwd, by.inherited])) : 'any'
  const riskOf = ({ path }: Uncovered) => `${who} ${path}`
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
  const { undo, folder } = agent.project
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
  const lost = mayWriteAnywhere ? await overwritten(agent, command) : []
  const others = held.filter(({ path }) => !lost.some((each) => each.path === path))
  const atRisk = command && others.length > 0 ? await writtenInto(folder.root, command, others) : []
  const writable = notAccepted(agent, callId, atRisk, command)
  const isOff = open[0]?.reason === 'unavailable'
  const cautions = [
    open.length > 0 && phrase(isOff ? 'undo:unprotected' : 'undo:exposed', { paths: named(open) }),
    writable.length > 0 && phrase('undo:onlyHeld', { paths: named(writable) }),
    lost.length > 0 && phrase('undo:overwritesUncopied', { paths: named(lost) }),
  ].filter((caution) => caution !== false)
  return cautions.length > 0 ? ask([], cautions) : verdict
}
