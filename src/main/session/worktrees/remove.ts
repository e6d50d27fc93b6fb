import { join } from 'node:path'
import { ancestorsOf } from '../../../shared/files.ts'
import { phrase, UserError } from '../../../shared/phrase.ts'
import type { Leftovers } from '../../../shared/review.ts'
import { isWithin, pathFrom } from '../../files/paths.ts'
import { namesIn, statsOf } from '../../files/stat.ts'
import { answerOf, commitOf, shortRef } from '../../folder/git-branch.ts'
import { splitAtNul } from '../../folder/git-versions.ts'
import { type Git, openGit } from '../../folder/git.ts'
import { isGenerated, kindOfFolder } from '../../folder/kinds.ts'
import { note } from '../../log/notes.ts'
import { removeFolder } from '../../shell/remove-folder.ts'
import type { Engine } from '../engine.ts'
import { folderDataDir } from '../identity.ts'
import { isSameContent, sideOnDisk } from '../review/sides.ts'
import { beyondReach } from './bring-back.ts'
import { isInstalled } from './installed.ts'
import { changesProject, merge, versionsOf } from './merge.ts'
import { branchFor, type Worktree } from './worktree.ts'

/** Of a folder that ignores itself, such as `.venv`, git lists what it holds. */
async function isMadeByTool(top: string, path: string): Promise<boolean> {
  for (const each of [...ancestorsOf(path), path]) {
    if ((await isInstalled(top, each)) || isGenerated(await kindOfFolder(top, each))) return true
  }
  return false
}

/** What git does not list as a change: ignored files that the project lacks, and repositories inside. */
async function unlisted({ top, homeTop }: Worktree): Promise<string[]> {
  const git = await openGit(top)
  const others = ['ls-files', '--others', '--exclude-standard', '-z']
  const repositories = splitAtNul(await git(others)).filter((path) => path.endsWith('/'))
  const own: string[] = []
  for (const listed of splitAtNul(await git([...others, '--ignored', '--directory']))) {
    const path = listed.replace(/\/$/, '')
    const isSpare =
      path === listed
        ? isSameContent(await sideOnDisk(top, path), await sideOnDisk(homeTop, path))
        : namesIn(join(top, path)).length === 0
    if (!isSpare && !(await isMadeByTool(top, path))) own.push(listed)
  }
  return [...repositories, ...own]
}

/** What removing the worktree would take with it, judged by what the project's files hold now. */
export async function leftoversOf(worktree: Worktree): Promise<Leftovers> {
  const { top, folder, holder, name } = worktree
  const git = await openGit(folder)
  const { commit } = await worktree.base(git)
  const files: string[] = []
  for (const versions of await versionsOf(git, worktree, commit)) {
    if (changesProject(versions, await merge(git, holder, versions)))
      files.push(pathFrom(top, join(folder, versions.path)))
  }
  files.push(...(await beyondReach(worktree, commit)), ...(await unlisted(worktree)))
  const commits = Number(await answerOf(git, 'rev-list', '--count', `${commit}..HEAD`))
  const ref = await answerOf(git, 'symbolic-ref', '-q', 'HEAD')
  return { files, commits, branch: ref ? shortRef(ref) : `${branchFor(name)}-detached` }
}

/** The app's branch goes if every commit on it is also on another. */
async function dropSpareBranch(git: Git, branch: string): Promise<void> {
  const holders = await answerOf(
    git,
    'for-each-ref',
    '--format=%(refname)',
    '--contains',
    branch,
    'refs/heads',
  )
  if (holders?.includes('\n')) await answerOf(git, 'branch', '-D', '--', branch)
}

/**
 * Removes a worktree, unless it holds work beyond what the person has `accepted` losing. Its commits
 * stay on their branch, and its conversations go on in the project.
 */
export async function removeWorktree(engine: Engine, worktree: Worktree, accepted: string[]) {
  const { folder, top, home, holder, name } = worktree
  const inside = engine.store.all().filter(({ about }) => isWithin(top, about.folder))
  await engine.closeProject(folder, { stopsWork: true })
  const { files, commits, branch } = await leftoversOf(worktree)
  const [unseen] = new Set(files).difference(new Set(accepted))
  if (unseen !== undefined) throw new UserError('review:changed', { path: unseen })

  const project = await openGit(home)
  if (commits > 0 && !(await commitOf(project, `refs/heads/${branch}`)))
    await (
      await openGit(top)
    )(['branch', '--', branch])
  // The window may have opened it again meanwhile.
  await engine.closeProject(folder, { stopsWork: true })
  await project(['worktree', 'remove', '--force', '--', top]).catch(async (error) => {
    // Where it stopped at a read-only folder, git has still forgotten the worktree.
    const known = String(await project(['worktree', 'list', '--porcelain']))
    if (statsOf(top) && known.includes(`/${name}/`)) throw error
  })
  for (const each of inside) each.about = { ...each.about, folder: home, worktreeOf: undefined }
  await engine.closeProject(folder, { stopsWork: true })
  engine.homes.forget(folder)
  await dropSpareBranch(project, branchFor(name))
  for (const each of [holder, folderDataDir(engine.services.dataDir, folder)])
    await removeFolder(each)

  const words = phrase(commits > 0 ? 'review:worktree.removedKeeping' : 'review:worktree.removed', {
    branch,
  })
  const text = note(
    `The user removed the worktree. You now work in the project itself, ${home}. Read files again before relying on them.`,
  )
  for (const { id } of inside.filter(({ about }) => !about.parent)) {
    const conversation = engine.conversation(id)
    await conversation.release()
    conversation.record({ type: 'note', about: 'rewind', text })
    conversation.record({ type: 'notice', level: 'info', words })
    engine.services.emit('conversation:listed', conversation.summary)
  }
}
