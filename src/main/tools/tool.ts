import { z } from 'zod'
import type { ChangeSummary } from '../../shared/changes.ts'
import type { Effect, Mode } from '../../shared/effects.ts'
import type { ResultDetails } from '../../shared/log.ts'
import type { Image, ToolSpec, Usage } from '../../shared/models.ts'
import type { AgentShell } from '../shell/agent-shell.ts'
import type { PendingWrite } from '../files/write/pending-write.ts'
import type { SeenFiles } from '../files/write/seen-files.ts'
import type { Folder } from '../folder/folder.ts'
import type { LentBrowser } from './browser/tab.ts'
import type { WebAccess } from './web/access.ts'

/** The most characters that one result may hold. */
export const RESULT_CAP = 50_000

/** What belongs to one conversation and is lent to its tools. */
export interface ToolContext {
  folder: Folder
  shell: AgentShell
  seenFiles: SeenFiles
  mode: Mode
  /** The folders besides the project that may be written: the added ones and the temporary one. */
  writableRoots?: string[]
  /** Scales an image down for the model. Left out when the model takes no images. */
  fitImage?: (image: Image) => Promise<Image>
  /** Puts the real secrets back where the model copied their masks into text for this file. */
  unmask: (text: string, realPath: string) => Promise<string>
  /** Whether one of the person's rules forbids reading this file. */
  isReadDenied?: (realPath: string) => boolean
  /** The withheld variables that the person's rules give to every command. */
  allowedVariables?: string[]
  /** Left out where the app has no browser. */
  browser?: LentBrowser
  web: WebAccess
  /** Puts a question to the person, and gives what the model is told. Left out within a sub-agent. */
  ask?: (question: { text: string; choices: string[] }, signal: AbortSignal) => Promise<string>
  /** Runs a sub-agent. Left out within one. */
  delegate?: (job: { title: string; prompt: string }, context: RunContext) => Promise<ToolOutput>
  /** Earlier writes of a changeset under review, by real path. A later write builds on them. */
  staged?: ReadonlyMap<string, PendingWrite>
}

export interface RunContext {
  callId: string
  signal: AbortSignal
  /** True when a rule allowed the call, so that the person has not read it. */
  isByRule: boolean
  /** A command must run with the project read-only and no network. */
  onlyReads?: boolean
  /** It only searches, and the sandbox must hide every denied file from it. */
  isSearch?: boolean
  /** Shows the end of the output so far on the call's card. Cheap to call often. */
  showOutput(tail: () => string): void
}

export interface ToolOutput {
  text: string
  isError?: boolean
  images?: Image[]
  details?: ResultDetails
  /** What a sub-agent changed and spent. */
  changes?: ChangeSummary[]
  usage?: Usage
}

export interface PreparedCall {
  effects: Effect[]
  /** The one file that the call writes, for the person to review. */
  write?: PendingWrite
  /** The same call with the person's own command, or their own text for the file. */
  revise?(replacement: string): Promise<PreparedCall>
  /** Does exactly what was shown, or fails. */
  run(context: RunContext): Promise<ToolOutput>
}

export interface Tool {
  spec: ToolSpec
  /** Names the MCP server, as it is configured, that offers the tool. */
  source?: string
  /** It can be called, but requests do not define it. */
  isUnlisted?: boolean
  /** Consecutive calls of such tools run side by side. */
  isConcurrent?: boolean
  /** Checks the input and works out the effects. It changes nothing and reveals no content. */
  prepare(input: unknown, context: ToolContext): Promise<PreparedCall>
}

interface ToolDefinition<Input> {
  name: string
  description: string
  input: z.ZodObject & z.ZodType<Input>
  /** Other agents' names for an argument, each with ours. They are accepted but not advertised. */
  aliases?: Record<string, string>
  isConcurrent?: boolean
  prepare(input: Input, context: ToolContext): PreparedCall | Promise<PreparedCall>
}

/** Every byte of a schema is sent with every request, so what tells the model nothing is left out. */
function parametersOf(input: z.ZodType): ToolSpec['parameters'] {
  const { $schema: _, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum
    },
  })
  return schema
}

/** The arguments under our names. One that the tool lacks is refused, never dropped in silence. */
function knownArguments(
  raw: unknown,
  { name, input, aliases = {} }: ToolDefinition<unknown>,
): unknown {
  if (typeof raw !== 'object' || raw === null || Array.isArray(raw)) return raw
  const known = new Map<string, unknown>()
  for (const [given, value] of Object.entries(raw)) {
    // Some models send null for each argument that they do not use.
    if (value === null) continue
    const key = (Object.hasOwn(aliases, given) && aliases[given]) || given
    if (!Object.hasOwn(input.shape, key)) {
      const names = Object.keys(input.shape).join(', ') || 'none'
      throw new Error(`${name} has no argument "${given}", so it did nothing. It takes: ${names}.`)
    }
    if (known.has(key) && known.get(key) !== value) {
      throw new Error(`${name} was given "${key}" twice, under two names. Give one value.`)
    }
    known.set(key, value)
  }
  return Object.fromEntries(known)
}

/** Whatever a tool throws becomes an error result, so its message should say what to fix. */
export function defineTool<Input>(definition: ToolDefinition<Input>): Tool {
  const { name, description, input, isConcurrent } = definition
  return {
    spec: { name, description, parameters: parametersOf(input) },
    isConcurrent,
    async prepare(raw, context) {
      const parsed = input.safeParse(knownArguments(raw, definition))
      if (!parsed.success) {
        throw new Error(`Invalid arguments for ${name}:\n${z.prettifyError(parsed.error)}`)
      }
      return definition.prepare(parsed.data as Input, context)
    },
  }
}
