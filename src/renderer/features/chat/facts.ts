// What a turn's receipt says. All of it comes from what the app logged, none from the model's words.
import type { ChangeSummary } from '../../../shared/changes.ts'
import { type Check, checkKey } from '../../../shared/checks.ts'
import type { Commit } from '../../../shared/git-changes.ts'
import { hostsAllowedIn } from '../../../shared/hosts-allowed.ts'
import type { Entry } from '../../../shared/log.ts'

export interface Evidence extends Check {
  /** The files that changed after it ran, and how many more the log does not name. */
  changedSince: string[]
  unnamed: number
  isFromEarlierTurn?: boolean
  /** It failed, files changed, and then another check of its kind ran. */
  isOvertaken?: boolean
}

export interface Facts {
  /** In US dollars; null where a model has no known price. */
  cost: number | null
  hosts: string[]
  /** Oldest first. */
  commits: Commit[]
  changesFiles: boolean
  evidence: Evidence[]
}

export const NO_FACTS: Facts = {
  cost: 0,
  hosts: [],
  commits: [],
  changesFiles: false,
  evidence: [],
}

export const countSince = ({ changedSince, unnamed }: Evidence): number =>
  changedSince.length + unnamed

/** The next turn begins with the latest checks, which its changes may outdate. */
export const carriedOver = ({ evidence }: Facts): Facts => ({
  ...NO_FACTS,
  evidence: evidence
    .filter(({ isOvertaken, isOnOtherFiles }) => !isOvertaken && !isOnOtherFiles)
    .map((each) => ({ ...each, isFromEarlierTurn: true })),
})

/** Build output is no edit. It comes last, so once it begins, the rest of a list is the same. */
export function outdated(evidence: Evidence[], changes: ChangeSummary[]): Evidence[] {
  const paths = changes
    .flatMap(({ files }) => files)
    .filter(({ type, isBuilt }) => type !== 'folder' && !isBuilt)
    .map(({ path }) => path)
  const unnamed = changes
    .filter(({ files }) => !files.at(-1)?.isBuilt)
    .reduce((sum, { total, files }) => sum + total - files.length, 0)
  return evidence.map((each) => ({
    ...each,
    changedSince: [...new Set([...each.changedSince, ...paths])],
    unnamed: each.unnamed + unnamed,
  }))
}

/** A failure stays until the same command runs again in the same folder. */
function withCheck(evidence: Evidence[], latest: Evidence): Evidence[] {
  const kept = evidence.flatMap((earlier) => {
    if (earlier.kind !== latest.kind) return earlier
    if (checkKey(earlier) === checkKey(latest)) return []
    if (earlier.isOnOtherFiles || latest.isOnOtherFiles) return earlier
    if (earlier.isFromEarlierTurn) return []
    if (countSince(earlier) === 0) return earlier
    return earlier.exitCode ? { ...earlier, isOvertaken: true } : []
  })
  return [...kept, latest]
}

function withChanges(facts: Facts, changes: ChangeSummary[]): Facts {
  let { commits } = facts
  for (const { commits: made, dropped } of changes.flatMap(({ git }) => git ?? [])) {
    const gone = new Set([...dropped, ...made].map(({ hash }) => hash))
    commits = [...commits.filter(({ hash }) => !gone.has(hash)), ...made.toReversed()]
  }
  return {
    ...facts,
    commits,
    changesFiles: facts.changesFiles || changes.some(({ total }) => total > 0),
    evidence: outdated(facts.evidence, changes),
  }
}

export function factsAfter(before: Facts, entry: Entry): Facts {
  let facts = before
  if ('usage' in entry && entry.usage) {
    const { cost } = entry.usage
    facts = { ...facts, cost: cost === null || facts.cost === null ? null : facts.cost + cost }
  }
  const hosts = hostsAllowedIn(entry)
  if (hosts.length > 0) facts = { ...facts, hosts: [...new Set([...facts.hosts, ...hosts])] }
  if (entry.type === 'swept') return withChanges(facts, [entry.changes])
  if (entry.type !== 'result') return facts

  const { changes = [], details } = entry
  if (changes.length > 0) facts = withChanges(facts, changes)
  for (const check of details?.checks ?? []) {
    const fresh = [{ ...check, changedSince: [], unnamed: 0 }]
    const [latest] = check.mayPrecedeChanges ? outdated(fresh, changes) : fresh
    facts = { ...facts, evidence: withCheck(facts.evidence, latest!) }
  }
  return facts
}
