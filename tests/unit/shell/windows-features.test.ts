// Hooks, servers and file tools as they meet each of Windows' shells, through a whole conversation.
import { readFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, delimiter, dirname, join } from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { orUndefined } from '../../../src/main/files/stat.ts'
import { Session } from '../../support/engine.ts'
import { isWindows } from '../../support/limits.ts'
import { approvedCall, cannedServer, withServer } from '../../support/mcp.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { BASH_TRIES, windowsShells } from './harness.ts'

afterEach(() => void vi.unstubAllEnvs())

/** Leaves the app no other shell to find. */
function offerOnly({ path, syntax }) {
  const others = process.env.PATH.split(delimiter).filter(
    (folder) => syntax === 'bash' || !/git|powershell/i.test(folder),
  )
  vi.stubEnv('PATH', [dirname(path), ...others].join(delimiter))
  vi.stubEnv('ProgramFiles', syntax === 'bash' ? join(path, '../../..') : tmpdir())
}

const GUARD = `const { tool_input } = JSON.parse(require('fs').readFileSync(0))
const isHere = process.env.CLAUDE_PROJECT_DIR === process.cwd()
if (tool_input.file_path.includes('密')) { console.error('不行', isHere); process.exitCode = 2 }
else console.log(JSON.stringify({ systemMessage: '好' }))`

for (const program of windowsShells())
  describe(`with ${program.name}`, program.syntax === 'bash' ? BASH_TRIES : {}, () => {
    test('a hook reads the call, and blocks it or answers', async () => {
      offerOnly(program)
      const hooks = [{ type: 'command', command: 'node "$CLAUDE_PROJECT_DIR/guard.cjs"' }]
      const settings = JSON.stringify({ hooks: { PreToolUse: [{ matcher: 'Read', hooks }] } })
      const files = { '.claude/settings.json': settings, 'guard.cjs': GUARD, 密: 'no', a: 'fine' }
      const session = await Session.start({ files })
      session.model.willCall('read_file', { path: '密' }).willCall('read_file', { path: 'a' })
      await session.send('Go')
      await session.approve()
      await session.finished()
      expect(JSON.stringify(session.lastRequest.body.system)).toContain(program.name)
      expect(session.model.toolResults().map(({ text }) => text)).toEqual([
        'Refused: A hook says: 不行 true',
        expect.stringContaining('fine'),
      ])
      expect(session.entries('notice').map(({ words }) => words.params)).toContainEqual({
        message: '好',
      })
    })

    test.runIf(program.syntax === 'bash')(
      '/tmp is one folder to commands and file tools',
      async () => {
        offerOnly(program)
        const path = `/tmp/${basename(tempFolder())}/note`
        const session = await Session.start()
        await approvedCall(session, 'bash', { command: `echo shared >${path}` })
        expect(await approvedCall(session, 'read_file', { path })).toContain('shared')
      },
    )

    test.runIf(program.syntax === 'bash')('a check’s failure is seen through a pipe', async () => {
      offerOnly(program)
      const session = await Session.start({ files: { 'a.test.cjs': 'process.exit(1)' } })
      await approvedCall(session, 'bash', {
        command: 'node --test a.test.cjs | node -e "process.stdin.resume()"',
      })
      expect(session.entries('result')[0].details).toMatchObject({
        exitCode: 0,
        checks: [{ exitCode: 1 }],
      })
    })
  })

test.runIf(isWindows)(
  'a server starts from a batch file on PATH, and ends with all that it started',

  async () => {
    const { args } = cannedServer([{ name: 'tell' }])
    const detach = `const { pid } = require('child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 90000)'], { detached: true, stdio: 'ignore' })
    require('fs').writeFileSync(__dirname + '/pid', String(pid)); process.exit()`
    const bin = tempFolder({
      'detach.cjs': detach,
      'serve.cmd': '@node "%~dp0detach.cjs"\r\n@node %*\r\n',
    })
    vi.stubEnv('PATH', [bin, process.env.PATH].join(delimiter))
    const session = await withServer({ command: 'serve', args })
    session.write({ 'serve.cmd': '@exit 1\r\n' })
    await session.restart()
    expect(JSON.parse(await approvedCall(session, 'mcp__s__tell')).cwd).toBe(session.root)
    const pid = Number(readFileSync(join(bin, 'pid'), 'utf8'))
    expect(process.kill(pid, 0)).toBe(true)
    await session.engine.dispose()
    expect(orUndefined(() => process.kill(pid, 0))).toBeUndefined()
  },
)
