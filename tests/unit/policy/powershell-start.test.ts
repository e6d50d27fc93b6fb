import { expect, test, vi } from 'vitest'
import { parsePowerShell } from '../../../src/main/policy/command/powershell/parser.ts'
import { findShell } from '../../../src/main/shell/environment.ts'
import { Session } from '../../support/engine.ts'

vi.mock('../../../src/main/policy/command/powershell/parser.ts', { spy: true })

test.runIf(findShell().syntax === 'powershell')(
  'where the shell is PowerShell, its parser starts before the first command',
  async () => {
    const session = await Session.start()
    session.model.willSay('Hello.')
    await session.turn()
    await expect.poll(() => parsePowerShell, { timeout: 30_000 }).toHaveBeenCalled()
    expect(await vi.mocked(parsePowerShell).mock.results[0].value).toHaveProperty('root')
  },
)
