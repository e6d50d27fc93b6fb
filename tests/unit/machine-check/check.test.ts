import { readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { createApi } from '../../../src/main/api/api.ts'
import { checkMachine } from '../../../src/main/session/machine-check/check.ts'
import { Sandbox } from '../../../src/main/shell/sandbox.ts'
import { CHECK_PARTS } from '../../../src/shared/machine-check.ts'
import { Session } from '../../support/engine.ts'
import { leakyBubblewrap } from '../../support/leaky-sandbox.ts'
import { sandboxOptions } from '../../support/repositories.ts'
import { hasBubblewrap } from '../../support/sandbox.ts'
import { stubHome, tempFolder, writeFiles } from '../../support/temp-folder.ts'

vi.setConfig({ testTimeout: 150_000 })

const flip = (bytes) => Buffer.from(bytes.map((byte) => byte ^ 0xff))
const keyring = {
  isAvailable: () => true,
  seal: (text) => flip(Buffer.from(text)),
  open: (sealed) => flip(sealed).toString(),
}
const sandboxIn = (dataDir) => new Sandbox(sandboxOptions(dataDir))
const resultOf = ({ results }, name) => results.find(({ part }) => part === name)
const keysOf = ({ words }) => words.map(({ key }) => key)
const everythingIn = (folder) => readdirSync(folder, { recursive: true })

test('a sound machine passes whatever the person’s settings, and nothing is left', async () => {
  const claude = {
    permissions: { deny: ['Bash', 'Edit', 'Read(**/*.txt)'] },
    hooks: { Stop: [{ hooks: [{ type: 'command', command: 'echo > ~/hook-ran' }] }] },
  }
  stubHome(tempFolder({ '.claude/settings.json': JSON.stringify(claude) }))
  const dataDir = join(homedir(), '.config', 'Countersign')
  const sandbox = sandboxIn(dataDir)
  const seen = []

  const check = await checkMachine({ sandbox, keyring, onProgress: (all) => seen.push(all.length) })

  const hasSandbox = hasBubblewrap || process.platform === 'darwin'
  const guards = hasSandbox ? 'passed' : process.platform === 'win32' ? 'absent' : 'failed'
  expect(
    check.results.map(({ part, outcome }) => [part, outcome]),
    check.report,
  ).toEqual(CHECK_PARTS.map((part) => [part, part === 'sandbox' ? guards : 'passed']))
  expect(seen).toEqual(CHECK_PARTS.map((_, at) => at + 1))
  expect(everythingIn(dataDir)).toEqual(['shell'])
  expect(readdirSync(homedir())).not.toContain('hook-ran')
})

test('a failure says what to do, and the report keeps the person out of it', async () => {
  vi.stubEnv('DEPLOY_TOKEN', 'k3y-0f-Th1s-P3rson-77')
  const locked = () => {
    throw new Error(`${join(homedir(), 'Acme Ltd', 'ring')}: k3y-0f-Th1s-P3rson-77 was refused`)
  }
  const check = await checkMachine({
    sandbox: sandboxIn(tempFolder()),
    keyring: { ...keyring, seal: locked },
  })
  expect(resultOf(check, 'keyring').outcome).toBe('failed')
  expect(check.report).toMatch(/keyring +FAILED.*\n.*<path>: <secret> was refused.*\n +Unlock the/)
  expect(JSON.stringify(check)).not.toMatch(/Acme|P3rson/)
})

test('parts that run out of time fail, and the folder still goes', async () => {
  const dataDir = tempFolder()
  const limits = { wholeMs: 5, partMs: 5 }
  const check = await checkMachine({ sandbox: sandboxIn(dataDir), keyring, limits })
  expect(keysOf(resultOf(check, 'shell'))).toEqual(['check:problems.tooSlow', 'check:advice.shell'])
  expect(everythingIn(dataDir)).toEqual(['shell'])
})

test('a second request joins the check, and quitting ends it and cleans up', async () => {
  const session = await Session.start()
  const ask = createApi(session.engine, () => {})
  const replies = [ask('machine:check', undefined), ask('machine:check', undefined)]
  const progress = () => session.events.filter(({ name }) => name === 'machine:progress')
  await session.until(() => progress().length > 0)
  await session.engine.dispose()

  for (const reply of replies) expect(await reply).toHaveProperty('problem')
  expect(progress().filter(({ payload }) => payload.length === 1)).toHaveLength(1)
  expect(everythingIn(join(session.dataDir, 'shell'))).toEqual([])
  expect(session.model.requests).toEqual([])
})

describe.skipIf(!hasBubblewrap)('with a bubblewrap that leaks', () => {
  const OFF = { isAvailable: false, advice: { key: 'check:sandboxOff' } }

  test.for(['outside', 'protected', 'hidden', 'network'])(
    'the probe at the start finds it without any check: %s',
    async (guard) => {
      vi.stubEnv('PATH', leakyBubblewrap(tempFolder(), guard))
      const sandbox = sandboxIn(tempFolder())
      expect(await sandbox.status()).toEqual(OFF)
      expect(sandbox.leaks.guards).toEqual([guard])
    },
  )

  test('auto mode ends in the open app, stays off after a restart, and returns after a pass', async () => {
    const bin = tempFolder()
    vi.stubEnv('PATH', leakyBubblewrap(bin, 'inShell'))
    const session = await Session.start({ mode: 'auto' })
    expect(session.status.mode).toBe('auto')
    // As `countersign --check` does it, beside the app.
    const check = () => checkMachine({ sandbox: sandboxIn(session.dataDir), keyring })

    const failed = resultOf(await check(), 'sandbox')
    expect(failed.outcome).toBe('failed')
    expect(keysOf(failed)).toEqual(['check:leaks.protected', 'check:leaked'])
    session.model.willCall('write_file', { path: 'a.txt', content: 'a' })
    session.model.willCall('bash', { command: 'echo hi' })
    await session.send('Go')
    expect((await session.deny()).question.kind).toBe('write')
    expect((await session.deny()).question.effect.confinement).toBe('unconfined')
    await session.finished()
    expect(session.notices()).toContain('check:sandboxOff')

    leakyBubblewrap(bin, 'none')
    await session.restart()
    await expect(session.conversation.configure({ mode: 'auto' })).rejects.toThrow(/NeedsSandbox/)

    expect(resultOf(await check(), 'sandbox').outcome).toBe('passed')
    await session.conversation.configure({ mode: 'auto' })
    expect(session.status.mode).toBe('auto')
  })

  test('a command that was shown as confined does not run once the guards have failed', async () => {
    const session = await Session.start()
    session.model.willCall('bash', { command: 'touch made' })
    await session.send('Go')
    await session.prompt()
    await sandboxIn(session.dataDir).noteCheck(['outside'])
    await session.approve()
    await session.finished()
    expect(session.model.lastToolResult()).toContain('The sandbox is off')
    expect(readdirSync(session.root)).toEqual([])
  })

  test('a damaged record keeps the sandbox off, and names itself', async () => {
    const dataDir = tempFolder()
    writeFiles(dataDir, { 'sandbox-leaks.json': '{' })
    expect((await sandboxIn(dataDir).status()).advice.key).toBe('common:damagedFile')
  })
})
