import {
  AppWindow,
  Bot,
  FilePen,
  FilePlus,
  FileText,
  FolderSearch,
  Globe,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  Search,
  Sparkles,
  SquareTerminal,
  Wrench,
} from 'lucide-react'
import type { ToolCall } from '../../../shared/models.ts'
import type { CallRow } from './rows.ts'

/** For each built-in tool: its icon, and the argument that says what a call is about. */
const BUILT_IN = {
  bash: [SquareTerminal, 'command'],
  process: [SquareTerminal, 'id'],
  read_file: [FileText, 'path'],
  write_file: [FilePlus, 'path'],
  edit_file: [FilePen, 'path'],
  glob: [FolderSearch, 'pattern'],
  grep: [Search, 'pattern'],
  browser: [AppWindow, 'action'],
  web_fetch: [Globe, 'url'],
  mcp_find: [Search, 'query'],
  ask_user: [MessageCircleQuestion, 'question'],
  checklist: [ListChecks, ''],
  task: [Bot, 'title'],
  skill: [Sparkles, 'name'],
} satisfies Record<string, [LucideIcon, string]>

export type BuiltInName = keyof typeof BUILT_IN

export const isBuiltIn = (name: string): name is BuiltInName => Object.hasOwn(BUILT_IN, name)

/** `mcp__files__read` reads as `files · read`. */
export const titleOfTool = (name: string): string => name.replace(/^mcp__(.+?)__/, '$1 · ')

/** Empty for arguments that were cut off. */
export function inputOf(call: ToolCall): Record<string, unknown> {
  try {
    return Object(JSON.parse(call.arguments))
  } catch {
    return {}
  }
}

const argumentLines = (call: ToolCall): string[] =>
  Object.entries(inputOf(call)).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  )

/** The command as it was decided on, which the person may have edited. */
export const commandOf = ({ decision }: CallRow): string | undefined =>
  decision?.effects.find((effect) => effect.kind === 'command')?.command

/** All that a call was given, without JSON's escapes. */
export const inputTextOf = (row: CallRow): string =>
  commandOf(row) ?? (argumentLines(row.call).join('\n') || row.call.arguments)

export function lookOf(call: ToolCall): { icon: LucideIcon; subject: string; isPath: boolean } {
  if (!isBuiltIn(call.name))
    return { icon: Wrench, subject: argumentLines(call).join(', '), isPath: false }
  const [icon, field] = BUILT_IN[call.name]
  const input = inputOf(call)
  const parts = call.name === 'browser' ? [field, 'url', 'target', 'text', 'width'] : [field]
  const subject = parts
    .flatMap((name) => (typeof input[name] === 'string' ? input[name] : []))
    .join(' ')
  return { icon, subject, isPath: field === 'path' }
}
