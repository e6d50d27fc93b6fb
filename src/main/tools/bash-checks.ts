// Finds the test, lint and build commands of a command line, and how each of them ended.
import type { Check, CheckKind } from '../../shared/checks.ts'
import type { CommandEffect } from '../../shared/effects.ts'
import { shorten } from '../../shared/text.ts'
import { checkKindOf } from '../policy/command/check-kind.ts'
import { type Invocation, parseCommandLine } from '../policy/command/command-line.ts'
import { textsOf, type Word } from '../policy/command/words.ts'
import { workOf } from '../policy/command/work.ts'
import { StatusWatch } from '../shell/status-watch.ts'

const MAX_CHECKS = 20
const SHOWN_LENGTH = 200
/** Of Ctrl+C, and of a pipe that `head` closed: the program gave no verdict. */
const CUT_SHORT = new Set([130, 141])
const KEYWORD = /^(!|time)$/
const FIXES = /(^|\s)--(fix|write)\b|:fix\b/
const SWAPS_FILES = /^git (stash(?! list| show)|checkout|switch|restore)\b/
const NEW_BRANCH = /^git (checkout -b|switch -c) \S+$/
/** Anything but `&&` and redirections can put another status in the place of a check's. */
const HIDES_STATUS = /[;|\n!`]|\$\(|(?<![&>])&(?![&>])/

interface Planned {
  kind: CheckKind
  command: string
  /** The variables that the line sets for it, as `NAME=value`. */
  settings: string[]
  cwd: string | null
  /** The words that the shell starts, wrappers included. Left out for a check within a script. */
  words?: Word[]
  decides?: Invocation['decides']
  mayPrecedeChanges: boolean
  /** As in `git stash; npm test; git stash pop`, which says nothing of the present files. */
  isOnOtherFiles: boolean
}

type Run = Planned & { status?: number }

const labelOf = ({ settings, command }: Planned): string => [...settings, command].join(' ')
const folderOf = ([first, ...others]: Planned[]): string | undefined =>
  (others.every(({ cwd }) => cwd === first!.cwd) && first!.cwd) || undefined
const lineOf = ({ words }: Invocation): string => textsOf(words).join(' ')
const isLiteral = ({ isKnown, glob }: Word): boolean => isKnown && !glob

const swapsFiles = (invocation: Invocation): boolean => SWAPS_FILES.test(lineOf(invocation))

const bringsOtherFiles = (invocation: Invocation): boolean =>
  swapsFiles(invocation) && !NEW_BRANCH.test(lineOf(invocation))

/** What a statement such as `export A=1` sets for those after it. */
const lastingSettings = ({ words, settings = [] }: Invocation): string[] =>
  words.length === 0 || words[0]!.text === 'export' ? settings : []

function checksIn(invocation: Invocation, outer?: Word[] | null): Partial<Planned>[] {
  return checksWithin(invocation, outer).map(({ settings = [], ...check }) => ({
    ...check,
    settings: [...new Set([...(invocation.settings ?? []), ...settings])],
  }))
}

function checksWithin(invocation: Invocation, outer?: Word[] | null): Partial<Planned>[] {
  const { words, inner, cwd } = invocation
  const started = outer === undefined ? words : outer
  const kind = inner.length === 0 && checkKindOf(words)
  if (kind) return [{ kind, command: lineOf(invocation), cwd, words: started ?? undefined }]
  if (outer === undefined && KEYWORD.test(words[0]?.text ?? ''))
    return inner.flatMap((each) => checksIn(each))
  return inner.flatMap((each) => checksIn(each, inner.length === 1 ? started : null))
}

function mayChangeFiles(invocation: Invocation): boolean {
  if (checksIn(invocation).length > 0) return FIXES.test(lineOf(invocation))
  if (swapsFiles(invocation)) return true
  const work = workOf(invocation, () => false)
  const writes = invocation.redirects.some(
    ({ kind, target }) => kind !== 'reads' && !/^\/(dev|tmp)\//.test(target.text),
  )
  return writes || (work !== 'reading' && work !== 'mayRead' && work !== 'git')
}

function plan(invocations: Invocation[]): Planned[] {
  const found = invocations.flatMap((invocation, at) =>
    checksIn(invocation).map((check) => ({ check, at })),
  )
  return found.slice(-MAX_CHECKS).map(({ check, at }) => {
    const [earlier, later] = [invocations.slice(0, at), invocations.slice(at + 1)]
    // Only between two runs of one command do the shell's own variables tell anything apart.
    const previous = found.findLast((one) => one.at < at && one.check.command === check.command)
    const between = previous ? earlier.slice(previous.at).flatMap(lastingSettings) : []
    return {
      ...(check as Planned),
      decides: invocations[at]!.inner.length === 0 ? invocations[at]!.decides : undefined,
      settings: [...between, ...check.settings!],
      mayPrecedeChanges: later.some(mayChangeFiles),
      isOnOtherFiles: earlier.some(bringsOtherFiles) && later.some(swapsFiles),
    }
  })
}

function isRunOf(words: Word[], run: string[]): boolean {
  if (words.every(isLiteral)) return textsOf(words).join('\0') === run.join('\0')
  const rest = run.values()
  return words.filter(isLiteral).every(({ text }) => rest.find((word) => word === text))
}

export interface CheckWatch {
  watch?: StatusWatch
  /** `exitCode` is the whole line's, if it came to its end. */
  results(exitCode: number | undefined): Check[]
}

/** Undefined for a line without checks. */
export async function watchChecks(effect: CommandEffect): Promise<CheckWatch | undefined> {
  const { invocations } = await parseCommandLine(effect)
  const planned = plan(invocations)
  if (planned.length === 0) return undefined
  const isPlain = effect.syntax === 'bash' && !HIDES_STATUS.test(effect.command.trim())
  const isAlone = isPlain && invocations.length === 1
  const setsVariables = invocations.some(({ assigns }) => assigns.length > 0)
  const names = planned.flatMap(({ words }) => words?.[0]?.text ?? [])
  const canWatch = effect.syntax === 'bash' && !effect.isBackground && !isAlone
  const withoutDocuments = invocations.reduce(
    (text, { input = '' }) => text.replace(input, ''),
    effect.command,
  )
  const watch = canWatch ? new StatusWatch(withoutDocuments, names) : undefined

  const endingsOf = ({ words }: Planned) =>
    words && watch?.watched.includes(words[0]!.text)
      ? watch.endings.filter((ending) => isRunOf(words, ending.words)).map((one) => one.exitCode)
      : undefined

  /** `alike` have the same words. Those that the line never reached are left out. */
  function runsOf(alike: Planned[], lineStatus?: number): Run[] {
    const last = alike.at(-1)!
    const codes = endingsOf(last)
    if (!codes) {
      const isOwn = ({ decides, cwd }: Planned) =>
        isAlone ||
        (decides === 'status' && cwd !== null) ||
        ((isPlain || decides !== undefined) && lineStatus === 0)
      return alike.map((check) => ({ ...check, status: isOwn(check) ? lineStatus : undefined }))
    }
    if (codes.length === 0) return lineStatus === undefined ? [last] : []
    if (codes.length === alike.length || (isPlain && codes.length < alike.length))
      return codes.map((status, at) => ({ ...alike[at]!, status }))
    // Which run had which setting is not known. Without any, the same words again are a second try.
    const isRetry = last.words!.every(isLiteral) && !setsVariables && folderOf(alike)
    const status = isRetry ? codes.at(-1) : (codes.find(Boolean) ?? 0)
    const isOnOtherFiles = alike.some((check) => check.isOnOtherFiles)
    const settings = alike.length === 1 ? last.settings : []
    return [{ ...last, cwd: folderOf(alike) ?? null, settings, isOnOtherFiles, status }]
  }

  function results(lineStatus: number | undefined): Check[] {
    const groups = Map.groupBy(
      planned,
      ({ command, words = [] }) => command + textsOf(words).join(),
    )
    const runs = [...groups.values()].flatMap((alike) => runsOf(alike, lineStatus))
    const same = Map.groupBy(runs, (run) => `${run.isOnOtherFiles} ${labelOf(run)}`)
    return [...same.values()].map((tries) => {
      const last = tries.at(-1)!
      const folder = folderOf(tries)
      const { status } = folder ? last : (tries.find((run) => run.status) ?? last)
      return {
        kind: last.kind,
        command: shorten(labelOf(last), SHOWN_LENGTH),
        folder,
        exitCode: status !== undefined && CUT_SHORT.has(status) ? undefined : status,
        mayPrecedeChanges: last.mayPrecedeChanges,
        ...(last.isOnOtherFiles && { isOnOtherFiles: true }),
      }
    })
  }
  return { watch, results }
}
