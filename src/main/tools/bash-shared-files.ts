// pnpm and uv install by hard links, so a write in place would also change their store and every
// other project. No mount can tell the names of a file apart, so the file is copied first.
import { open } from 'node:fs/promises'
import type { CommandEffect } from '../../shared/effects.ts'
import { resolvePath } from '../files/paths.ts'
import { explained, READ_FLAGS, requireSamePlace } from '../files/regular-file.ts'
import { statsOf } from '../files/stat.ts'
import { safeWrite } from '../files/write/safe-write.ts'
import { isInstalled } from '../folder/kinds.ts'
import { parseCommandLine } from '../policy/command/command-line.ts'
import { Budget, judgingBudget, pathsOf, realPathOf, walk } from '../policy/command/targets.ts'
import { touchedBy } from '../policy/command/touched.ts'
import { runsUnreadCode } from '../policy/command/unread-code.ts'
import { textsOf } from '../policy/command/words.ts'
import type { ToolContext } from './tool.ts'
import { mayWrite } from './write-call.ts'

/** Named folders with more are a whole installation, such as `node_modules/*`, and not a target. */
const MAX_ENTRIES = 2000
const PATH_LIKE = /[^\s'"`=,;:<>|&()]+/g

/** The installed paths that a text spells out, in a quoted script too. */
const installedIn = (text: string): string[] =>
  [...new Set(text.match(PATH_LIKE))].filter(isInstalled).slice(0, MAX_ENTRIES)

/** A script may rewrite whatever it names, and what lies in its directory. */
function reachOf(words: string[], cwd: string | null, budget: Budget): string[] {
  const named = words
    .filter(() => budget.spend())
    .flatMap((text) => pathsOf({ text, glob: text, isKnown: true }, cwd, budget) ?? [])
  return [...named.map((path) => realPathOf(path, true)), ...(cwd ? [cwd] : [])]
}

async function mayRewrite(effect: CommandEffect): Promise<string[]> {
  const { withInner } = await parseCommandLine(effect)
  const budget = judgingBudget()
  const inLine = installedIn(effect.command)
  return withInner.flatMap((invocation) => {
    const { behaviour, cwd, words, input = '' } = invocation
    const written = behaviour.files
      .filter(({ action }) => action === 'overwrites' || action === 'changes')
      .flatMap((use) => touchedBy(use, cwd, budget) ?? reachOf(inLine, cwd, budget))
    if (!runsUnreadCode(invocation)) return written
    const script = [...textsOf(words.slice(1)), input].join(' ')
    return [...written, ...reachOf(installedIn(script), cwd, budget)]
  })
}

async function unshare(real: string, { root, journal }: ToolContext['folder']): Promise<void> {
  const stats = statsOf(real)
  if (!stats?.isFile() || stats.nlink === 1) return
  const path = { ...resolvePath(root, real), real }
  try {
    await using file = await open(real, READ_FLAGS)
    // A background process may have put a link in the way.
    const guard = () => requireSamePlace(root, real, path)
    if ((await file.stat()).ino !== stats.ino) return
    await safeWrite(real, await file.readFile(), { journal, guard, splitsLinks: true })
  } catch (error) {
    throw explained(error, 'give the project its own copy of', path)
  }
}

/** Gives the project its own copy of each installed file that the command's words may rewrite. */
export async function unshareInstalled(effect: CommandEffect, context: ToolContext): Promise<void> {
  const { folder } = context
  const named = [...new Set(await mayRewrite(effect))]
    .filter(isInstalled)
    .map((path) => resolvePath(folder.root, path))
    .filter((path) => mayWrite(path, context) && isInstalled(path.display))
    .map(({ real }) => real)
  const budget = new Budget(0, MAX_ENTRIES)
  const within = Array.from(walk(named, budget), ({ path }) => path)
  for (const path of budget.isCut ? named : within) await unshare(path, folder)
}
