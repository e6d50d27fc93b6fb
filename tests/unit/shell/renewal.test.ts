import { expect, onTestFinished, test, vi } from 'vitest'
import { TerminalShell } from '../../../src/main/shell/terminal-shell.ts'
import { commitAll, git, hasBubblewrap, ok, openShell } from './harness.ts'

test.runIf(hasBubblewrap)(
  'only a sandbox that is out of date is replaced, ahead of the next command (needs bubblewrap)',
  async () => {
    const { text, shell, root } = openShell()
    commitAll(root)
    await text('true')
    const started = vi.spyOn(TerminalShell, 'start')
    onTestFinished(() => started.mockRestore())
    const changes = [
      async () => (git(root, 'config', 'user.name', 'A'), shell.warm('auto')),
      () => text('git config user.name B'),
    ]
    for (const [at, change] of changes.entries()) {
      await change()
      await expect.poll(() => started.mock.calls.length, { timeout: 20_000 }).toBe(at + 1)
      shell.warm('auto')
      expect(await text('git config user.name')).toBe(ok('AB'[at]))
      expect(started).toHaveBeenCalledTimes(at + 1)
    }
  },
)
