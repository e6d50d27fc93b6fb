// The two steps that leave the computer. Both use the person's credentials, so only their click starts one.
import { accessSync, constants } from 'node:fs'
import { devNull } from 'node:os'
import { join } from 'node:path'
import { UserError } from '../../../shared/phrase.ts'
import { orUndefined, statsOf } from '../../files/stat.ts'
import { answerOf, gitPathOf, readBranches } from '../../folder/git-branch.ts'
import { commonFolderOf } from '../../folder/git-versions.ts'
import { type Git, repositoryOf } from '../../folder/git.ts'
import { hostPageOf, pullRequestPage } from './host-pages.ts'
import { type Place, runConfined, runOutside } from './run.ts'

const failure = 'review:git.pushFailed'

async function destinationOf(git: Git) {
  const { name, head, remote, ...rest } = await readBranches(git)
  if (!name || !head) throw new UserError('review:git.noBranch')
  if (!remote) throw new UserError('review:git.noRemote')
  const address = (await answerOf(git, 'remote', 'get-url', '--push', '--', remote)) ?? remote
  return { ...rest, name, head, remote, address }
}

/** Pushes the branch under its own name, and never by force. */
export async function push(git: Git, place: Place): Promise<void> {
  const { name, head, remote, address, pushed } = await destinationOf(git)
  const ref = `refs/heads/${name}`
  // The push has credentials, so the hook runs apart from it, in the sandbox.
  const locate = ['rev-parse', '--path-format=absolute', '--git-path', 'hooks/pre-push']
  const hook = await runOutside(place, ['git', '-C', place.root, ...locate], { failure })
  if (orUndefined(() => (accessSync(hook, constants.X_OK), true))) {
    const top = repositoryOf(place.root)!
    const shownAddress = address.replace(/^(https?:\/\/)[^/]*@/, '$1')
    // Through git's own shell, since Windows may have no other that runs a script.
    const start = ['git', '-C', top, '-c', 'alias.start-hook=!f() { "$@"; }; f', 'start-hook']
    await runConfined(place, [...start, hook, remote, shownAddress], {
      input: `${ref} ${head} ${ref} ${pushed ?? '0'.repeat(head.length)}\n`,
      variables: { GIT_LFS_SKIP_PUSH: '1' },
      failure: 'review:git.hookFailed',
    })
  }
  const command = [
    'git',
    '-C',
    place.root,
    '-c',
    `core.hooksPath=${devNull}`,
    '-c',
    'core.fsmonitor=',
  ]
  const hasLfs = statsOf(join((await commonFolderOf(git)) ?? '', 'lfs', 'objects'))
  if (hasLfs) await runOutside(place, [...command, 'lfs', 'push', '--', remote, name], { failure })
  const options = ['--no-verify', '--recurse-submodules=check', '--set-upstream']
  await runOutside(place, [...command, 'push', ...options, '--', remote, `${ref}:${ref}`], {
    failure,
  })
}

/** The address of the branch's pull request, made through `gh`, or else of the host's page for making one. */
export async function pullRequest(git: Git, place: Place): Promise<string> {
  const { name, address, trunk, remote } = await destinationOf(git)
  const home = hostPageOf(address)
  if (!home || !trunk) throw new UserError('review:git.noHost', { remote })
  const gitFolder = await gitPathOf(git, '.')
  const gh = (...args: string[]) =>
    runOutside(place, ['gh', 'pr', ...args], {
      variables: {
        GIT_DIR: gitFolder,
        GIT_WORK_TREE: repositoryOf(place.root)!,
        GH_PROMPT_DISABLED: '1',
        GIT_CONFIG_PARAMETERS: `'core.hooksPath=${devNull}' 'core.fsmonitor='`,
      },
      failure,
    }).then((output) => /^https?:\/\/\S+$/m.exec(output)?.[0])
  try {
    const open = await gh('list', `--head=${name}`, '--json=url', '--jq=.[].url')
    const made = open ?? (await gh('create', '--fill', `--head=${name}`, `--base=${trunk}`))
    if (made) return made
  } catch (error) {
    // It is not installed, not signed in, or the host is not GitHub.
    if (place.signal.aborted) throw error
  }
  return pullRequestPage(home, trunk, name)
}
