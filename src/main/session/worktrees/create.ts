import { randomUUID } from 'node:crypto'
import { existsSync, mkdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { nameOf } from '../../../shared/files.ts'
import { messageOf, type Phrase, phrase, UserError } from '../../../shared/phrase.ts'
import { pathFrom, resolvePath } from '../../files/paths.ts'
import { statsOf } from '../../files/stat.ts'
import { WorkerClient } from '../../files/worker.ts'
import { answerOf, commitOf } from '../../folder/git-branch.ts'
import { changesSince } from '../../folder/git-changes.ts'
import { commonFolderOf, splitAtNul } from '../../folder/git-versions.ts'
import { addWorktree, git, openGit, repositoryOf } from '../../folder/git.ts'
import { isEnvFile } from '../../folder/kinds.ts'
import { commandEnvironment } from '../../shell/environment.ts'
import type { CopyApi } from './copy.worker.ts'
import workerPath from './copy.worker.ts?modulePath'
import { isInstalled } from './installed.ts'
import { branchFor, Worktree, worktreesFolder } from './worktree.ts'

const NAMED = 12

/** Git's own way to run LFS, in place of whatever the repository configures. */
const LFS_FILTER = [
  'filter.lfs.clean=git-lfs clean -- %f',
  'filter.lfs.smudge=git-lfs smudge --skip -- %f',
  'filter.lfs.process=git-lfs filter-process --skip',
]

export const someOf = (names: string[]): string =>
  [...names.slice(0, NAMED), ...(names.length > NAMED ? ['…'] : [])].join(', ')

/** Each submodule's path and commit. */
export async function submodulesIn(tree: string): Promise<{ path: string; commit: string }[]> {
  if (!existsSync(join(tree, '.gitmodules'))) return []
  return (await git(tree, ['ls-files', '--stage', '-z'])).split('\0').flatMap((line) => {
    const [, commit, path] = /^160000 (\w+) 0\t(.*)$/s.exec(line) ?? []
    return commit && path ? { path, commit } : []
  })
}

/** Gives a new checkout what git leaves out, all from the project's own copy. */
class Furnisher {
  readonly copied: string[] = []
  readonly problems: Phrase[] = []
  readonly #worktree: Worktree
  #worker: WorkerClient<CopyApi> | undefined

  constructor(worktree: Worktree) {
    this.#worktree = worktree
  }

  /** `tree` is the path of a submodule, or empty for the top. */
  async furnish(tree: string): Promise<void> {
    const [from, to] = [join(this.#worktree.homeTop, tree), join(this.#worktree.top, tree)]
    await this.#attempt(`${tree} LFS`.trim(), () => this.#fillLfs(from, to))
    for (const { path, commit } of await submodulesIn(to)) {
      if (!existsSync(join(from, path, '.git'))) continue
      await this.#attempt(path, async () => {
        await this.#clone(join(from, path), join(to, path), commit)
        await this.furnish(`${tree}${path}/`)
      })
    }
    const untracked = await (await openGit(from))(['ls-files', '--others', '--directory', '-z'])
    for (const listed of splitAtNul(untracked)) {
      const path = listed.replace(/\/$/, '')
      const isWanted = isEnvFile(nameOf(path)) || (await isInstalled(from, path))
      if (isWanted) await this.#attempt(tree + path, () => this.#copy(tree + path))
    }
  }

  async dispose(): Promise<void> {
    await this.#worker?.stop()
  }

  async #attempt(name: string, work: () => Promise<void>): Promise<void> {
    await work().catch((error) => {
      const detail = (error instanceof UserError && error.phrase.params?.detail) || messageOf(error)
      this.problems.push(phrase('review:worktree.lacks', { name, detail }))
    })
  }

  async #copy(path: string): Promise<void> {
    const { homeTop, top } = this.#worktree
    const target = join(top, path)
    if (statsOf(target) || resolvePath(top, target).real !== target) return
    // A command could have made the link, to get a copy of what the sandbox hides.
    const { real, isInside } = resolvePath(homeTop, join(homeTop, path))
    if (!isInside)
      return void this.problems.push(
        phrase('review:worktree.linksOut', { name: path, target: real }),
      )
    this.#worker ??= new WorkerClient<CopyApi>(workerPath)
    await this.#worker.call('copy', homeTop, top, path)
    this.copied.push(path)
  }

  async #clone(from: string, to: string, commit: string): Promise<void> {
    const local = await openGit(from, { GIT_ALLOW_PROTOCOL: 'file' })
    await local([
      'clone',
      '--quiet',
      '--no-checkout',
      '--no-hardlinks',
      '--template=',
      '--',
      from,
      to,
    ])
    const clone = await openGit(to)
    // A push from the clone must not land in the project.
    const origin = await answerOf(local, 'remote', 'get-url', 'origin')
    await clone(
      origin ? ['remote', 'set-url', '--', 'origin', origin] : ['remote', 'remove', 'origin'],
    )
    await clone(['checkout', '--quiet', '--detach', commit])
  }

  /** `lfs checkout` takes what the store has, and downloads nothing. */
  async #fillLfs(from: string, to: string): Promise<void> {
    const store = join((await commonFolderOf(await openGit(from))) ?? '', 'lfs')
    if (!existsSync(join(store, 'objects'))) return
    const { PATH } = await commandEnvironment()
    await (
      await openGit(to, { PATH }, [...LFS_FILTER, `lfs.storage=${store}`])
    )(['lfs', 'checkout'])
  }
}

/** Makes a worktree that is ready to run. The notices say what it has, lacks and left behind. */
export async function createWorktree(dataDir: string, home: string) {
  const homeTop = repositoryOf(home)
  if (!homeTop) throw new UserError('files:notRepository', { folder: home })
  const name = randomUUID().slice(0, 8)
  const top = join(worktreesFolder(dataDir), name, basename(homeTop))
  const folder = join(top, pathFrom(homeTop, home))
  const worktree = new Worktree(dataDir, { folder, worktreeOf: home })
  const project = await openGit(homeTop)
  if (!(await commitOf(project, 'HEAD'))) throw new UserError('review:worktree.noCommit')
  await addWorktree(homeTop, top, branchFor(name))
  mkdirSync(folder, { recursive: true })

  const furnisher = new Furnisher(worktree)
  await furnisher.furnish('').finally(() => furnisher.dispose())
  const { copied, problems } = furnisher
  worktree.begin(await commitOf(await openGit(top), 'HEAD'), copied)
  const left = (await changesSince(project, homeTop))
    .map(({ path }) => path)
    .filter((path) => !copied.some((each) => `${path}/`.startsWith(`${each}/`)))
  const ready = phrase(copied.length > 0 ? 'review:worktree.readyWith' : 'review:worktree.ready', {
    branch: branchFor(name),
    names: someOf(copied),
  })
  const behind = phrase('review:worktree.stayedBehind', { count: left.length, names: someOf(left) })
  return { folder, ready, warnings: [...(left.length > 0 ? [behind] : []), ...problems] }
}
