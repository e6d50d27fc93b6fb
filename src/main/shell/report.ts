// What the model is told about a command.
import { backgroundAdvice, sandboxAdvice } from './advice.ts'
import type { BackgroundCommand } from './background-command.ts'
import { fileAdvice, revertedAdvice } from './file-advice.ts'
import type { RunningCommand } from './running-command.ts'
import type { Completion } from './shell.ts'
import { ERRORS_WERE_DISCARDED } from './silence.ts'
import { withheldAdvice } from './withheld.ts'
import { activeEnvironment } from './workspace.ts'

export interface Report {
  text: string
  isError: boolean
  exitCode?: number
}

export interface Ending {
  completion: Completion
  interruption?: 'timeout' | 'stopped'
  /** What the command left running. */
  leftover?: BackgroundCommand
  /** It ran without the variables that earlier commands had set. */
  missedVariables: boolean
  /** Where the next command will run, if not in the project's root. */
  directory?: string
  /** The variables that the sandbox kept from it. */
  withheld: string[]
  /** The ids of the background commands that earlier calls started. */
  otherProcesses: string[]
}

/** Kept free in a result for the notes after the output. */
const NOTES_LENGTH = 2000
const NOT_FOUND = 127
const MISSED_VARIABLES =
  'Variables from earlier commands were not set, because it ran outside the sandbox.'

function compose(output: string, notes: string[]): string {
  const text = output.trimEnd()
  const footer = notes.map((note) => `[${note}]`).join('\n')
  return (text && `${text}\n`) + footer.slice(-NOTES_LENGTH + 1)
}

function statusOf({ completion, interruption }: Ending, seconds: number): string {
  if (interruption === 'stopped') return 'Stopped by the user. Its processes were ended.'
  if (interruption === 'timeout') {
    return `Timed out after ${seconds} s. Its processes were ended. Raise timeout, or use background: true.`
  }
  if (completion.exitCode === null) return 'The command ended its shell and has no exit status.'
  return `exit status ${completion.exitCode}`
}

function stillRunning({ summary: { id, urls } }: BackgroundCommand): string {
  const address = urls.length > 0 ? ` The user can open ${urls.join(', ')}.` : ''
  return `Running in the background as ${id}. Read or stop it with the process tool, not kill.${address}`
}

/** Has the sandbox settle the command's changes, and says what it blocked or did not keep. */
async function fileNotes(running: RunningCommand, output: string, completion?: Completion) {
  const { sandboxed, confinement, gitTrace } = running.pooled
  if (!sandboxed) return []
  const { layout, session } = sandboxed
  const { job, request, reportedAt: since } = running
  running.reportedAt = Date.now()
  const environment = activeEnvironment(completion?.state?.changes)
  const advice = fileAdvice({
    activated: environment === activeEnvironment(job.variables) ? undefined : environment,
    layout,
    output,
    since,
    silence: completion && request.silence,
    hasUnreadCode: request.hasUnreadCode,
    root: session.root,
    isReadOnly: confinement === 'read-only',
    command: [job.command].flat().join(' '),
    directories: [completion?.state?.cwd ?? job.cwd, job.cwd],
  })
  await running.settle(!completion)
  const reverted = revertedAdvice(running.reverted.splice(0))
  running.pooled.onSettled?.()
  // A command that was held to reading and is blocked gets decided again, so it needs no advice.
  return [...reverted, ...(gitTrace?.takeNotes() ?? advice)]
}

export async function reportOnCommand(running: RunningCommand, ending: Ending): Promise<Report> {
  const { effect, timeoutSeconds, limit, silence, hasUnreadCode } = running.request
  const { completion, interruption, leftover, missedVariables, otherProcesses } = ending
  const output = await running.output.read(limit - NOTES_LENGTH, !leftover)
  const exitCode = interruption ? undefined : (completion.exitCode ?? undefined)
  const hasFailed = exitCode !== 0
  const isMute = hasFailed && !interruption && output.trim() === ''
  const blocks = [
    ...(await fileNotes(running, output, completion)),
    ...sandboxAdvice(running, { command: effect.command, output, hasFailed }),
  ]
  const hasRunCode = silence && hasUnreadCode && exitCode !== NOT_FOUND
  const mayHideBlock = isMute && hasRunCode && running.pooled.sandboxed
  const notes = [
    ...(blocks.length === 0 && mayHideBlock ? [ERRORS_WERE_DISCARDED] : blocks),
    ...backgroundAdvice(effect.command, otherProcesses),
    ...withheldAdvice(ending.withheld, effect.command, output),
    ...(missedVariables ? [MISSED_VARIABLES] : []),
    ...(ending.directory ? [`Directory: ${ending.directory}`] : []),
    ...(leftover ? [stillRunning(leftover)] : []),
    statusOf(ending, timeoutSeconds),
  ]
  return { text: compose(output, notes), isError: hasFailed, exitCode }
}

export async function reportOnBackground(
  background: BackgroundCommand,
  { limit, withheld, waitedInVain }: { limit: number; withheld: string[]; waitedInVain?: number },
): Promise<Report> {
  await background.findServers()
  const { running, summary } = background
  const { id, command, isRunning, exitCode } = summary
  const output = await running.output.read(limit - NOTES_LENGTH, !isRunning)
  background.isEndTold = !isRunning
  const hasFailed = Boolean(exitCode)
  const ended = `${id} has ended${exitCode === undefined ? '' : `: exit status ${exitCode}`}`
  const notes = [
    ...(output.trim() === '' ? ['No new output'] : []),
    ...(await fileNotes(running, output)),
    ...sandboxAdvice(running, { command, output, hasFailed }),
    ...withheldAdvice(withheld, '', output),
    ...(waitedInVain ? [`Waited ${waitedInVain} s in vain.`] : []),
    isRunning ? stillRunning(background) : ended,
  ]
  return { text: compose(output, notes), isError: hasFailed, exitCode }
}
