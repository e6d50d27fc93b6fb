// What the model is told of an undo, a redo or a rewind. The log keeps the words as they were sent.
import {
  type ChangedFile,
  type ChangeSummary,
  isLoss,
  type UndoPlan,
} from '../../shared/changes.ts'
import type { GitChange } from '../../shared/git-changes.ts'
import { sentencesOf } from '../../shared/git-words.ts'
import { inEnglish } from '../tools/english.ts'
import { note } from './notes.ts'

const LISTED = 50
const INSTALL_AGAIN =
  'A lock file was changed back, but the installed packages were not: install again before relying on them.'

const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [title, ...lines.map((line) => `- ${line}`)] : []

const firstOf = (lines: string[], total = lines.length): string[] => {
  const listed = lines.slice(0, LISTED)
  return total > listed.length ? [...listed, `and ${total - listed.length} more`] : listed
}

/** Without subjects and messages, which have not been scanned for secrets. */
const gitLines = (changes: GitChange[] = []): string[] =>
  changes.flatMap((change) =>
    sentencesOf(change, 'done').map(({ key, params }) => {
      const words = inEnglish({ key, params: { ...params, subject: '', message: '' } })
      return `git${change.repository && ` in ${change.repository}`}: ${words.replace(/: $/, '')}`
    }),
  )

const fileLine = ({ path, kind, renamedFrom }: ChangedFile, by = ''): string =>
  `${path} (${kind === 'mode' ? 'permissions changed' : kind}${renamedFrom ? ` from ${renamedFrom}` : ''}${by})`

interface Undone {
  isRedo: boolean
  changes: ChangeSummary
  conflicts: string[]
  /** The part of the plan that was not carried out. */
  left: UndoPlan
}

export function undoNote({ isRedo, changes, conflicts, left }: Undone): string {
  const verb = isRedo ? 'redo' : 'undo'
  const files = changes.files.map((file) => fileLine(file, ` by the ${verb}`))
  const leftPaths = new Set([...conflicts, ...left.files.map(({ path }) => path)])
  const stayed = [
    ...Array.from(leftPaths, (path) => `${path} (not ${verb}ne)`),
    ...left.uncovered
      .filter((each) => each.reason !== 'git' || isLoss(each))
      .map(({ path }) => `${path} (not covered by undo)`),
  ]
  const title = isRedo
    ? 'The user took back an undo, so the changes that it had removed are in place again:'
    : 'The user undid earlier changes:'
  const lines = [
    ...section(title, [...firstOf(files, changes.total), ...gitLines(changes.git)]),
    ...section(`The ${verb} left these in place:`, [...firstOf(stayed), ...gitLines(left.git)]),
    `Read these files again before relying on them${isRedo ? '' : ', and do not redo the changes unasked'}.`,
  ]
  if (changes.lockFiles) lines.push(INSTALL_AGAIN)
  return note(lines.join('\n'))
}

interface Kept {
  files: ChangedFile[]
  git: GitChange[]
  /** False if there may be more, of which undo has no record. */
  isComplete: boolean
  hasUndoneLockFiles?: boolean
}

/** Undefined if everything is as it was at the message. */
export function rewindNote({
  files,
  git,
  isComplete,
  hasUndoneLockFiles,
}: Kept): string | undefined {
  const kept = [...firstOf(files.map((file) => fileLine(file))), ...gitLines(git)]
  if (!isComplete) kept.push('possibly other files')
  const install = hasUndoneLockFiles ? [INSTALL_AGAIN] : []
  if (kept.length === 0) return install.map(note)[0]
  const title =
    'The user rewound the conversation to this point, and kept changes that were made after it:'
  const advice = 'What you read of these files earlier is out of date. Read them again first.'
  return note([...section(title, kept), advice, ...install].join('\n'))
}
