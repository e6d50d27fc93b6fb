import { hash } from 'node:crypto'
import { win32 } from 'node:path'
import { z } from 'zod'
import type { Described } from '../../shared/extensions.ts'
import { prepareProgram } from '../tools/bash.ts'
import { builtInTools } from '../tools/registry.ts'
import { defineTool, type Tool } from '../tools/tool.ts'
import { parseYaml } from './yaml.ts'

export interface YamlTool extends Described {
  tool: Tool
}

const PLACEHOLDER = /\{([A-Za-z_][\w-]*)\}/g
const SHELL = /^(sh|bash|zsh|dash|ksh|fish|pwsh|powershell|cmd)(\.exe)?$/i
const SCRIPT_FLAG = /^(-[a-z]*c|-command|\/c)$/i

const isReserved = (name: string): boolean =>
  name === 'skill' ||
  name.startsWith('mcp__') ||
  builtInTools.some(({ spec }) => spec.name === name)

const parameter = z.strictObject({
  type: z.enum(['string', 'number', 'integer', 'boolean', 'array']).default('string'),
  description: z.string().optional(),
  enum: z.array(z.string()).min(1).optional(),
  default: z.string().optional(),
  required: z.stringbool().optional(),
  allow_dash: z.stringbool().optional(),
})
type Parameter = z.infer<typeof parameter>

const fields = z.strictObject({
  name: z
    .string()
    .regex(/^[\w-]{1,64}$/, 'Use up to 64 letters, digits, _ and -')
    .refine((name) => !isReserved(name), 'A built-in tool has this name'),
  description: z.string().trim().min(1),
  parameters: z.preprocess(
    (value) => value || {},
    z.record(z.string().regex(/^[A-Za-z_][\w-]*$/), parameter),
  ),
  command: z
    .array(z.string('Put this word in quotes'), 'Write the command as a list of words')
    .min(1),
  timeout: z.coerce.number().positive().optional(),
})
type Definition = z.infer<typeof fields>

function mistakeIn(
  word: string,
  index: number,
  { command, parameters }: Definition,
): string | undefined {
  const names = [...word.matchAll(PLACEHOLDER)].map(([, name = '']) => name)
  const declared = names.filter((name) => Object.hasOwn(parameters, name))
  const isWhole = word === `{${names[0]}}`
  if (declared.length === 0) return isWhole ? `No parameter is named ${names[0]}` : undefined
  if (index === 0) return 'The program cannot be a parameter'
  if (!isWhole && declared.some((name) => parameters[name]?.type === 'array'))
    return 'A list must be a word of its own'
  const isScript =
    SCRIPT_FLAG.test(command[index - 1] ?? '') &&
    command.slice(0, index).some((earlier) => SHELL.test(win32.basename(earlier)))
  return isScript
    ? 'A shell would parse this argument. Pass it after the script, and use "$1"'
    : undefined
}

const definition = fields.superRefine((value, context) => {
  for (const [index, word] of value.command.entries()) {
    const message = mistakeIn(word, index, value)
    if (message) context.addIssue({ code: 'custom', path: ['command', index], message })
  }
})

function schemaOf(given: Parameter): z.ZodType {
  const word = given.enum ? z.enum(given.enum) : z.string()
  const types = {
    string: word,
    number: z.number(),
    integer: z.int(),
    boolean: z.boolean(),
    array: z.array(word),
  }
  const schema = given.description
    ? types[given.type].describe(given.description)
    : types[given.type]
  return (given.required ?? given.default === undefined) ? schema : schema.optional()
}

/** A rule for the tool must not let the model add options, such as `--output`, to its program. */
function refuseOptions({ command, parameters }: Definition, input: Record<string, unknown>): void {
  const end = command.indexOf('--')
  const exposed = end < 0 ? command : command.slice(0, end)
  for (const [name, given] of Object.entries(parameters)) {
    if (given.enum || given.allow_dash) continue
    const values: unknown[] = [input[name]].flat()
    const isOption = values.some((value) => typeof value === 'string' && value.startsWith('-'))
    if (isOption && exposed.some((word) => word.startsWith(`{${name}}`))) {
      throw new Error(
        `${name} cannot begin with "-", which the program would take for an option. Write a path as ./-name. The user can allow it with "allow_dash: true" on this parameter.`,
      )
    }
  }
}

/** Arguments become whole words, or parts of one. A word whose argument was left out is dropped. */
function wordsOf({ command, parameters }: Definition, input: Record<string, unknown>): string[] {
  const isDeclared = (name: string): boolean => Object.hasOwn(parameters, name)
  const valueOf = (name: string) =>
    (input[name] as string | string[] | undefined) ?? parameters[name]?.default
  return command.flatMap((word) => {
    const values = [...word.matchAll(PLACEHOLDER)].flatMap(([, name = '']) =>
      isDeclared(name) ? [valueOf(name)] : [],
    )
    if (values.includes(undefined)) return []
    if (Array.isArray(values[0])) return values[0]
    return word.replaceAll(PLACEHOLDER, (text, name: string) =>
      isDeclared(name) ? String(valueOf(name)) : text,
    )
  })
}

export async function parseYamlTool(text: string, path: string): Promise<YamlTool> {
  const parsed = (await parseYaml(text))(definition)
  const { name, description, parameters, timeout } = parsed
  const identity = { name, fingerprint: hash('sha256', text).slice(0, 32) }
  const shape = Object.fromEntries(
    Object.entries(parameters).map(([key, given]) => [key, schemaOf(given)]),
  )
  const tool = defineTool({
    name,
    description,
    input: z.strictObject(shape),
    prepare(input, context) {
      refuseOptions(parsed, input)
      return prepareProgram({ argv: wordsOf(parsed, input), tool: identity, timeout }, context)
    },
  })
  return { name, description, path, tool }
}
