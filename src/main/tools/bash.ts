import { z } from 'zod'
import type { CommandEffect } from '../../shared/effects.ts'
import { isWithin, resolvePath } from '../files/paths.ts'
import { parseCommandLine } from '../policy/command/command-line.ts'
import { runsUnreadCode } from '../policy/command/unread-code.ts'
import { quoteForBash } from '../shell/bash-script.ts'
import { quoteForPowerShell } from '../shell/powershell-script.ts'
import { watchChecks } from './bash-checks.ts'
import { addSetting } from './bash-setting.ts'
import { silenceOf } from './bash-silence.ts'
import { defineTool, RESULT_CAP, type PreparedCall, type ToolContext } from './tool.ts'

const DEFAULT_TIMEOUT_SECONDS = 120
const MAX_TIMEOUT_SECONDS = 24 * 60 * 60
const MAX_COMMAND_LENGTH = 1_000_000
const MAX_CLAIM_LENGTH = 200

interface Command {
  command: string
  description?: string
  timeout?: number
  background?: boolean
  outside?: boolean
  writable?: string
  variables?: string[]
  /** Set for a tool that runs a program with these words, which `command` then only shows. */
  program?: { argv: string[]; tool: CommandEffect['tool'] }
}

function check(command: string): void {
  if (command.trim() === '') throw new Error('The command is empty.')
  if (command.includes('\0')) throw new Error('A command cannot hold a NUL character.')
  if (command.length > MAX_COMMAND_LENGTH) {
    throw new Error(`The command is over ${MAX_COMMAND_LENGTH} characters. Use write_file.`)
  }
}

async function prepare(input: Command, context: ToolContext): Promise<PreparedCall> {
  const { command, timeout = DEFAULT_TIMEOUT_SECONDS, background, outside, program } = input
  const { shell, mode, folder } = context
  check(command)
  const confinement = await shell.confinement(mode, outside === true)
  const { cwd, lost } = program ? { cwd: folder.root } : shell.place(confinement)
  const claim = input.description?.replace(/\s+/g, ' ').trim().slice(0, MAX_CLAIM_LENGTH)
  const folderAsked =
    confinement === 'sandboxed' && input.writable && resolvePath(cwd, input.writable).real
  const writable = folderAsked && !isWithin(folder.root, folderAsked) && folderAsked
  const effect: CommandEffect = {
    kind: 'command',
    command,
    cwd,
    syntax: shell.program.syntax,
    confinement,
    ...(claim && { claim }),
    ...(writable && { writable }),
    ...(background && { isBackground: true }),
    ...(program && { tool: program.tool }),
  }
  const asked = { variables: input.variables, argv: program?.argv }
  const approveSetting = await addSetting(effect, asked, context)
  const reset = lost ? `[${lost} is no longer available, so this ran in the project root.]\n` : ''
  return {
    effects: [effect],
    revise: program
      ? undefined
      : (edited) => prepare({ ...input, command: edited, description: undefined }, context),
    async run(run) {
      const isByPerson = !run.isByRule && mode !== 'auto'
      if (isByPerson) approveSetting()
      const checks = await watchChecks(effect)
      const { withInner } = await parseCommandLine(effect)
      const silence = await silenceOf(effect)
      const { text, isError, exitCode } = await shell
        .run({
          effect,
          argv: program?.argv,
          isByPerson,
          onlyReads: run.onlyReads,
          isSearch: run.isSearch,
          watch: checks?.watch,
          silence,
          hasUnreadCode: withInner.some(runsUnreadCode),
          timeoutSeconds: Math.min(timeout, MAX_TIMEOUT_SECONDS),
          limit: RESULT_CAP - reset.length,
          signal: run.signal,
          showOutput: (tail) => run.showOutput(tail),
        })
        .finally(() => run.onlyReads || folder.index.doubt(shell))
      return {
        text: reset + text,
        isError,
        details: { exitCode, checks: checks?.results(exitCode) },
      }
    },
  }
}

/** Runs a program in the folder's root as bash runs a command, but with its words as they are. */
export function prepareProgram(
  { argv, tool, timeout }: { argv: string[]; tool: CommandEffect['tool']; timeout?: number },
  context: ToolContext,
): Promise<PreparedCall> {
  const command =
    context.shell.program.syntax === 'bash'
      ? argv.map(quoteForBash).join(' ')
      : `& ${argv.map(quoteForPowerShell).join(' ')}`
  return prepare({ command, timeout, program: { argv, tool } }, context)
}

export const bash = defineTool({
  name: 'bash',
  description:
    'Run a shell command, with no stdin. The directory and variables carry over to the next call.',
  input: z.object({
    command: z.string(),
    description: z.string().optional().describe('Why, in one line, for the user'),
    timeout: z.number().positive().optional().describe('Seconds, default 120'),
    background: z.boolean().optional().describe('For servers and watchers'),
    writable: z.string().optional().describe('Ask to write one more folder'),
    outside: z.boolean().optional().describe('Ask to run unsandboxed, only after being blocked'),
    variables: z.array(z.string()).optional().describe('Withheld ones to ask for'),
  }),
  aliases: { run_in_background: 'background' },
  prepare,
})
