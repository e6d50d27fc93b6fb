// A repository is protected from the command after the one that made it. What that command put
// into its config and hooks would run at the person's next `git status`, so it is taken out.
import { readFileSync, readlinkSync, renameSync, rmdirSync } from 'node:fs'
import { unlinkSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { namesIn, orUndefined, realOrSame, statsOf } from '../../files/stat.ts'
import { COPY_LINKS, isHarmless, readSettings, readSmallFile } from './git-settings.ts'
import { replaceSettings, writeSetting } from './git-settings.ts'
import { isWritable, mountAt, type Mount } from './planner.ts'
import { changeWithin } from './private-files.ts'
import type { Reverted } from './tamper-guard.ts'

/** What `init` and `clone` write by themselves. */
const OF_A_NEW_ONE =
  /^(core\.(bare|sparsecheckout(cone)?)|extensions\.(objectformat|refstorage)|remote\..*\.(promisor|partialclonefilter))$/
/** File times come from a clock that may lag by a tick. */
export const CLOCK_LAG_MS = 10

export interface Repositories {
  /** What the command could write. */
  mounts: Mount[]
  /** The git folders before the command, and after it. */
  before: string[]
  after: string[]
  /** The files of settings that new working trees may have for themselves. */
  settings: string[]
  since: number
}

export const isNew = (path: string, since: number): boolean =>
  (statsOf(path)?.ctimeMs ?? 0) >= since - CLOCK_LAG_MS

/** Never deleted, since it may be the person who made it while the command ran. */
export function setAside(path: string): Reverted {
  const movedTo = `${path}.blocked-${Date.now()}`
  orUndefined(() => renameSync(path, movedTo))
  return { path, movedTo }
}

/** A repository that a command has copied has the sandbox's link for a config. It gets the file. */
function replaceCopiedLink(folder: string): void {
  changeWithin(folder, 'config', (config) => {
    const link = readlinkSync(config)
    if (!COPY_LINKS.includes(link)) return
    changeWithin(folder, link, (copy) => {
      const bytes = readSmallFile(copy)
      if (!bytes) return
      unlinkSync(config)
      writeFileSync(config, bytes, { flag: 'wx' })
      unlinkSync(copy)
    })
    changeWithin(folder, dirname(link), rmdirSync)
  })
}

async function disarmSettings(
  path: string,
  { mounts, after }: Repositories,
  draft: string,
): Promise<Reverted[]> {
  const bytes = readSmallFile(path)
  if (!bytes) return statsOf(path) ? [setAside(path)] : []
  writeFileSync(draft, bytes)
  const now = await readSettings(draft)
  const isChangeable = (target: string) =>
    isWritable(mountAt(mounts, target)) && !after.includes(join(target, '.git'))
  const settings = [...now.keys()].filter((key) => {
    // A submodule's settings name its working tree.
    const isOwnTree = (tree: string) =>
      isWritable(mountAt(mounts, realOrSame(resolve(dirname(path), tree))))
    if (key === 'core.worktree') return !now.get(key)?.every(isOwnTree)
    return !OF_A_NEW_ONE.test(key) && !isHarmless(key, new Map(), now, { isChangeable })
  })
  if (settings.length === 0) return []
  const movedTo = `${path}.blocked-${Date.now()}`
  writeFileSync(movedTo, bytes, { flag: 'wx' })
  for (const key of settings) await writeSetting(draft, key, [])
  replaceSettings(path, bytes, readFileSync(draft))
  return [{ path, settings, movedTo }]
}

/** `draft` is a file of the app's own to work in. */
export async function disarmNew(repositories: Repositories, draft: string) {
  const { mounts, before, after, since } = repositories
  const reverted: Reverted[] = []
  const disarm = (path: string) =>
    disarmSettings(path, repositories, draft).catch(() => [setAside(path)])
  for (const folder of new Set(after).difference(new Set(before))) {
    if (!isNew(folder, since) || !isWritable(mountAt(mounts, folder))) continue
    const [config, hooks] = [join(folder, 'config'), join(folder, 'hooks')]
    replaceCopiedLink(folder)
    const hasHooks = namesIn(hooks).some((name) => !name.endsWith('.sample'))
    if (hasHooks || statsOf(hooks)?.isSymbolicLink()) reverted.push(setAside(hooks))
    reverted.push(...(await disarm(config)))
  }
  for (const path of new Set(repositories.settings)) {
    if (isNew(path, since) && isWritable(mountAt(mounts, path)))
      reverted.push(...(await disarm(path)))
  }
  return reverted
}
