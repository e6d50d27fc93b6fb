// What the sandbox did to a command's files, for the model. A message alone proves nothing, since
// the command may have printed a source file: a path near it must really be out of reach, or a script have run.
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, relative, resolve } from 'node:path'
import { absolutePath, isWithin, resolvePath } from '../files/paths.ts'
import { namesIn, orUndefined, realOrSame, statsOf } from '../files/stat.ts'
import { isQuoted } from './quoted-lines.ts'
import { isToolName } from './sandbox/home-layers.ts'
import type { Layout } from './sandbox/layout.ts'
import { CLOCK_LAG_MS } from './sandbox/new-repositories.ts'
import { isCovered, isPrivate, isWritable, mountAt, privatePath } from './sandbox/planner.ts'
import type { Reverted } from './sandbox/tamper-guard.ts'
import type { Silence } from './silence.ts'
import { folderToAskFor, installAdvice, nearestFolder } from './workspace.ts'

export interface FileEvidence {
  layout: Layout
  root: string
  isReadOnly: boolean
  command: string
  output: string
  /** It runs a script or a build, which may tell of a block without naming the path. */
  hasUnreadCode?: boolean
  /** The directories in which the command began and ended. */
  directories: string[]
  /** When the last report was made, or else when the command began. */
  since: number
  silence?: Silence
  /** The Python or conda environment that it has activated. */
  activated?: string
}

type WithLines = FileEvidence & { lines: string[] }

const ASK_OUTSIDE = 'If it is needed, run that one command with outside: true; the user is asked.'
const STAY_OFF = 'Do not try it another way.'
const ONLY_HERE = 'The sandbox allows writes only in the project and $TMPDIR'

const READ_ONLY =
  process.platform === 'darwin'
    ? /^(?!.*\b(connect|dial)\b).*(Operation not permitted|EPERM)/im
    : /[Rr]ead-[Oo]nly [Ff]ile ?[Ss]ystem|\bEROFS\b|只读文件系统/
/** Node reports a refused `mkdir -p` as ENOENT, and some tools ask first whether they may write. */
const OTHER_REFUSAL =
  /ENOENT.*mkdir|(not|n't|unable to|failed to) (write|create)\b|(not|n't|non)[ -]writ[ae]+ble|Permission denied|EACCES|权限不够/i
/** What removing or replacing a mount's own path gives. */
const BUSY = /resource busy|EBUSY|资源忙/i
const MISSING =
  /No such file|ENOENT|not found|does not exist|Permission denied|EACCES|not permitted|没有那个|权限不够/i
const INTERRUPTED = /[:\]：] ?(Interrupted system call|被中断的系统调用)/
const OTHER_DISK = /renam.*(cross-device|跨设备)|EXDEV.*rename/i
/** Git rewrites its config after renaming or deleting a branch, even with nothing to change. */
const BRANCH_NOTES_BLOCKED = /^(warning|fatal): .*update of config-file failed/im
const PATH =
  /['"`‘“]([^'"`’”\n]+)['"`’”]|(?:^|[\s=(>[])((?:~|\$\{?HOME\}?|[\w.-]*)\/[^\s'"`:;,|&<>()\]]+)|(?::|\bfile) ([^\s:]+): /g
const MAX_LINES = 20
/** Telling a quoted line may take reading a file. */
const MAX_CANDIDATES = 200

function pathsIn(text: string, directories: string[]): string[] {
  const words = [...text.slice(0, 4000).matchAll(PATH)].map((match) =>
    (match[1] ?? match[2] ?? match[3] ?? '').replace(/^(~|\$\{?HOME\}?)(?=\/)/, homedir),
  )
  const paths = words.flatMap((word) => directories.map((folder) => resolve(folder, word)))
  return [...new Set(paths)].flatMap((path) => orUndefined(() => resolvePath('/', path).real) ?? [])
}

const linesWith = (evidence: WithLines, pattern: RegExp): number[] =>
  evidence.lines
    .flatMap((line, at) => (pattern.test(line) ? { line, at } : []))
    .slice(-MAX_CANDIDATES)
    .flatMap(({ line, at }) => (isQuoted(line, evidence) ? [] : at))
    .slice(0, MAX_LINES)

