import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { gitStatus } from '../../../src/main/folder/git-status.ts'
import { can, needs } from '../../support/limits.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'
import { INIT, MODE, numbered, reviewing, shell } from './support.ts'

async function enter({ session }, from = '') {
  const { id, folder } = await session.engine.startInWorktree(join(session.root, from))
  session.conversation = session.engine.conversation(id)
  await session.conversation.configure({ mode: MODE })
  return { folder, there: (script) => shell(folder, script) }
}

const undoIn = ({ session }, { id }) => {
  const conversation = session.engine.conversation(id)
  const { changes } = conversation.branch().find(({ type }) => type === 'edited')
  return conversation.undo([changes.id], { isWhole: true })
}

test(
  "a worktree has its own copy of all it needs, in the project's subfolder",
  needs('gitScripts', 'links', 'modes'),
  async () => {
    const library = tempFolder({ 'lib.txt': 'lib\n' })
    shell(library, `${INIT}; git add .; git commit -qm Lib`)
    const project = await reviewing(
      { '.gitignore': 'node_modules\n.env\n.venv\n', 'web/a': 'a\n', 'api/b': 'b\n' },
      `git -c protocol.file.allow=always submodule -q add ${library} sub`,
    )
    const { session, sh } = project
    session.write({
      'web/.env': 'PORT=1\n',
      'node_modules/dep/index.js': 'dep\n',
      '.venv/pyvenv.cfg': '',
      '.venv/bin/pip': `#!${session.root}/.venv/bin/python\n`,
      'web/a': 'not committed\n',
      'vendor/mine.js': 'not ignored\n',
    })
    sh('ln -s "$PWD/api" node_modules/api')
    const { folder, there } = await enter(project, 'web')
    expect(folder).toMatch(/web$/)
    expect(there('cat a .env ../sub/lib.txt; git status --short')).toBe('a\nPORT=1\nlib\n')
    expect(there('cat ../.venv/bin/pip')).toBe(`#!${join(folder, '../.venv/bin/python')}\n`)
    expect(session.entries('notice').at(-1).words.params).toEqual({
      count: 2,
      names: 'vendor/mine.js, web/a',
    })

    const command =
      'cat ../node_modules/dep/index.js; echo 2 >> a; git commit -qam Two; git show --stat'
    session.model.willCall('bash', { command }).willSay('Done.')
    await session.turn()
    expect(session.model.lastToolResult()).toMatch(/dep.*1 file changed/s)
    there(
      'for f in .env ../node_modules/dep/index.js ../node_modules/api/b ../sub/lib.txt; do echo x >> $f; done',
    )
    expect(sh('cat web/.env node_modules/dep/index.js api/b sub/lib.txt')).toBe(
      'PORT=1\ndep\nb\nlib\n',
    )
    const { files } = await project.request('worktree:leftovers')
    expect(files).toEqual(['web/a', 'api/b', 'sub/', 'web/.env'])
  },
)

test.skipIf(spawnSync('git', ['lfs', 'version']).status !== 0)(
  'LFS files come whole (needs git-lfs)',
  async () => {
    const project = await reviewing(
      { 'big.bin': 'content\n' },
      'git lfs install --local; git lfs track "*.bin"',
    )
    const { folder, there } = await enter(project)
    expect(there('cat big.bin; git status --short; touch big.bin')).toBe('content\n')
    expect(await project.names()).toEqual([])
    expect(await gitStatus(folder)).toEqual([])
    there('echo changed >big.bin')
    expect(await gitStatus(folder)).toEqual([['big.bin', 'modified']])
  },
)

test('committed and uncommitted work is merged with mine, again later, and can be undone', async () => {
  const project = await reviewing({ f: numbered(20), gone: 'g\n', old: numbered(9), run: 'r\n' })
  const { session, sh, request } = project
  const { folder, there } = await enter(project)
  writeFiles(folder, { f: numbered(20).replace('row 2\n', 'theirs\n') })
  there('git rm -q gone; git mv old new; git commit -qam Work; mkdir d')
  there(can('links', 'modes') ? 'chmod +x run; ln -s ../f d/link' : 'echo 2 >> run; touch d/file')
  const mine = numbered(20).replace('row 19', 'mine')
  session.write({ f: mine })
  const first = await request('worktree:bring-back')
  expect(session.read('f')).toBe(mine.replace('row 2\n', 'theirs\n'))
  expect(sh('git status --short')).toBe(' M f\n D gone\n D old\n M run\n?? d/\n?? new\n')
  expect(await request('worktree:bring-back')).toEqual({})

  writeFiles(folder, { f: numbered(20).replace('row 2\n', 'theirs again\n') })
  const second = await request('worktree:bring-back')
  expect(session.read('f')).toBe(mine.replace('row 2\n', 'theirs again\n'))
  for (const { conversation } of [second, first]) await undoIn(project, conversation)
  expect([session.read('f'), sh('git status --short')]).toEqual([mine, ' M f\n'])
  await request('worktree:bring-back')
  expect(session.read('f')).toBe(mine.replace('row 2\n', 'theirs again\n'))
})

test('conflicts go to the agent, and the project waits until they are resolved', async () => {
  const project = await reviewing({ f: 'base\n', image: '\0base' })
  const { session, request } = project
  const { folder, there } = await enter(project)
  writeFiles(folder, { f: 'theirs\n', image: '\0theirs', new: 'new\n' })
  session.write({ f: 'mine\n', image: '\0mine' })
  session.model.willSay('Looking.')
  expect((await request('worktree:bring-back')).conflicts).toHaveLength(2)
  await session.finished()
  expect(JSON.stringify(session.lastRequest)).toContain('image.from-project')
  expect(readFileSync(join(folder, 'f'), 'utf8')).toMatch(/^<<<<<<< worktree\ntheirs.*mine/s)
  await expect(request('worktree:bring-back')).rejects.toThrow('worktree.unresolved')
  expect([session.read('f'), existsSync(join(session.root, 'new'))]).toEqual(['mine\n', false])

  there('echo both > f; rm image.from-project')
  await request('worktree:bring-back')
  expect(['f', 'image', 'new'].map(session.read)).toEqual(['both\n', '\0theirs', 'new\n'])
})

test('Remove drops only what it named, keeps commits, and the conversation goes on', async () => {
  const project = await reviewing({ a: 'a\n', '.gitignore': 'notes\n' })
  const { session, sh, request } = project
  const { folder, there } = await enter(project)
  there('echo 2 >> a; git commit -qam Kept')
  await request('worktree:bring-back')
  there('echo n > notes; mkdir .ruff_cache; echo "*" > .ruff_cache/.gitignore')
  const { files, commits, branch } = await request('worktree:leftovers')
  expect([files, commits]).toEqual([['notes'], 1])
  there('echo late > late')
  await expect(request('worktree:remove', { accepted: files })).rejects.toThrow('late')
  const summary = await request('worktree:remove', { accepted: ['notes', 'late'] })
  expect([existsSync(folder), summary.folder]).toEqual([false, session.root])
  expect(sh(`git log -1 --format=%s ${branch}; git worktree list | wc -l`)).toMatch(/^Kept\n *1\n$/)
  session.model.willCall('bash', { command: 'pwd' }).willSay('Here.')
  await session.turn()
  expect(session.model.lastToolResult()).toContain(session.root)

  await enter(project)
  await request('worktree:remove', { accepted: [] })
  expect(sh('git branch --format="%(refname:short)"')).toBe(`${branch}\nmain\n`)
})
