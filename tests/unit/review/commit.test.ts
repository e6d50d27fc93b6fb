import { chmodSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { hostPageOf, pullRequestPage } from '../../../src/main/session/review/host-pages.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { reviewing, shell } from './support.ts'

function hook(session, name, script) {
  session.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` })
  chmodSync(join(session.root, '.git/hooks', name), 0o755)
}

test(
  'only the chosen files are committed, hooks are confined, and it can be undone',
  needs('sandbox'),
  async () => {
    const { session, sh, request, list } = await reviewing({ a: 'a\n', gone: 'g\n', staged: 's\n' })
    const outside = join(tempFolder(), 'trace')
    hook(session, 'pre-commit', `touch ${outside}; echo formatted >> a; git add a`)
    sh(
      `echo 2 >> a; rm gone; echo 2 >> staged; git add staged; echo 3 >> staged; echo n > '*'; echo o > other`,
    )
    const files = (await list()).filter(({ path }) => ['a', 'gone', '*'].includes(path))
    await request('git:commit', { files, message: '-m "$(id)" 中文\n\nWhy' })
    expect(sh('git show --format=%B --name-status')).toBe(
      '-m "$(id)" 中文\n\nWhy\n\n\nA\t*\nM\ta\nD\tgone\n',
    )
    expect(sh('git status --short')).toBe('MM staged\n?? other\n')
    expect(existsSync(outside)).toBe(false)

    await session.conversation.undo([session.entries('edited')[0].changes.id], { isWhole: true })
    expect(sh('git log --format=%s; cat a')).toBe('Start\na\n2\n')
  },
)

test(
  "a hook that fails or is cancelled leaves the index as it was, and shows the hook's words",
  needs('bash'),
  async () => {
    const { session, sh, request, list } = await reviewing({ a: 'a\n' })
    sh('echo 2 >> a; git add a; echo 3 >> a; echo n > new')
    const commit = async () => request('git:commit', { files: await list(), message: 'Try' })
    hook(session, 'pre-commit', 'echo "lint: 2 problems" >&2; exit 1')
    await expect(commit()).rejects.toThrow('lint: 2 problems')
    hook(session, 'pre-commit', 'touch .git/begun; sleep 60')
    const hanging = commit()
    await session.until(() => existsSync(join(session.root, '.git/begun')))
    session.conversation.stop()
    await expect(hanging).rejects.toThrow('review:git.cancelled')
    expect(sh('git status --short; git add a')).toBe('MM a\n?? new\n')
  },
)

test('a commit is signed with a key that the sandbox cannot see', needs('bash'), async () => {
  const { sh, request, list } = await reviewing({ a: 'a\n' })
  const signer = join(
    tempFolder({
      gpg: '#!/bin/sh\ncat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED x\\n" >&2; echo SIGNED\n',
    }),
    'gpg',
  )
  sh(
    `chmod +x ${signer}; git config gpg.program ${signer}; git config commit.gpgSign true; echo 2 >> a`,
  )
  await request('git:commit', { files: await list(), message: 'Signed' })
  expect(sh('git cat-file commit HEAD; git rev-list --count HEAD')).toMatch(
    /gpgsig SIGNED\n\nSigned\n2\n$/,
  )
})

test('a message reaches git as it was typed, and the commit can be undone', async () => {
  const { session, sh, request, list } = await reviewing({ a: 'a\n' })
  sh(`echo 2 >> a; echo n > '[新] b'`)
  const message = `-m "$(id)" it's /usr %PATH% 中文\\\n\nWhy`
  await request('git:commit', { files: await list(), message })
  expect(sh('git log -1 --format=%B; git status --short')).toBe(`${message}\n\n`)
  await session.conversation.undo([session.entries('edited')[0].changes.id], { isWhole: true })
  expect(sh('git log --format=%s')).toBe('Start\n')
})

test('I am told when a commit would hold edits that the turn does not show', async () => {
  const { session, request, list } = await reviewing({ a: 'a\n', b: 'b\n' })
  session.write({ a: 'a\nmine\n' })
  session.model.willCall('bash', { command: 'echo 2 >> a; echo 2 >> b' }).willSay('Done.')
  await session.turn()
  expect(await request('review:unshown', { scope: 'turn', files: await list() })).toEqual(['a'])
})

test('the first commit of a repository, and the one that ends a merge, can be made', async () => {
  const { sh, request, list } = await reviewing({ a: 'a\n' })
  const commit = async () => request('git:commit', { files: await list(), message: 'Mine' })
  sh('git switch -q --orphan other; echo other > a')
  await commit()
  sh('git merge --allow-unrelated-histories main || echo both > a')
  await commit()
  expect(sh('git rev-list --count HEAD; git show HEAD:a; git status --short')).toBe('3\nboth\n')
})

test('a drafted message is asked for without secrets', async () => {
  const secret = 'k8Vq2mZx7LpR4tNw'
  const { session, request, list } = await reviewing({ 'db.js': 'connect()\n' })
  session.write({ '.env': `DB_PASSWORD=${secret}\n`, 'db.js': `connect('${secret}')\n` })
  session.model.willSay('Pass the password')
  const draft = request('git:draft', { files: await list() })
  expect((await session.approve()).question.kind).toBe('secret')
  expect(await draft).toBe('Pass the password')
  expect(JSON.stringify(session.lastRequest)).toContain("connect('MASKED")
  expect(JSON.stringify(session.lastRequest)).not.toContain(secret)
})

test(
  "a push runs its hook confined, and a refusal comes in git's words",
  needs('sandbox'),
  async () => {
    const { session, sh, request } = await reviewing({ a: 'a\n' })
    const remote = tempFolder()
    shell(remote, 'git init -q --bare')
    sh(
      `git remote add origin ${remote}; git push -q origin main; git switch -qc side; git commit -q --allow-empty -m More`,
    )
    hook(session, 'pre-push', `touch ${remote}/trace; cat; exit 1`)
    await expect(request('git:push')).rejects.toThrow(/hookFailed.*refs\/heads\/side/)
    hook(session, 'pre-push', `touch ${remote}/trace; true`)
    await request('git:push')
    expect(existsSync(join(remote, 'trace'))).toBe(false)
    expect(await request('git:branch')).toMatchObject({
      isPushed: true,
      ahead: 0,
      mergesInto: 'main',
    })
    sh('git commit -q --amend --allow-empty -m Other')
    await expect(request('git:push')).rejects.toThrow('non-fast-forward')
  },
)

test.each([
  ['git@github.com:o/r.git', 'https://github.com/o/r/compare/main...a/b%23?expand=1'],
  ['https://me:token@gitee.com/o/r/', 'https://gitee.com/o/r/compare/main...a/b%23?expand=1'],
  [
    'ssh://git@gitlab.example.com:22/g/r.git',
    /^https:..gitlab.example.com.g.r.-.merge_requests.new/,
  ],
  ['/srv/r.git', undefined],
  ['C:\\repos\\r', undefined],
])('the page for a pull request to %s', (address, page) => {
  const home = hostPageOf(address)
  if (page) expect(pullRequestPage(home, 'main', 'a/b#')).toMatch(page)
  else expect(home).toBeUndefined()
})
