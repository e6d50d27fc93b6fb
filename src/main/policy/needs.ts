import type { CommandEffect } from '../../shared/effects.ts'
import { type Phrase, phrase } from '../../shared/phrase.ts'
import type { RuleGroup, RuleMatch } from '../../shared/rules.ts'
import { shorten } from '../../shared/text.ts'
import { statsOf } from '../files/stat.ts'
import type { FileUse } from './command/behaviour.ts'
import type { CommandLine, Invocation } from './command/command-line.ts'
import { hasOption, operandsOf, programName, skipOptions, valuesOf } from './command/options.ts'
import { GLOBAL_OPTIONS, PROGRAMS } from './command/programs.ts'
import { pathOf } from './command/targets.ts'
import { weightySettings } from './command/variables.ts'
import { literal, textsOf, type Word } from './command/words.ts'
import { type Work, workOf } from './command/work.ts'
import { foundBy } from './command/wrappers.ts'
import { allows, runsItsInput, suggestForInvocation } from './matching.ts'
import { Reach } from './reach.ts'
import { findRule, type PolicyContext } from './verdict.ts'

/** One thing in a command line that some rule must allow. */
export interface Need {
  /** The broad rule that covers it. */
  group?: RuleGroup
  /** A rule of the person's that names it. */
  metBy?: RuleMatch
  /** The narrow rule that would. */
  narrow?: RuleMatch
  /** It may well only read, and can be run so that it must. */
  mayRead?: boolean
  /** It only arranges the others or their output, and needs no rule beside them. */
  isIncidental?: boolean
  /** For when neither rule can be offered. */
  whyNoRule?: Phrase
}

export const MAX_PART_LENGTH = 60
const NO_FILE =
  process.platform === 'win32' ? /^(\/dev\/null|nul)$/i : /^\/dev\/(null|stdout|stderr)$/
const EXIT_STATUS = /\$\?|\$\{PIPESTATUS\[[\d@]\]\}/g

/** Errors that go anywhere but to the result. Matching too much only costs a question. */
const DIVERTS_ERRORS = /2>(?!&1\s*$)|&>|>&(?!1\s*$)|\|&/