/** Where a relative path in a message may start from. Git, make and tar move with `-C`. */
const startsOf = ({ command, directories }: FileEvidence): string[] => [
  ...directories,
  ...[...command.matchAll(/\s-C\s*['"]?([^\s'";|&]+)/g)]
    .slice(0, 3)
    .map(([, folder = '']) => absolutePath(directories[0]!, folder)),
]

/** The first path that its words would write, and that cannot be written. */
function silentlyBlocked({ layout, silence }: FileEvidence): string | undefined {
  return silence?.uses.find(({ action, path }) => {
    if (action === 'reads' || /^\/(dev|proc|sys)\//.test(path)) return false
    const mount = mountAt(layout.mounts, path)
    if (isWritable(mount) || isPrivate(mount) || isCovered(mount)) return false
    // As with `mkdir -p` of a folder that is there, or `rm -f` of a file that is not.
    const stats = statsOf(path)
    if (action === 'creates') return !stats?.isDirectory()
    return stats !== undefined || (action !== 'deletes' && action !== 'moves')
  })?.path
}

function blockedPath(evidence: WithLines): string | undefined {
  const { layout, output, lines, directories } = evidence
  const isBlocked = (path: string) => {
    const mount = mountAt(layout.mounts, path)
    return (mount?.path === path && BUSY.test(output)) || !(isWritable(mount) || isPrivate(mount))
  }
  const isFolder = (path: string) => statsOf(path)?.isDirectory() === true
  // The other messages are too common to guess at where their words start from.
  const starts = READ_ONLY.test(output) || BUSY.test(output) ? startsOf(evidence) : directories
  const find = (from: number, to: number, isWanted = (_path: string) => true) =>
    pathsIn(lines.slice(Math.max(from, 0), to + 1).join('\n'), starts)
      // A shell begins its message with its own name.
      .filter((path) => !/^\/(dev|proc|sys)\/|\/bin\/(ba|da)?sh$/.test(path))
      .find((path) => isBlocked(path) && isWanted(path))
  const certain = linesWith(evidence, READ_ONLY).map((at) => find(at, at) ?? find(at - 4, at + 2))
  const likely = [...linesWith(evidence, BUSY), ...linesWith(evidence, OTHER_REFUSAL)]
    // Nearby files are mostly those of a stack trace.
    .map((at) => find(at, at) ?? find(at - 2, at + 3, isFolder))
    // What is hidden, or shown as a blank, must not be sought outside.
    .filter((path) => path && !isCovered(mountAt(layout.mounts, path)))
    // A URL's path has no folder but the top one.
    .filter((path) => path && (nearestFolder(path) !== '/' || output.includes(`mkdir '${path}`)))
    .filter((path) => path && statsOf(nearestFolder(path))?.uid === process.getuid?.())
  return [...certain, ...likely].find(Boolean)
}

function howToWrite(path: string, { root, layout }: FileEvidence): string {
  const folder = folderToAskFor(path, root, layout)
  if (isWithin(folder, realOrSame(homedir()))) return ASK_OUTSIDE
  return `If it is needed, run the command with writable: ${JSON.stringify(folder)}; the user is asked. For the rest there is outside: true.`
}

/** A script says that it met a read-only place, and not which. */
function isBlockedSomewhere(evidence: WithLines): boolean {
  const { command, output, hasUnreadCode } = evidence
  if (!hasUnreadCode || !READ_ONLY.test(output) || READ_ONLY.test(command)) return false
  return linesWith(evidence, READ_ONLY).length > 0
}

function writeAdvice(evidence: WithLines): string | undefined {
  const { layout, isReadOnly, output } = evidence
  if (BRANCH_NOTES_BLOCKED.test(output)) {
    return 'The branch was changed. Only its upstream setting in .git/config is as it was.'
  }
  const isSaid = [READ_ONLY, BUSY, OTHER_REFUSAL].some((pattern) => pattern.test(output))
  const path = (isSaid ? blockedPath(evidence) : undefined) ?? silentlyBlocked(evidence)
  if (!path && !isBlockedSomewhere(evidence)) return undefined
  if (isReadOnly) return 'Plan mode: the sandbox keeps the project read-only.'
  if (!path) return `${ONLY_HERE}. ${ASK_OUTSIDE}`
  if (layout.locked.some((locked) => isWithin(locked, path)))
    return `The user's rules deny writing ${path}. ${STAY_OFF}`
  const isKept = layout.mounts.some((mount) => isWritable(mount) && isWithin(mount.path, path))
  return isKept
    ? `The sandbox keeps ${path} as it is, since it decides what later runs outside. ${ASK_OUTSIDE}`
    : `${ONLY_HERE}, not ${path}. ${howToWrite(path, evidence)}`
}

function readAdvice(evidence: WithLines): string | undefined {
  const { layout, root, command, output, lines, directories, silence } = evidence
  const said = linesWith(evidence, MISSING).map((at) => lines[at])
  const unsaid = silence?.uses.flatMap(({ action, path }) => (action === 'reads' ? path : [])) ?? []
  const named = MISSING.test(output) ? pathsIn([...said, command].join('\n'), directories) : []
  for (const path of [...named, ...unsaid]) {
    // A worktree lies in the app's data, and what is hidden there is hidden by a rule.
    const isStored =
      !isWithin(root, path) && layout.credentials.some((store) => isWithin(store, path))
    if (isStored && existsSync(path)) {
      if (mountAt(layout.mounts, path)?.access === 'hidden') {
        return `The sandbox hides the user's credentials, such as ${path}.`
      }
    }
    const mount = mountAt(layout.mounts, path)
    const isReplaced = mount?.source && isPrivate(mount) && !statsOf(privatePath(mount, path))
    const isMissed = said.join().includes(path) || unsaid.includes(path)
    if (isReplaced && isMissed && statsOf(path)?.isSocket() === false) {
      return `The sandbox has a ${mount.path} of its own. The user's ${path} can be read with read_file, or with outside: true.`
    }
  }
  return undefined
}

/** A write that was meant for the person's home, and went to the sandbox's layer over it. */
function layerAdvice(evidence: FileEvidence) {
  const { layout, command, directories, since } = evidence
  const home = realOrSame(homedir())
  const top = layout.mounts.find((mount) => mount.path === home && isPrivate(mount))
  const loose = top ? namesIn(privatePath(top, home)).filter((name) => !isToolName(name)) : []
  const named = [...pathsIn(command, directories), ...loose.map((name) => join(home, name))]
  const path = named.find((each) => {
    const mount = mountAt(layout.mounts, each)
    if (!mount || !isPrivate(mount) || /^(\/var)?\/tmp$/.test(mount.path)) return false
    const copy = statsOf(privatePath(mount, each))
    if (!copy || copy.ctimeMs < since - CLOCK_LAG_MS || relative(mount.path, each) === '')
      return false
    return !(copy.isDirectory() && existsSync(each))
  })
  if (!path) return undefined
  return `Read-only place: ${path} changed only in the sandbox's private copy, which the user does not see. ${ONLY_HERE}. ${howToWrite(path, evidence)}`
}

/** A folder that holds a hidden file is a mount of its own. */
const renameAdvice = (evidence: WithLines): string | undefined =>
  evidence.layout.hasDenied && linesWith(evidence, OTHER_DISK).length > 0
    ? 'The sandbox cannot rename into or out of a folder that holds a denied file. Plain mv works, followed by git add.'
    : undefined

/** Installers that are kept from it fail in silence, or fall back to another place. */
function environmentAdvice({ layout, activated, isReadOnly }: FileEvidence): string | undefined {
  const mount = activated && mountAt(layout.mounts, join(activated, 'bin'))
  if (!activated || isReadOnly || (mount && (isWritable(mount) || isPrivate(mount))))
    return undefined
  return installAdvice(activated)
}

/** A write that is held for a shared file's copy can be cut short by a signal, as on a network disk. */
const interruptionAdvice = (evidence: WithLines): string | undefined =>
  evidence.layout.hasSharedFiles && linesWith(evidence, INTERRUPTED).length > 0
    ? 'In this sandbox a signal can, rarely, interrupt a call that opens, renames or changes the mode of a file. Repeat the write that failed.'
    : undefined

const ADVISERS = [
  writeAdvice,
  readAdvice,
  layerAdvice,
  renameAdvice,
  environmentAdvice,
  interruptionAdvice,
]

export function fileAdvice(evidence: FileEvidence): string[] {
  const withLines = { ...evidence, lines: evidence.output.split('\n') }
  return ADVISERS.flatMap((advice) => advice(withLines) ?? [])
}

function describe({ path, movedTo, settings, problem, isDenied }: Reverted): string {
  if (isDenied && !movedTo)
    return `The user's rules deny writing ${path}, and it changed while this command ran. Tell the user, who can undo that.`
  if (isDenied)
    return `The user's rules deny writing ${path}, so it was moved to ${movedTo}. ${STAY_OFF}`
  if (problem) return `The change to ${path} was not kept: ${problem}.`
  if (settings) {
    return `The sandbox took back ${settings.slice(0, 5).join(', ')} in ${path}: such a setting could run something outside it. ${ASK_OUTSIDE}`
  }
  return `The sandbox took back the change to ${path}, which would later run outside it.${movedTo ? ` It is now at ${movedTo}.` : ''}`
}

export const revertedAdvice = (reverted: Reverted[]): string[] => reverted.slice(0, 3).map(describe)
