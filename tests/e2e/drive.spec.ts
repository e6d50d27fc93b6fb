import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, Project, projectRoot, test } from '../support/app.ts'

test('a job driven from the shell is recorded, and replays in another folder', async ({
  home,
  project,
}) => {
  test.slow()
  const cli = join(projectRoot, 'tests', 'drive', 'cli.mjs')
  const env = { ...process.env, XDG_CACHE_HOME: home }
  const driver =
    (session) =>
    async (args, stdin = '') => {
      const command = [cli, ...args, '--session', session]
      const running = promisify(execFile)(process.execPath, command, { cwd: home, env })
      running.child.stdin.end(stdin)
      return (await running).stdout
    }
  const [first, second] = [driver('a'), driver('b')]
  const copy = new Project(join(home, 'copy'))

  try {
    await first(['start', project.root, '--no-build'])
    await first(['send', 'Leave a note'])
    expect(await first(['request', '--whole'])).toMatch(/\[tool bash\].*Leave a note/s)
    const write = { name: 'write_file', input: { path: project.path('note.txt'), content: 'hi\n' } }
    expect(await first(['reply'], JSON.stringify([write]))).toMatch(/alertdialog.*note\.txt/s)
    expect(await first(['approve'])).not.toContain('Leave a note')
    expect(await first(['bash', 'touch unwanted'])).toContain('== Prompt 2')
    expect(await first(['deny', 'One file is enough'])).toContain('One file is enough')
    expect(await first(['reply', 'The note is there.'])).toMatch(/No turn.*The note is there/s)
    await expect(first(['approve'])).rejects.toThrow('No prompt is open')
    await first(['screenshot', 'shot.png', '--lang', 'zh-CN', '--theme', 'dark'])
    expect(readFileSync(join(home, 'shot.png'), 'latin1')).toMatch(/^.PNG/)
    await first(['save', 'job.json'])
    expect(readFileSync(join(home, 'job.json'), 'utf8')).not.toContain(project.root)

    await second(['start', copy.root, '--no-build'])
    expect(await second(['replay', 'job.json'])).toContain('Prompts: 2')
    expect([copy.read('note.txt'), copy.has('unwanted')]).toEqual(['hi\n', false])
  } finally {
    await Promise.allSettled([first(['stop']), second(['stop'])])
  }
  await expect(first(['wait'])).rejects.toThrow('No session')
})
