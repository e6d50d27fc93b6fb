// When a project's folder moves, its conversations, rules and undo data follow it.
import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../../shared/phrase.ts'
import { removeFile, removePath, renamePath } from '../files/held.ts'
import { git } from '../folder/git.ts'
import type { Engine } from './engine.ts'
import { folderDataDir } from './identity.ts'
import { readableFolder } from './project.ts'

/** If the person has already worked at the new place, what that made stays. */
function moveData(from: string, to: string, keepsTarget: boolean): void {
  if (!existsSync(from)) return
  mkdirSync(to, { recursive: true, mode: 0o700 })
  for (const name of readdirSync(from)) {
    if (name === 'place.json' || (keepsTarget && existsSync(join(to, name)))) continue
    removePath(join(to, name))
    renamePath(join(from, name), join(to, name))
  }
  removeFile(join(from, 'place.json'))
}

/** The old place is forgotten last, so a move that a crash interrupts is finished at the next opening. */
async function relocate(engine: Engine, from: string, to: string): Promise<void> {
  const { dataDir, emit } = engine.services
  const all = engine.store.all()
  const moving = all.filter(({ about }) => about.folder === from || about.worktreeOf === from)
  const present = all.filter(({ about }) => about.folder === to || about.worktreeOf === to)
  const folders = new Set([from, to, ...[...moving, ...present].map(({ about }) => about.folder)])
  for (const folder of folders) await engine.closeProject(folder, { stopsWork: true })

  engine.rules.move(from, to)
  const keepsTarget = present.some(({ logPath }) => existsSync(logPath))
  const moved = moving.filter(({ about }) => about.folder === from)
  for (const files of moving) {
    const field = moved.includes(files) ? 'folder' : 'worktreeOf'
    files.about = { ...files.about, [field]: to }
  }
  moveData(folderDataDir(dataDir, from), folderDataDir(dataDir, to), keepsTarget)
  for (const root of [from, to]) engine.homes.forget(root)
  engine.identities.forget(to)
  engine.identities.note(to)
  // Each worktree names its repository by path. One that stays broken says so at its next git command.
  if (moved.length < moving.length) await git(to, ['worktree', 'repair']).catch(() => {})

  for (const summary of engine.list()) {
    if (moving.some(({ id }) => id === summary.id)) emit('conversation:listed', summary)
  }
}

/** Takes the person's word that a missing folder now lies at `target`. Returns its real path. */
export async function locate(engine: Engine, missing: string, target: string): Promise<string> {
  if (existsSync(missing)) throw new UserError('project:stillThere', { folder: missing })
  const root = readableFolder(target)
  await relocate(engine, missing, root)
  return root
}

/** Before a folder is opened: brings what belongs to it, if it has been opened under another path. */
export async function followMove(engine: Engine, root: string): Promise<void> {
  if (engine.identities.isReplaced(root)) await engine.closeProject(root, { stopsWork: true })
  const former = engine.identities.formerPlaceOf(root)
  if (former?.isTaken) engine.rules.copyDenials(former.root, root)
  else if (former) await relocate(engine, former.root, root)
}
