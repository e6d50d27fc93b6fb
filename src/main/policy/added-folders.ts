// Folders besides the project that may be written: for one command, or by a rule.
import { homedir } from 'node:os'
import type { CommandEffect } from '../../shared/effects.ts'
import { phrase, UserError } from '../../shared/phrase.ts'
import type { RuleMatch } from '../../shared/rules.ts'
import { isWithin, resolvePath } from '../files/paths.ts'
import { realOrSame, statsOf } from '../files/stat.ts'
import { credentialTest } from '../shell/protected-paths.ts'
import { ask, refuse, type PolicyContext, type Verdict } from './verdict.ts'

const SYSTEM_FOLDER = /^\/(proc|sys|dev|run)(\/|$)|^(\/private)?(\/var)?\/tmp$/

/** Why a real path can never be made writable, as the key of a phrase. */
function objectionTo(path: string, dataDir: string): string | undefined {
  if (!statsOf(path)?.isDirectory()) return 'shell:folder.missing'
  if (isWithin(path, realOrSame(homedir())) || SYSTEM_FOLDER.test(path))
    return 'shell:folder.tooWide'
  return credentialTest(dataDir)(path) ? 'shell:folder.private' : undefined
}

/** A folder's rule with its real path, so that no link can later lead it elsewhere. */
export function checkedMatch(match: RuleMatch, root: string, dataDir: string): RuleMatch {
  if (match.kind !== 'folder') return match
  const path = resolvePath(root, match.pattern).real
  const objection = objectionTo(path, dataDir)
  if (objection) throw new UserError(objection, { path })
  return { kind: 'folder', pattern: path }
}

/** The folders that the person has added to the project, as far as they are still there. */
export const addedFolders = ({ rules, root }: Pick<PolicyContext, 'rules' | 'root'>): string[] => [
  ...new Set(
    rules
      .flatMap(({ decision, match }) =>
        decision === 'allow' && match.kind === 'folder' ? match.pattern : [],
      )
      .filter((path) => !isWithin(root, path))
      .filter((path) => statsOf(path)?.isDirectory() && realOrSame(path) === path),
  ),
]

/** A path in an added folder, or in the temporary one, is judged as if that were the project. */
export function contextFor(path: string, context: PolicyContext): PolicyContext {
  if (isWithin(context.root, path)) return context
  const others = [context.temporary ?? [], ...addedFolders(context)].flat()
  const root = others.find((folder) => isWithin(folder, path))
  return root ? { ...context, root, home: undefined } : context
}

const OBJECTIONS: Record<string, string> = {
  'shell:folder.missing': 'is not a folder. Name the nearest one that exists',
  'shell:folder.tooWide': 'is too wide. Name a folder in it, or use outside: true',
  'shell:folder.private': "holds credentials or this app's own data",
}

/** Judges a command in every folder that it may write, and asks for one that no rule has added. */
export async function withAddedFolders(
  effect: CommandEffect,
  context: PolicyContext,
  judge: (context: PolicyContext) => Promise<Verdict>,
): Promise<Verdict> {
  let verdict = await judge(context)
  if (verdict.action === 'refuse' || effect.confinement !== 'sandboxed') return verdict
  const { writable } = effect
  const objection = writable && objectionTo(writable, context.dataDir)
  if (objection) return refuse('policy', `${writable} ${OBJECTIONS[objection]}.`)

  const added = addedFolders(context)
  const isNew = writable && !added.some((folder) => isWithin(folder, writable))
  for (const root of isNew ? [...added, writable] : added) {
    const there = await judge({ ...context, root, home: undefined })
    if (there.action === 'refuse' && there.by === 'rule') return there
    if (there.action !== 'ask' || there.cautions.length === 0) continue
    verdict = ask([], [...(verdict.action === 'ask' ? verdict.cautions : []), ...there.cautions])
  }
  if (!isNew) return verdict
  const own = verdict.action === 'ask' ? verdict : { suggestions: [], cautions: [] }
  return ask(
    [{ kind: 'folder', pattern: writable }, ...own.suggestions],
    [phrase('shell:folder.asked', { path: writable }), ...own.cautions],
  )
}
