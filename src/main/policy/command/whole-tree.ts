import { outerRepository, worktreeAround } from '../../shell/sandbox/git-paths.ts'
import { StatCache } from '../../files/stat-cache.ts'
import { hasOption, operandsOf, programName, skipOptions, valuesOf } from './options.ts'
import { GLOBAL_OPTIONS } from './programs.ts'
import type { Invocation } from './command-line.ts'
import { pathOf, realPathOf } from './targets.ts'
import type { Word } from './words.ts'

const NEW_BRANCH = '-b -B -c -C'

function rewritesFiles(subcommand: string, args: Word[]): boolean {
  const operands = operandsOf(args, NEW_BRANCH)
  const namesPaths = args.some(({ text }) => text === '--' || text === '.')
  if (/^(checkout|switch)$/.test(subcommand)) return operands.length > 0 && !namesPaths
  if (subcommand === 'stash') return !/^(list|show|drop|clear)$/.test(operands[0]?.text ?? '')
  if (subcommand === 'reset') return hasOption(args, '--hard --merge --keep')
  return /^(merge|rebase|pull|cherry-pick|revert|am|bisect)$/.test(subcommand)
}

/**
 * Whether git would rewrite a working tree of which the project is only a subfolder. In the sandbox
 * it would skip the other files and report success, leaving them to be committed as changes.
 */
export function rewritesOuterTree({ words, cwd }: Invocation, root: string): boolean {
  if (programName(words[0]) !== 'git') return false
  const at = skipOptions(words, 1, GLOBAL_OPTIONS)
  if (!rewritesFiles(words[at]?.text ?? '', words.slice(at + 1))) return false
  const disk = new StatCache()
  const worktree = outerRepository(root, disk)?.worktree
  if (!worktree || worktree === root) return false
  const start = pathOf(valuesOf(words.slice(1, at), '-C')[0]?.text ?? '.', cwd) ?? root
  return worktreeAround(realPathOf(start, true), disk) === worktree
}
