import type { ReviewView } from '../../../shared/api/review.ts'
import { changeIdsIn } from '../../../shared/change-ids.ts'
import type { Entry } from '../../../shared/log.ts'
import { UserError } from '../../../shared/phrase.ts'
import type { FileRef, Review, ReviewFile } from '../../../shared/review.ts'
import { findBase } from '../../folder/git-branch.ts'
import { changesSince, stampOf } from '../../folder/git-changes.ts'
import { type Git, openGit, repositoryOf } from '../../folder/git.ts'
import type { Conversation } from '../conversation.ts'
import type { Worktree } from '../worktrees/worktree.ts'
import { type Sides, sidesInGit } from './sides.ts'

/** Where a review's changes come from: undo's records, or git. */
export interface Source {
  /** The records that it shows, if it is one turn. */
  turn?: string[]
  list(): Promise<Review>
  sides(files: FileRef[]): Promise<Sides[]>
  /** Whether the change is still the one that was listed. */
  isCurrent(file: FileRef): Promise<boolean>
}

export function gitOf({ project }: Conversation): Promise<Git> {
  const folder = project.folder.root
  if (!repositoryOf(folder)) throw new UserError('files:notRepository', { folder })
  return openGit(folder)
}

/** A message that joined between two steps belongs to the turn that it joined. */
function latestTurn(branch: readonly Entry[]): string[] {
  const queued = new Set<string>()
  let isBetweenSteps = false
  let start = 0
  for (const [index, entry] of branch.entries()) {
    if (entry.type === 'queued') queued.add(entry.id)
    if (entry.type === 'assistant')
      isBetweenSteps = entry.blocks.some(({ type }) => type === 'call')
    if (entry.type === 'user' && !(isBetweenSteps && queued.has(entry.id))) start = index
  }
  return changeIdsIn(
    branch.slice(start).filter(({ type }) => type === 'result' || type === 'swept'),
  )
}

/** With what the person has since reverted, undone or redone of them. */
function withSequels(ids: string[], entries: readonly Entry[]): string[] {
  const all = new Set(ids)
  for (const entry of entries) {
    if (entry.type !== 'undo' && entry.type !== 'edited') continue
    const targets = entry.type === 'undo' ? entry.undone : (entry.within ?? [])
    if (targets.some((id) => all.has(id))) all.add(entry.changes.id)
  }
  return [...all]
}

function recorded({ project: { undo } }: Conversation, ids: string[]): Source {
  return {
    async list() {
      const { files, isComplete } = await undo.changedFiles(ids, true)
      return { files: files as ReviewFile[], gap: isComplete ? undefined : 'forgotten' }
    },
    sides: (files) =>
      Promise.all(files.map(({ path, renamedFrom }) => undo.sides(ids, path, renamedFrom))),
    async isCurrent({ path, stamp }) {
      const { files } = await this.list()
      return files.some((file) => file.path === path && file.stamp === stamp)
    },
  }
}

function fromGit(conversation: Conversation, isBranch: boolean, worktree?: Worktree): Source {
  const { root } = conversation.project.folder
  let opening: Promise<Git> | undefined
  const open = () => (opening ??= gitOf(conversation))
  return {
    async list() {
      const git = await open()
      if (!isBranch) return { files: await changesSince(git, root) }
      const base = await (worktree ? worktree.base(git) : findBase(git))
      if (!base) throw new UserError('review:noBase')
      return { files: await changesSince(git, root, base.commit), base: base.label }
    },
    sides: async (files) => sidesInGit(await open(), root, files),
    isCurrent: async (file) => stampOf(root, file) === file.stamp,
  }
}

export function sourceOf(
  conversation: Conversation,
  { scope, changeIds }: Omit<ReviewView, 'conversationId'>,
  worktree?: Worktree,
): Source {
  if (scope === 'uncommitted' || scope === 'branch')
    return fromGit(conversation, scope === 'branch', worktree)
  // A rewind takes entries off the branch, but not their changes out of the folder.
  const { entries, branch } = conversation.transcript.log
  if (scope === 'conversation') return recorded(conversation, [...new Set(changeIdsIn(entries))])
  const turn = changeIds ?? latestTurn(branch)
  return { ...recorded(conversation, withSequels(turn, entries)), turn }
}
