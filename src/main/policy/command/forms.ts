// Forms in which a program does something other than its entry in the table says.
import { statsOf } from '../../files/stat.ts'
import { hasOption, isOption, operandsOf, type OptionNames, surelyHas } from './options.ts'
import type { Program } from './programs.ts'
import { pathOf } from './targets.ts'
import type { Word } from './words.ts'

type Form = (args: Word[], cwd: string | null) => Program | undefined

const reads: Program = { does: ['gitReads'] }
const records: Program = { does: ['gitRecords'] }
const checks: Program = { does: ['checks'] }
const lists: Program = { does: ['lists'] }

const given =
  (flags: OptionNames, program: Program, valued?: OptionNames): Form =>
  (args) =>
    surelyHas(args, flags, valued) ? program : undefined
const dryRun = (valued?: OptionNames) => given('-n --dry-run', checks, valued)
const verb =
  (verbs: RegExp): Form =>
  (args) =>
    verbs.test(args.map(({ text }) => text).join(' ')) ? reads : undefined

const FILTERS = '--contains --no-contains --merged --no-merged --points-at --sort --format'
const LISTING = /^(-[arvl]+|-n\d*|--(all|remotes|verbose|list|show-current|(no-)?color))$/

const listsRefs: Form = (args) => {
  const options = args.filter(({ text }) => isOption(text))
  const isFilter = (text: string) => FILTERS.split(' ').includes(text.split('=', 1)[0]!)
  if (!options.every(({ text }) => LISTING.test(text) || isFilter(text))) return undefined
  const namesNone = operandsOf(args, FILTERS).length === 0
  return namesNone || surelyHas(args, '-l --list', FILTERS) ? reads : undefined
}

const readsConfig: Form = (args) => {
  const isQuery = (text: string) =>
    /^(-l|--(list|get(-all|-regexp)?|global|local|system|show-(origin|scope)))$/.test(text)
  if (!args.every(({ text }) => !isOption(text) || isQuery(text))) return undefined
  const [first, ...values] = operandsOf(args)
  return /^(get|list)$|^$/.test(first?.text ?? '') || (first!.text.includes('.') && !values[0])
    ? reads
    : undefined
}

/** Whether git could take a word for files of the working tree. */
export function mayNamePath(word: Word, cwd: string | null): boolean {
  const path = word.isKnown ? pathOf(word.text, cwd) : null
  return path === null || /^:|[*?[\\]/.test(word.text) || statsOf(path) !== undefined
}

const NEW_BRANCH = '-b -B -c -C --create --orphan'

/** A new branch at the present commit leaves every file as it is. */
const startsBranch: Form = (args) => {
  const [option, ...names] = args.filter(({ text }) => text !== '-q')
  return /^(-q?[bc]|--create)$/.test(option?.text ?? '') && names.length === 1 ? records : undefined
}

const checksOut: Form = (args, cwd) => {
  if (hasOption(args, NEW_BRANCH)) return startsBranch(args, cwd)
  if (hasOption(args, '-f --force') || args.some(({ text }) => /^(--|\.)$/.test(text))) return
  const [first, ...more] = operandsOf(args)
  if (more.length > 0) return { does: ['gitDiscards'] }
  return first && mayNamePath(first, cwd) ? { does: ['gitMayDiscard'] } : undefined
}

const RSYNC_VALUED = '-e -f -B -T -M --rsh --filter --exclude --include --exclude-from --files-from'

const syncs: Form = (args) => {
  const isRemote = args.some(({ text, isKnown }) => !isKnown || text.includes(':'))
  const isDry = surelyHas(args, '-n --dry-run', RSYNC_VALUED)
  const isPlain = args.every(
    ({ text }) =>
      !isOption(text) ||
      /^(-[arvzqhPcnltpui]+|--(del.*|exclude(=.*)?|dry-run|archive))$/.test(text),
  )
  const deletes = args.some(({ text }) => text.startsWith('--del')) && !isDry
  return {
    does: [
      ...(isRemote ? (['connects'] as const) : []),
      ...(isRemote || !isPlain ? (['unknown'] as const) : []),
      ...(deletes ? (['syncDeletes'] as const) : []),
      ...(isDry ? (['checks'] as const) : []),
    ],
    operands: isDry ? undefined : 'copies',
    valued: RSYNC_VALUED,
  }
}

const FORMS: Record<string, Form> = {
  'git add': dryRun('--chmod --pathspec-from-file'),
  'git rm': dryRun('--pathspec-from-file'),
  'git mv': dryRun(),
  'git prune': dryRun('--expire'),
  'git clean': dryRun('-e --exclude'),
  'git push': given(
    '-n --dry-run',
    { does: ['connects', 'runsHooks'] },
    '-o --push-option --repo --receive-pack --exec',
  ),
  'git commit': given('--dry-run', checks, '-m -F -c -C -t --message --file --author --date'),
  'git apply': (args) => {
    const valued = '-p -C --directory --exclude --include --whitespace --build-fake-ancestor'
    if (hasOption(args, '--apply --build-fake-ancestor')) return undefined
    if (surelyHas(args, '--check --stat --numstat --summary', valued)) return checks
    return surelyHas(args, '--cached', valued) ? records : undefined
  },
  'git restore': (args, cwd) =>
    hasOption(args, '-W --worktree')
      ? undefined
      : given('-S --staged', records, '-s --source --conflict --pathspec-from-file')(args, cwd),
  'git checkout': checksOut,
  'git switch': startsBranch,
  'git branch': listsRefs,
  'git tag': listsRefs,
  'git config': readsConfig,
  'git remote': verb(/^(-v|--verbose|get-url [\w-]+|)$/),
  'git worktree': verb(/^list( --porcelain)?$/),
  'git submodule': verb(/^(status( --recursive)?)?$/),
  'git stash': (args) =>
    /^(push|save|-.*)$/.test(args[0]?.text ?? '')
      ? { does: ['gitRecords', 'gitUpdatesFiles'] }
      : undefined,
  install: given('-d', { operands: 'creates', valued: '-m -o -g' }, '-t -S -m -o -g'),
  rsync: syncs,
  tar: (args) =>
    /^-?[zjJv]*t[zjJv]*f$/.test(args[0]?.text ?? '') && args.length === 2 ? lists : undefined,
  unzip: (args) => (args[0]?.text === '-l' && args.length === 2 ? lists : undefined),
  kill: (args) =>
    /^-[0l]$/.test(args[0]?.text ?? '') && args.length <= 2 ? { does: ['inspects'] } : undefined,
  wget: (args) =>
    /(^| )(-q?O ?-|--spider)( |$)/.test(args.map(({ text }) => text).join(' '))
      ? { does: ['connects'], outputs: '-O --output-document -o' }
      : undefined,
}

/** `name` is a key of the table of programs, such as `git clean`. */
export const formOf = (name: string, args: Word[], cwd: string | null): Program | undefined =>
  Object.hasOwn(FORMS, name) ? FORMS[name]!(args, cwd) : undefined
