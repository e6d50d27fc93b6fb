// Turns other agents' permission rules into ours.
import { sep } from 'node:path'
import type { FoundRule } from '../../../shared/setup.ts'
import { withPattern } from '../../../shared/rule-text.ts'
import type { RuleMatch } from '../../../shared/rules.ts'
import { isDependencyName, mayBeBuildFolder } from '../../folder/kinds.ts'
import { escapeGlob } from '../../policy/matching.ts'
import { isKnownTool, ourNames } from '../tool-names.ts'

type Decision = FoundRule['decision']

/** Where a file's patterns start. Each is `.` for the open folder, or an absolute glob. */
export interface Bases {
  /** For `./a`, `a/b` and `*.a`. */
  relative: string
  /** For `/a`. */
  slash: string
}

const TOOL_FOLDER = /^(bin|\.?venv|\.git)$/
const BULKY_FILE =
  /(\.lock|-lock\.(json|yaml)|^\*\.(log|map|min\.(js|css)|pyc|class|jar|o|so|dll|png|jpe?g|gif|svg|ico|webp|woff2?|ttf))$/

export const baseOf = (folder: string, root: string): string =>
  folder === root ? '.' : escapeGlob(folder.replaceAll(sep, '/'))

/** For a subfolder of the open one. It holds in the project's worktrees too. */
export const baseBelow = (way: string): string => `./${escapeGlob(way.replaceAll(sep, '/'))}`

/** A line of a .gitignore that lies in `base`, as a pattern of ours. */
export function patternIn(base: string, line: string): string {
  const isAnchored = /\/./.test(line)
  if (!isAnchored) return base === '.' ? line : `${base}/**/${line}`
  return `${base}/${line.replace(/^\.?\//, '')}`
}

/** People list these to save tokens, and builds stop working without them. */
function isBulk(pattern: string): boolean {
  const name = pattern.replace(/(\/\**)+$/, '').replace(/^.*\//, '')
  return (
    isDependencyName(name) ||
    mayBeBuildFolder(name) ||
    TOOL_FOLDER.test(name) ||
    BULKY_FILE.test(name)
  )
}

function pathPattern(given: string, { relative, slash }: Bases): string {
  // On Windows a drive is written `//c/`.
  if (given.startsWith('//'))
    return sep === '/' ? given.slice(1) : given.replace(/^\/\/(\w)\//, '$1:/')
  if (/^(~|[a-z]:)[\\/]/i.test(given)) return given
  return patternIn(given.startsWith('/') ? slash : relative, given)
}

function commandMatch(given: string, decision: Decision): RuleMatch | null {
  const text = given.replace(/:\*$/, ' *')
  const match = withPattern({ kind: 'command', words: [], isExact: true }, text)
  if (match || decision === 'allow') return match
  // One word with a wildcard is matched against all of each simple command, never a pipeline.
  return text.includes('*') && !/[|;&<>]/.test(text)
    ? { kind: 'command', words: [text], isExact: false }
    : null
}

function matchOf(tool: string, given: string, decision: Decision, bases: Bases): RuleMatch | null {
  switch (tool) {
    case 'Bash':
    case 'PowerShell':
      return commandMatch(given || '*', decision)
    case 'Shell':
      return commandMatch(given.includes('*') ? given.replace(':', ' ') : `${given} *`, decision)
    case 'Read':
    case 'Grep':
    case 'Glob':
      return given ? { kind: 'read', pattern: pathPattern(given, bases) } : null
    case 'Edit':
    case 'MultiEdit':
    case 'Write':
      return { kind: 'write', pattern: pathPattern(given || '**', bases) }
    case 'WebFetch':
      return withPattern({ kind: 'host', host: '' }, given.replace(/^domain:/, ''))
  }
  // A rule that allows a server's tool is tied to its definition, which is not known yet.
  if (!tool.startsWith('mcp__') || decision === 'allow') return null
  return { kind: 'tool', name: ourNames(tool)[0]!, fingerprint: '' }
}

export function foundRule(
  rule: Pick<FoundRule, 'decision' | 'text' | 'path'>,
  match: RuleMatch | null,
): FoundRule {
  // `scans/*.png` is about that folder, and no longer about a bulky kind of file.
  const isOfOneFolder = /[\p{L}\d].*\/\*\.\w/u.test(rule.text.replace(/^\w+(\(|: )/, ''))
  const isOfFiles = match?.kind === 'read' || match?.kind === 'write'
  const sparesCommands = isOfFiles && !isOfOneFolder && isBulk(match.pattern.split('\n', 1)[0]!)
  return { ...rule, ...(match && { match }), ...(sparesCommands && { sparesCommands }) }
}

/** A rule in Claude Code's form, `Tool` or `Tool(pattern)`. */
export function ruleFrom(text: string, decision: Decision, path: string, bases: Bases): FoundRule {
  const [, tool = '', inner = ''] = /^([\w*-]+)\s*(?:\(([^]*)\))?$/.exec(text.trim()) ?? []
  const given = inner.trim()
  const isWhole = given === '' || (given === '*' && tool !== 'Read')
  if (decision !== 'deny' || !isWhole || !isKnownTool(tool))
    return foundRule({ decision, text, path }, matchOf(tool, given, decision, bases))
  const match = tool === 'Write' ? null : matchOf(tool, '', decision, bases)
  return { ...foundRule({ decision, text, path }, match), tools: ourNames(tool) }
}

/** Each line of an ignore file denies reading, except for what later lines take back with `!`. */
export function rulesFromIgnoreFile(text: string, path: string, base: string): FoundRule[] {
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'))
  const exceptions = lines.flatMap((line, at) =>
    line.startsWith('!') ? { at, pattern: `!${patternIn(base, line.slice(1))}` } : [],
  )
  return lines.flatMap((line, index) => {
    if (line.startsWith('!')) return []
    const later = exceptions.filter(({ at }) => at > index).map(({ pattern }) => pattern)
    const pattern = [patternIn(base, line), ...later].join('\n')
    return foundRule({ decision: 'deny', text: line, path }, { kind: 'read', pattern })
  })
}
