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
const SWAPS_FILES = /^git (stash|checkout|switch|restore)\b/
/** Anything but `&&` and redirections can put another status in the place of a check's. */
const HIDES_STATUS = /[;|\n!`]|\$\(|(?<![&>])&(?![&>])/

interface Planned {
  kind: CheckKind
  command: string
  cwd: string | null
  /** The words that the shell starts, wrappers included. Left out for a check within a script. */
  words?: Word[]
  mayPrecedeChanges: boolean
  /** As in `git stash; npm test; git stash pop`, which says nothing of the present files. */
  isOnOtherFiles: boolean
}

const lineOf = ({ words }: Invocation): string => textsOf(words).join(' ')
const isLiteral = ({ isKnown, glob }: Word): boolean => isKnown && !glob

function checksIn(invocation: Invocation, outer?: Word[] | null): Partial<Planned>[] {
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
    const later = invocations.slice(at + 1)
    return {
      ...(check as Planned),
      mayPrecedeChanges: later.some(mayChangeFiles),
      isOnOtherFiles: later.some((each) => SWAPS_FILES.test(lineOf(each))),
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
  const isPlain = !HIDES_STATUS.test(effect.command.trim())
  const isAlone = isPlain && invocations.length === 1
  const names = planned.flatMap(({ words }) => words?.[0]?.text ?? [])
  const canWatch = effect.syntax === 'bash' && !effect.isBackground && !isAlone
  const withoutDocuments = invocations.reduce(
    (text, { input = '' }) => text.replace(input, ''),
    effect.command,
  )
  const watch = canWatch ? new StatusWatch(withoutDocuments, names) : undefined

  function folderOf({ command, cwd }: Planned): string | undefined {
    const isOnlyThere = planned.every((each) => each.command !== command || each.cwd === cwd)
    return isOnlyThere && cwd ? cwd : undefined
  }

  /** Null for a check that the line never reached. */
  function statusOf(check: Planned, lineStatus?: number): number | null | undefined {
    const { words } = check
    if (!words || !watch?.watched.includes(words[0]!.text))
      return isAlone || (isPlain && lineStatus === 0) ? lineStatus : undefined
    const codes = watch.endings
      .filter((ending) => isRunOf(words, ending.words))
      .map(({ exitCode }) => exitCode)
    if (codes.length === 0) return lineStatus === undefined ? undefined : null
    // The same words again are a second try. With a variable in them, or in other folders, each run counts.
    return words.every(isLiteral) && folderOf(check) ? codes.at(-1) : (codes.find(Boolean) ?? 0)
  }

  function results(lineStatus: number | undefined): Check[] {
    const latest = new Map(planned.map((check) => [check.command, check]))
    return [...latest.values()].flatMap((check) => {
      const status = statusOf(check, lineStatus)
      if (status === null || check.isOnOtherFiles) return []
      const { kind, command, mayPrecedeChanges } = check
      const exitCode = status !== undefined && CUT_SHORT.has(status) ? undefined : status
      return {
        kind,
        command: shorten(command, SHOWN_LENGTH),
        folder: folderOf(check),
        exitCode,
        mayPrecedeChanges,
      }
    })
  }
  return { watch, results }
}
