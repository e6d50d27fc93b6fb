import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../../../shared/phrase.ts'
import type { FileRef } from '../../../shared/review.ts'
import { removeFile } from '../../files/held.ts'
import { answerOf, commitOf, gitPathOf } from '../../folder/git-branch.ts'
import { changesSince } from '../../folder/git-changes.ts'
import { nulSeparated, splitAtNul } from '../../folder/git-versions.ts'
import type { Git } from '../../folder/git.ts'
import { editedNote } from '../../log/edited-note.ts'
import { readDenials } from '../../policy/denied-reads.ts'
import { bindingCommands } from '../../policy/found-rules.ts'
import type { Sandbox } from '../../shell/sandbox.ts'
import type { Conversation } from '../conversation.ts'
import { type Place, runConfined, runOutside } from './run.ts'
import { gitOf } from './source.ts'

const FROM_INPUT = ['--pathspec-from-file=-', '--pathspec-file-nul']
const failure = 'review:git.commitFailed'

const literally = (paths: string[]): string =>
  nulSeparated(paths.map((path) => `:(literal)${path}`))
const namesOf = (files: FileRef[]): string[] =>
  files.flatMap(({ path, renamedFrom }) => (renamedFrom ? [renamedFrom, path] : path))

/** The sandbox has no keys, so the commit is made there and signed here, where no hook runs. */
async function sign(git: Git, place: Place): Promise<void> {
  const format = '--format=%H%x00%T%x00%P%x00%an%x00%ae%x00%aI%x00%B%x00'
  const [old = '', tree = '', parents = '', name = '', email = '', date = '', input] = splitAtNul(
    await git(['log', '-1', format]),
  )
  const parentage = parents.split(' ').flatMap((parent) => (parent ? ['-p', parent] : []))
  const variables = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date }
  const argv = ['git', '-C', place.root, 'commit-tree', '-S', ...parentage, tree]
  const signed = await runOutside(place, argv, { input, variables, failure: 'review:git.unsigned' })
  await git(['update-ref', '-m', 'commit (signed)', 'HEAD', signed, old])
}

/** Commits these paths alone. What is staged of other files stays so, and a failure leaves the index as it was. */
async function commitPaths(
  git: Git,
  place: Place,
  paths: string[],
  message: string,
  isAll: boolean,
) {
  const [untracked, lock, merged, signs] = await Promise.all([
    git(['ls-files', '--others', '--exclude-standard', '-z']).then(splitAtNul),
    gitPathOf(git, 'index.lock'),
    commitOf(git, 'MERGE_HEAD'),
    answerOf(git, 'config', '--type=bool', 'commit.gpgSign'),
  ])
  const added = [...new Set(untracked).intersection(new Set(paths))]
  if (added.length > 0) await git(['add', '--intent-to-add', ...FROM_INPUT], literally(added))
  // Git concludes a merge only as a whole, and says so if files are left out.
  const scope = merged && isAll ? '--include' : '--only'
  const argv = ['git', '-C', place.root, 'commit', '--no-gpg-sign', scope, '-m', message]
  const wasLocked = existsSync(lock)
  try {
    await runConfined(place, [...argv, ...FROM_INPUT], { input: literally(paths), failure })
  } catch (error) {
    // The end of a sandbox gives git no time to clean up.
    if (place.signal.aborted && !wasLocked) removeFile(lock)
    if (added.length > 0)
      await git(['update-index', '--force-remove', '-z', '--stdin'], nulSeparated(added))
    throw error
  }
  // After a hook that formats, git leaves the unformatted version staged.
  await git(['reset', '-q', ...FROM_INPUT], literally(paths))
  if (signs === 'true') await sign(git, place)
}

/** Commits the files just as they were shown. Undo can take the commit back, with what its hooks changed. */
export function commit(
  conversation: Conversation,
  sandbox: Sandbox,
  chosen: FileRef[],
  message: string,
) {
  return conversation.whileIdle(async (signal) => {
    const { folder, undo } = conversation.project
    const { root } = folder
    const git = await gitOf(conversation)
    const present = new Map((await changesSince(git, root)).map((file) => [file.path, file]))
    const files = chosen.map(({ path, stamp }) => {
      const file = present.get(path)
      if (file?.stamp !== stamp) throw new UserError('review:changed', { path })
      return file
    })
    const paths = namesOf(files)
    // The sandbox hides such a file, and git would commit its absence.
    await conversation.project.extensions.settings.load()
    const policy = conversation.agent.policy()
    const denialOf = readDenials({ ...policy, rules: bindingCommands(policy.rules) })
    const hidden = paths.find((path) => denialOf(join(root, path)))
    if (hidden) throw new UserError('review:git.hidden', { path: hidden })

    const call = { conversationId: conversation.id, callId: randomUUID(), signal }
    const isAll = files.length === present.size
    const before = await commitOf(git, 'HEAD')
    const { value: error, changes } = await undo.capture(call, () =>
      commitPaths(git, { root, sandbox, signal }, paths, message, isAll).catch(
        (cause) => cause as Error,
      ),
    )
    const action = (await commitOf(git, 'HEAD')) === before ? 'ran-hooks' : 'committed'
    if (changes && (action === 'committed' || changes.total > 0))
      conversation.record({ type: 'edited', action, changes, told: editedNote(action, changes) })
    if (error) throw error
  })
}
