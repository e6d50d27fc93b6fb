// A deny on reading, for commands. The sandbox hides the files (hidden-paths.ts); this adds a clear
// refusal where a command names one, and a second look where no sandbox holds the command.
import { isAbsolute, join } from 'node:path'
import type { CommandEffect } from '../../shared/effects.ts'
import { phrase } from '../../shared/phrase.ts'
import type { RuleMatch } from '../../shared/rules.ts'
import { statsOf } from '../files/stat.ts'
import { repositoryOf } from '../folder/git.ts'
import { addedFolders } from './added-folders.ts'
import { searchesFolder } from './command/behaviour.ts'
import { type Invocation, parseCommandLine } from './command/command-line.ts'
import { programName } from './command/options.ts'
import { type Budget, judgingBudget, pathsOf, realPathOf } from './command/targets.ts'
import { literal } from './command/words.ts'
import { reachesOf } from './denied-paths.ts'
import { ask, denyBy, type PolicyContext, type Verdict } from './verdict.ts'

const ONLY_PRINTS = new Set(['echo', 'printf', 'write-output', 'write-host'])

/** Returns a function that finds the rule, if any, that forbids reading a real path. */
export function readDenials({ rules, root, home = root }: PolicyContext) {
  const roots = [...new Set([root, home, ...addedFolders({ rules, root })])]
  const denials = rules.flatMap(({ decision, match }) =>
    decision === 'deny' && match.kind === 'read'
      ? { match, reaches: reachesOf(match.pattern, roots) }
      : [],
  )
  return (path: string): RuleMatch | undefined =>
    denials.find(({ reaches }) => reaches.some((reach) => reach.covers(path)))?.match
}

/** Paths in the form `HEAD:src/a.ts`, which need not exist now. */
function pathsInRevisions({ words, cwd }: Invocation): string[] {
  if (cwd === null || programName(words[0]) !== 'git') return []
  return words.flatMap(({ text }) => {
    const path = /^(?!-)[^\s:]*:(?:\d:)?(?!\/\/)(\S.*)$/.exec(text)?.[1]
    if (!path || isAbsolute(path)) return []
    return join(/^\.\.?\//.test(path) ? cwd : (repositoryOf(cwd) ?? cwd), path)
  })
}

/** The files among a program's words. Unless `isConfined`, also those inside a word, such as a script. */
function pathsInWords({ words, cwd }: Invocation, isConfined: boolean, budget: Budget): string[] {
  if (ONLY_PRINTS.has(programName(words[0]) ?? '')) return []
  const separators = isConfined ? /^[\w-]*=@?|^@/ : /[\s"'`=@(),;<>|]+/
  return words
    .flatMap((word) => [word, ...word.text.split(separators).filter(Boolean).map(literal)])
    .flatMap((word) =>
      // A bare word that happens to be a folder's name is more often something to search for.
      (budget.spend() ? (pathsOf(word, cwd, budget) ?? []) : []).filter((path) =>
        /[\\/]/.test(word.text) ? statsOf(path) : statsOf(path)?.isDirectory() === false,
      ),
    )
    .map((path) => realPathOf(path, true))
}

/** Whether it may read files that it does not name. */
function readsWidely(invocation: Invocation, budget: Budget): boolean {
  const { words, cwd, behaviour, readsPipedFiles } = invocation
  if (readsPipedFiles || programName(words[0]) === 'git') return true
  // A search's operand that is no file may be an option's value, and then it has none.
  const isWide = (path: string) => statsOf(path)?.isDirectory() ?? searchesFolder(invocation)
  return behaviour.files.some(
    ({ action, target }) =>
      action === 'reads' && (pathsOf(target, cwd, budget)?.some(isWide) ?? true),
  )
}

/** Tightens the verdict on a command by the rules that deny reading. */
export async function withDeniedReads(
  verdict: Verdict,
  effect: CommandEffect,
  context: PolicyContext,
): Promise<Verdict> {
  const hasDenial = context.rules.some(
    ({ decision, match }) => decision === 'deny' && match.kind === 'read',
  )
  if (!hasDenial || verdict.action === 'refuse') return verdict
  const { withInner } = await parseCommandLine(effect)
  const isConfined = effect.confinement !== 'outside' && effect.confinement !== 'unconfined'
  const budget = judgingBudget()
  // A `cd` may be skipped, so where nothing is hidden a word counts from each folder of the line.
  const folders = isConfined ? [] : [...new Set(withInner.map(({ cwd }) => cwd))]
  const elsewhere = (each: Invocation) =>
    folders.filter((cwd) => cwd !== each.cwd).map((cwd) => ({ ...each, cwd }))
  const denial = [...withInner, ...withInner.flatMap(elsewhere)]
    .flatMap((each) => [...pathsInRevisions(each), ...pathsInWords(each, isConfined, budget)])
    .map(readDenials(context))
    .find(Boolean)
  if (denial) return denyBy(denial)
  if (isConfined) return verdict

  const caution = phrase('project:deniedNotHidden')
  const isWide = withInner.some((each) => readsWidely(each, budget))
  if (verdict.action !== 'ask') return isWide ? ask([], [caution]) : verdict
  const isWarned = isWide || effect.confinement === 'outside'
  return isWarned ? ask([], [...verdict.cautions, caution]) : verdict
}
