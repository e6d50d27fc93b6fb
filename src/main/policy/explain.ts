import { formatBytes } from '../../shared/bytes.ts'
import type { CommandPart, Consequence } from '../../shared/approvals.ts'
import type { CommandEffect } from '../../shared/effects.ts'
import { type Phrase, phrase } from '../../shared/phrase.ts'
import { shorten } from '../../shared/text.ts'
import { namesIn, statsOf } from '../files/stat.ts'
import { isWithin } from '../files/paths.ts'
import type { FileUse } from './command/behaviour.ts'
import { ACTIVITIES, type Activity, type FileAction } from './command/programs.ts'
import { parseCommandLine, type Invocation } from './command/command-line.ts'
import { Budget, walk } from './command/targets.ts'
import { touchedBy } from './command/touched.ts'
import { distinct } from './verdict.ts'

/** The prompt should be on screen within 50 ms, so counting files gets a part of that. */
const COUNT_FILES_MS = 15
const MIN_ENTRIES = 500
const MAX_PARTS = 200
const MAX_NAMES = 4
const MAX_NAME_LENGTH = 120
const MAX_DESTROYED = 500
const HOST = /^(?:[a-z][\w+]*:\/\/(?:[^/]*@)?|[\w.-]+@)([\w.-]+)(?:[:/?#]|$)/i

const say = (kind: Consequence['kind'], key: string, params?: Phrase['params']): Consequence => ({
  kind,
  words: phrase(`permissions:does.${key}`, params),
})

function listed(names: string[]): string {
  const shown = names.slice(0, MAX_NAMES).map((name) => shorten(name, MAX_NAME_LENGTH))
  return shown.join(', ') + (names.length > MAX_NAMES ? ` … (+${names.length - MAX_NAMES})` : '')
}

function describeActivity(activity: Activity, { words }: Invocation): Consequence {
  const kind = ACTIVITIES[activity]
  const hosts =
    activity === 'connects' ? words.flatMap(({ text }) => HOST.exec(text)?.[1] ?? []) : []
  if (hosts.length > 0) return say(kind, 'connectsTo', { hosts: listed(distinct(hosts)) })
  return say(
    kind,
    activity,
    activity === 'unknown' ? { program: listed([words[0]?.text ?? '']) } : undefined,
  )
}

class Explainer {
  readonly destroys = new Set<string>()
  readonly #budget = new Budget(COUNT_FILES_MS, MIN_ENTRIES)
  readonly #root: string
  #mayHaveWritten = false

  constructor(root: string) {
    this.#root = root
  }

  consequences(invocation: Invocation): Consequence[] {
    if (invocation.isGuessed) return this.#guessed(invocation)
    const { activities, files } = invocation.behaviour
    const byAction = Map.groupBy(this.#inEffect(invocation), ({ action }) => action)
    const doesMore = files.length > 0 || activities.includes('unknown')
    const isRedundant = (activity: Activity) =>
      activity === 'filters'
        ? byAction.has('reads')
        : ACTIVITIES[activity] === 'harmless' && doesMore
    return [
      ...(invocation.assigns.length > 0
        ? [say('unknown', 'assigns', { names: listed(invocation.assigns) })]
        : []),
      ...activities
        .filter((name) => !isRedundant(name))
        .map((name) => describeActivity(name, invocation)),
      ...Array.from(byAction, ([action, uses]) =>
        this.#describeFiles(action, uses, invocation.cwd),
      ),
    ]
  }

  /** No explanation is better than a false one. Undo still looks after what it may destroy. */
  #guessed(invocation: Invocation): Consequence[] {
    this.consequences({ ...invocation, isGuessed: false })
    return [describeActivity('unknown', invocation)]
  }

  /** Its uses of files as they will turn out, as far as the disk shows that now. */
  #inEffect({ behaviour: { files, activities }, cwd }: Invocation): FileUse[] {
    const isDiskAsNow = !this.#mayHaveWritten
    this.#mayHaveWritten ||=
      files.some(({ action }) => action !== 'reads') ||
      activities.some((name) => !['reads', 'harmless'].includes(ACTIVITIES[name]))
    const isAll = (use: FileUse, test: (path: string) => unknown) => {
      const paths = isDiskAsNow ? (touchedBy(use, cwd, this.#budget) ?? []) : []
      return paths.length > 0 && paths.every(test)
    }
    const isFilled = (path: string) => statsOf(path)?.isDirectory() && namesIn(path).length > 0
    const isKept = (use: FileUse) => use.action !== 'moves' && isAll(use, statsOf)
    const keepsTarget = files.some((use) => use.spares && use.sources && isKept(use))
    return files.flatMap((use) => {
      if (use.spares === 'folders' && isAll(use, isFilled)) return []
      const isSpared =
        use.spares === 'existing' && (use.action === 'reads' || keepsTarget || isKept(use))
      if (isSpared) return []
      return use.action === 'creates' && isAll(use, statsOf) ? { ...use, action: 'changes' } : use
    })
  }

  #describeFiles(action: FileAction, uses: FileUse[], cwd: string | null): Consequence {
    const touched = uses.map((use) => touchedBy(use, cwd, this.#budget))
    // A path that leads out of the folder is shown as what it really is.
    const names = uses.map(({ target }, at) => {
      const [only, ...more] = touched[at] ?? []
      return only && more.length === 0 && !isWithin(this.#root, only) ? only : target.text
    })
    const paths = listed(names)
    if (action === 'reads') return say('reads', action, { paths })
    const real = [...new Set(touched.flatMap((found) => found ?? []))]
    const isUncertain = touched.includes(null)
    if (action !== 'deletes' && action !== 'overwrites') return say('writes', action, { paths })
    const existing = real.slice(0, MAX_DESTROYED).filter((path) => statsOf(path))
    for (const path of existing) this.destroys.add(path)
    if (action === 'overwrites')
      return say('writes', existing.length > 0 ? action : 'writes', { paths })
    if (isUncertain) return say('deletes', 'deletesUnknown', { paths })
    if (existing.length === 0 && !this.#budget.isCut)
      return say('deletes', 'deletesNothing', { paths })
    const measured = this.#measure(real)
    return say('deletes', this.#budget.isCut ? 'deletesAtLeast' : 'deletes', { paths, ...measured })
  }

  #measure(paths: string[]): { count: number; size: string } {
    const counted = new Set<string>()
    let bytes = 0
    for (const { path, isFolder } of walk(paths, this.#budget)) {
      if (isFolder || counted.has(path)) continue
      counted.add(path)
      bytes += statsOf(path)?.size ?? 0
    }
    return { count: counted.size, size: formatBytes(bytes) }
  }
}

/** What each part of a command does, and the real paths that it visibly deletes or overwrites. */
export async function explainCommand(
  effect: CommandEffect,
  root: string,
): Promise<{ parts: CommandPart[]; destroys: string[] }> {
  const line = await parseCommandLine(effect)
  const explainer = new Explainer(root)
  const all = line.withInner
    .map((invocation) => ({
      source: invocation.source,
      consequences: explainer.consequences(invocation),
    }))
    .filter(({ consequences }) => consequences.length > 0)
  const parts = all.slice(0, MAX_PARTS)
  const note = (key: string, params?: Phrase['params']) =>
    parts.push({ source: '…', consequences: [say('unknown', key, params)] })
  if (all.length > MAX_PARTS) note('more', { number: all.length - MAX_PARTS })
  if (!line.isParsed || line.withInner.length === 0) note('unparsed')
  return { parts, destroys: [...explainer.destroys] }
}
