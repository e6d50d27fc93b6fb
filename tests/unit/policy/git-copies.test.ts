import { execFileSync } from 'node:child_process'
import { expect, onTestFinished, test } from 'vitest'
import { isDeniedPath } from '../../../src/main/policy/denied-paths.ts'
import { GitCopies } from '../../../src/main/policy/git-copies.ts'
import { tempFolder } from '../../support/temp-folder.ts'

const AS_SOMEONE = ['-c', 'user.name=T', '-c', 'user.email=t@example.com']

test.skipIf(process.platform === 'win32').each([
  ['.env.example', false],
  ['.env.production', true],
])('on macOS, a committed %s closes git’s packs: %s', async (name, isClosed) => {
  const root = tempFolder({ [name]: 'KEY=\n', 'team.md': 'Ada\n' })
  for (const line of ['init', 'add -A', 'commit -m a', 'gc'])
    execFileSync('git', [...AS_SOMEONE, ...line.split(' ')], { cwd: root, stdio: 'pipe' })
  const { platform } = process
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: platform }))
  Object.defineProperty(process, 'platform', { value: 'darwin' })
  const mounts = await new GitCopies(tempFolder()).mounts(root, '', (path) =>
    isDeniedPath('.env*', path, [root]),
  )
  expect(mounts.some(({ path }) => /\.git\/objects(\/pack)?$/.test(path))).toBe(isClosed)
})
