import type { UndoChoice, UndoLimits, UndoOutcome, UndoPlan } from '../../shared/changes.ts'
import type { PlannedGitChange } from '../../shared/git-changes.ts'
import type { Folder } from '../folder/folder.ts'
import { GitUndo } from './git/git-undo.ts'
import { holdsFilesBack, tieFiles, withoutTied } from './git/tied-files.ts'
import { type CapturedCall, Undo } from './undo.ts'

/** Undo for a folder's files and its repositories together. One id stands for a change of both. */
export class ProjectUndo extends Undo {
  readonly git: GitUndo

  constructor(folder: Folder, limits?: UndoLimits) {
    super(folder, limits)
    this.git = new GitUndo(folder)
  }

  override beginTurn(): void {
    super.beginTurn()
    this.git.recorder.beginTurn()
  }

  override warmUp(): void {
    super.warmUp()
    void this.git.recorder.warmUp()
  }

  override capture<T>(call: CapturedCall, run: () => Promise<T>) {
    // A file tool never writes in a repository's own data.
    if (call.paths) return super.capture(call, run)
    return this.git.recorder.capture(call, run, (watched) => super.capture(call, watched))
  }

  override async recover(conversationId: string, callId: string) {
    const files = await super.recover(conversationId, callId)
    return this.git.recorder.recover(conversationId, files).catch(() => files)
  }

  override async changedFiles(ids: string[], isStamped?: boolean) {
    return super.changedFiles(this.git.withFiles(ids), isStamped)
  }

  override async plan(ids: string[]): Promise<UndoPlan> {
    const [plan, git] = await Promise.all([super.plan(this.git.withFiles(ids)), this.git.plan(ids)])
    return git.length > 0 ? tieFiles({ ...plan, git }) : plan
  }

  override async plannedDiff(ids: string[], path: string) {
    return super.plannedDiff(this.git.withFiles(ids), path)
  }

  override async undo(
    conversationId: string,
    ids: string[],
    choice: UndoChoice = {},
  ): Promise<UndoOutcome> {
    const fileIds = this.git.withFiles(ids)
    const undoFiles = async (git: PlannedGitChange[]) => {
      if (!git.some(holdsFilesBack)) return super.undo(conversationId, fileIds, choice)
      const rest = withoutTied(tieFiles({ ...(await super.plan(fileIds)), git }), choice)
      const outcome = await super.undo(conversationId, fileIds, rest.choice)
      return { ...outcome, conflicts: [...outcome.conflicts, ...rest.staying] }
    }
    const areFilesBack = async () => (await super.plan(fileIds)).files.length === 0
    return this.git.undo(conversationId, ids, choice, undoFiles, areFilesBack)
  }

  override async share(fromConversationId: string, toConversationId: string): Promise<void> {
    this.git.records.share(fromConversationId, toConversationId)
    return super.share(fromConversationId, toConversationId)
  }
}