/** Whether more than the names of its files is left to guess: an option, or what a script does. */
const mayHideWrite = ({ words, behaviour }: Invocation): boolean =>
  behaviour.activities.includes('unknown') ||
  words.some(({ text, isKnown }) => !isKnown && /^[-*?[$`…]/.test(text))

const sendsItsInput = ({ behaviour, isPiped, redirects }: Invocation): boolean =>
  behaviour.activities.includes('connects') &&
  (isPiped === true || redirects.some(({ kind }) => kind === 'reads'))

const why = (reason: string, part: string): Phrase =>
  phrase(`permissions:noRule.${reason}`, { part: shorten(part, MAX_PART_LENGTH) })

/** Where `git -C` and its like move to. */
const workplacesOf = ({ words }: Invocation): Word[] =>
  programName(words[0]) === 'git'
    ? valuesOf(words.slice(1, skipOptions(words, 1, GLOBAL_OPTIONS)), '-C --work-tree')
    : []

function lookedAt(invocation: Invocation): Word[] {
  const { words, behaviour } = invocation
  const args = words.slice(1)
  const read = behaviour.operandFiles.filter(({ action }) => action === 'reads')
  const isGitDiff = programName(words[0]) === 'git' && args.some(({ text }) => text === 'diff')
  const isListing = isGitDiff || behaviour.activities.includes('lists')
  const listed = programName(words[0]) === 'find' ? foundBy(args) : operandsOf(args)
  return [...read.map(({ target }) => target), ...(isListing ? listed : [])]
}

class NeedFinder {
  readonly #context: PolicyContext
  readonly #reach: Reach
  readonly #isConfined: boolean

  readonly #hidesErrors: boolean

  constructor(line: CommandLine, { confinement, command }: CommandEffect, context: PolicyContext) {
    this.#hidesErrors = DIVERTS_ERRORS.test(command)
    this.#context = context
    this.#reach = new Reach(line, context)
    this.#isConfined = confinement !== 'unconfined'
  }

  all(invocations: Invocation[]): Need[] {
    return invocations.flatMap((invocation, at) => [
      ...this.#ofProgram(invocation, invocations[at + 1]?.isPiped === true),
      ...invocation.redirects.flatMap(({ kind, target }) =>
        this.#ofStream({ action: kind, target }, invocation),
      ),
    ])
  }

  #ofStream(use: FileUse, { cwd }: Invocation): Need[] {
    const { action, target } = use
    if (target.isKnown && NO_FILE.test(target.text)) return []
    const beyond = [{ whyNoRule: why('redirect', target.text) }]
    if (action === 'reads') {
      const isNear = !this.#leadsAway(target, cwd) && (target.isKnown || this.#isConfined)
      return isNear && !target.text.startsWith('/dev/') ? [] : beyond
    }
    const zone = this.#reach.written(use)
    if (zone === 'temporary') return []
    if (zone === 'project') return [{ group: 'edits' }]
    // The variable in `> out/$name.txt` could hold anything, as one in a script could.
    const looksNear = () =>
      /^[^$`]/.test(target.text) &&
      this.#reach.written({ action, target: { ...target, isKnown: true } }) !== 'elsewhere'
    const isScripted = !target.isKnown && (target.text.startsWith('$(mktemp') || looksNear())
    return this.#isConfined && isScripted ? [{ group: 'snippets' }] : beyond
  }

  #ofProgram(invocation: Invocation, feedsNext: boolean): Need[] {
    const { behaviour, inner, source, isOpaque } = invocation
    const work = this.#workOf(invocation)
    // The same words send another file each time, and no sandbox would ask about the host.
    const isUnbounded = !this.#isConfined && sendsItsInput(invocation)
    const metBy = findRule(
      this.#context,
      'allow',
      (match) =>
        match.kind === 'command' && !(isUnbounded && match.isExact) && allows(match, invocation),
    )
    const narrow = isUnbounded
      ? undefined
      : suggestForInvocation(invocation, this.#launchedPrefix(invocation))
    const reason = runsItsInput(invocation)
      ? 'input'
      : isOpaque || isUnbounded || !invocation.cwd
        ? 'undecided'
        : 'long'
    const named: Need = { metBy, narrow, whyNoRule: why(reason, source) }
    const within = this.all(inner)
    const isCoverable = within.every(
      (need) => need.metBy ?? need.group ?? need.narrow ?? need.mayRead,
    )
    if (metBy && inner.length > 0) return [named]
    if (behaviour.onlyWraps && weightySettings(invocation).length === 0) {
      return isCoverable || !narrow ? within : [named]
    }
    if (behaviour.onlyWraps && work === 'tools') return [{ ...named, group: work }, ...within]
    if (!work || (narrow && !isCoverable)) return [named]

    const isTee = programName(invocation.words[0]) === 'tee'
    const teed =
      isTee && !metBy
        ? behaviour.operandFiles.flatMap((use) => this.#ofStream(use, invocation))
        : []
    // A wrong guess shows only by its error. Git's are traced, so they cannot be hidden.
    const isGit = programName(invocation.words[0]) === 'git'
    const canGuess = !this.#hidesErrors || isGit || !mayHideWrite(invocation)
    const mayRead = (work === 'reading' || (work === 'mayRead' && canGuess)) && !(isTee && metBy)
    const isIncidental = mayRead && work === 'reading' && this.#isIncidental(invocation, feedsNext)
    // A guess is no more than a script of the model's, once the line also writes.
    const group = work === 'mayRead' ? 'snippets' : work
    return [{ ...named, group, mayRead, isIncidental }, ...teed, ...within]
  }

  /** `npx vitest …` is proposed as `vitest …` is, where the project has that tool. */
  #launchedPrefix({ words, cwd, isGuessed }: Invocation): number | undefined {
    const texts = textsOf(words)
    const at = /^(pnpm|yarn)$/.test(texts[0] ?? '') && texts[1] === 'exec' ? 2 : 1
    const tool = texts[at] ?? ''
    const isLaunched =
      !isGuessed &&
      /^(npx|bunx|pnpm|yarn)$/.test(texts[0] ?? '') &&
      PROGRAMS.get(tool)?.prefix === 1 &&
      PROGRAMS.get(tool)?.does?.includes('runsProject')
    return isLaunched && this.#reach.hasProgram(tool, cwd) ? at + 1 : undefined
  }

  /** A filter, a `cd` within the project, a heading for the output or a switch such as `set -e`. */
  #isIncidental(
    { behaviour, words, isPiped, inner, isCmdlet }: Invocation,
    feedsNext: boolean,
  ): boolean {
    const { activities, files } = behaviour
    if (inner.length > 0) return false
    if (activities.includes('changesDirectory')) return this.#destinationOf(words) !== undefined
    if (isPiped && activities.every((name) => name === 'filters' || name === 'searches')) {
      const searchesFolder =
        activities.includes('searches') &&
        !isCmdlet &&
        hasOption(words, '-r -R --recursive --files')
      return !searchesFolder && !files.some(({ action }) => action === 'reads')
    }
    // Text that is only put into a file of the project is an edit, and no more.
    const isSaved = (use: FileUse) =>
      use.action !== 'reads' && this.#reach.written(use) === 'project'
    const quiet = files.length > 0 ? /^(prints|filters)$/ : /^(prints|steersShell|waits)$/
    return !feedsNext && files.every(isSaved) && activities.every((name) => quiet.test(name))
  }

  #destinationOf(words: Word[]): Word | undefined {
    const [target] = operandsOf(words.slice(1))
    return target?.isKnown && !target.glob && target.text !== '-' ? target : undefined
  }

  /** The kind of work, provided that it stays where a broad rule reaches. */
  #workOf(invocation: Invocation): Work | undefined {
    const { cwd, words, behaviour } = invocation
    const work = workOf(invocation, (name) => this.#reach.hasProgram(name, cwd))
    if (!work) return undefined
    const isAway = (word: Word) => this.#leadsAway(word, cwd)
    if (!this.#isConfined && !this.#isSafeUnconfined(invocation, work)) return undefined
    if (behaviour.activities.includes('changesDirectory')) {
      const [target] = operandsOf(words.slice(1))
      return target && !isAway(target) ? work : undefined
    }
    const places = [literal('.'), ...workplacesOf(invocation)]
    if ([...places, ...lookedAt(invocation)].some(isAway)) return undefined
    if (work === 'git')
      return places.every((word) => this.#zoneOf(word, cwd) === 'project') ? work : undefined
    if (work === 'edits') return this.#staysInProject(invocation) ? work : undefined
    // A program or script in the temporary folder is the model's, not the project's.
    const isOwn = words.slice(0, 2).some((word) => this.#zoneOf(word, cwd) === 'temporary')
    return work === 'tools' && isOwn ? 'snippets' : work
  }

  /** A `cd` may be skipped, and without a sandbox nothing would catch the wrong guess. */
  #leadsAway(word: Word, cwd: string | null): boolean {
    return this.#isConfined ? this.#reach.leadsAway(word, cwd) : this.#reach.mayLeadAway(word)
  }

  #zoneOf({ text }: Word, cwd: string | null) {
    const path = pathOf(text, cwd)
    return path === null ? undefined : this.#reach.zoneOf(path)
  }

  /** With nothing to hold it, a command counts only if every word of it is known. */
  #isSafeUnconfined({ words, behaviour, cwd }: Invocation, work: Work): boolean {
    if (cwd === null || (work !== 'reading' && work !== 'edits' && work !== 'git')) return false
    // These show the environment, with the credentials that a sandbox would have withheld.
    if (/^(printenv|ps)$/.test(programName(words[0]))) return false
    if (programName(words[0]) === 'jq' && words.some(({ text }) => /\benv\b|\$ENV/.test(text)))
      return false
    // A link that is moved or copied leads the rest of the line elsewhere.
    if (behaviour.operandFiles.some(({ sources }) => sources)) return false
    const climbs =
      behaviour.activities.includes('changesDirectory') &&
      words.some(({ text }) => text.includes('..'))
    const isStatus = (text: string) =>
      text.includes('$') && !/[$`]/.test(text.replace(EXIT_STATUS, ''))
    return !climbs && words.every(({ text, isKnown }) => isKnown || isStatus(text))
  }

  #staysInProject({ behaviour, words, cwd }: Invocation): boolean {
    const name = programName(words[0])
    if (name === 'cp' && hasOption(words, '-s -l --symbolic-link --link')) return false
    const writes = behaviour.operandFiles.filter(({ action }) => action !== 'reads')
    return writes.every((use) => {
      const zone = this.#reach.written(use)
      if (zone === 'elsewhere' || !use.sources) return zone !== 'elsewhere'
      const inProject = use.sources.map((source) => this.#zoneOf(source, cwd) === 'project')
      // Moving a file out of the project deletes it there.
      if (zone === 'temporary') return name === 'cp' || !inProject.includes(true)
      // A folder from outside could bring anything with it.
      const isOneFile =
        statsOf(pathOf(use.target.text, cwd) ?? '')?.isFile() ||
        (name === 'cp' && !hasOption(words, '-r -R -a --recursive --archive'))
      return isOneFile || !inProject.includes(false)
    })
  }
}

/** What rules must cover for this line to run unasked. Only for a line that is traced. */
export const needsOf = (line: CommandLine, effect: CommandEffect, context: PolicyContext): Need[] =>
  new NeedFinder(line, effect, context).all(line.invocations)
