// The sample's second project, from 0.2.0 on: a repository with an added folder and a worktree.
import { execFileSync } from 'node:child_process'
import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { folderDataDir } from '../../src/main/session/identity.ts'
import { SettingsStore } from '../../src/main/folder/settings-store.ts'
import { createWorktree } from '../../src/main/session/worktrees/create.ts'
import { tempFolder } from './temp-folder.ts'

export const TITLE = 'Start a branch'
const BRANCH = ['switch', '-q', '-c', 'feature']

// A fixed author and date give the commit the same id wherever it is made.
const signature = (role) => ({
  [`GIT_${role}_NAME`]: 'test',
  [`GIT_${role}_EMAIL`]: 'test@example.invalid',
  [`GIT_${role}_DATE`]: '2027-01-01T00:00:00Z',
})

export function gitIn(cwd, ...args) {
  const env = { ...process.env, ...signature('AUTHOR'), ...signature('COMMITTER') }
  return execFileSync('git', args, { cwd, env, encoding: 'utf8' }).trim()
}

/** The repository and the added folder, before the agent's work or after it. */
export function makeFolders({ isAfter }) {
  const repository = tempFolder({ '.gitignore': '.env\n', '.env': 'PORT=3000\n' })
  const library = tempFolder({ 'version.txt': isAfter ? 'two\n' : 'one\n' })
  chmodSync(join(library, 'version.txt'), 0o644)
  gitIn(repository, 'init', '-q', '-b', 'main')
  gitIn(repository, 'add', '.')
  gitIn(repository, 'commit', '-q', '-m', 'Start')
  if (isAfter) gitIn(repository, ...BRANCH)
  return { repository, library }
}

/** Returns the worktree's checkout, which is git's format and not ours. */
export async function workInRepository(session, { repository, library }) {
  const { engine, model, dataDir } = session
  const worktree = await createWorktree(dataDir, repository)
  session.conversation = engine.conversation((await engine.start(repository, {})).id)
  const match = { kind: 'folder', pattern: library }
  engine.rules.add([{ decision: 'allow', scope: 'folder', match }], repository)

  const path = join(library, 'version.txt')
  model.willCall('bash', { command: `export STAGE=sample; git ${BRANCH.join(' ')}` })
  model.willCall('edit_file', { path, old_text: 'one', new_text: 'two' }).willSay('Started.')
  await session.approvedTurn(TITLE)
  await session.turn('Thanks')
  await engine.closeProject(repository)
  new SettingsStore(folderDataDir(dataDir, repository)).update({ defaultMode: 'plan' })
  return worktree.folder
}
