import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { orUndefined } from '../../../src/main/files/stat.ts'
import { descendantsOf } from '../../../src/main/shell/process-tree.ts'
import { hasBubblewrap, hostServer, isSleeping, ok, openShell, uniqueSeconds } from './harness.ts'

const PATIENCE = { timeout: 20_000 }
const SOON = { timeoutMs: 30, maxPools: 4 }

/** A shell and its sandbox name the data folder on their command lines. */
const processesIn = (dataDir) =>
  readdirSync('/proc').filter((pid) =>
    orUndefined(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(dataDir)),
  )
const allEnded = (dataDir) => expect.poll(() => processesIn(dataDir), PATIENCE).toEqual([])

describe.skipIf(!hasBubblewrap).each([true, false])(
  'an idle shell, sandboxed: %s (needs bubblewrap)',
  (isSandboxed) => {
    test('ends, and its directory, variables and temporary files come back', async () => {
      const { text, dataDir, root } = openShell({ isSandboxed, idleLimits: SOON })
      const file = isSandboxed ? '/tmp/note' : 'note'
      await text(`mkdir sub; cd sub; export A=1; B=2; echo kept >${file}`)
      await allEnded(dataDir)
      expect(await text(`echo $PWD $A $B; cat ${file}`)).toBe(ok(`${join(root, 'sub')} 1 2\nkept`))
    })

    test('stays while a background process runs, and ends after it', async () => {
      const { text, process, dataDir } = openShell({ isSandboxed, idleLimits: SOON })
      const seconds = uniqueSeconds()
      await text(`sleep ${seconds} &`)
      await text('true')
      await sleep(500)
      expect(isSleeping(seconds)).toBe(true)
      await process({ id: 'p1', stop: true })
      await allEnded(dataDir)
    })

    test('stays while a detached daemon runs', async () => {
      const { text } = openShell({ isSandboxed, idleLimits: SOON })
      const seconds = uniqueSeconds()
      await text(`setsid sleep ${seconds} >/dev/null 2>&1 & sleep 0.2`)
      await sleep(700)
      expect(isSleeping(seconds)).toBe(true)
    })

    test('serves a command that arrives just as it ends', async () => {
      const { text } = openShell({ isSandboxed, idleLimits: { ...SOON, timeoutMs: 5 } })
      for (let count = 1; count <= 15; count++) {
        expect(await text('N=$((N + 1)); echo $N')).toBe(ok(count))
        await sleep(count * 2)
      }
    })
  },
)

describe.skipIf(!hasBubblewrap)('idle sandboxes (needs bubblewrap)', () => {
  test('reach an allowed host again after they ended', async () => {
    const { url } = await hostServer()
    const { text, dataDir } = openShell({ idleLimits: SOON, askHost: async () => true })
    await text('true')
    await allEnded(dataDir)
    expect(await text(`curl -s ${url}`)).toBe(ok('from the host'))
  })

  test('are kept only for the few conversations that were used last', async () => {
    // Not every process: a sandbox has a relay for each port that anything on the machine serves.
    const isSandbox = (pid) =>
      orUndefined(() => readFileSync(`/proc/${pid}/comm`, 'utf8') === 'bwrap\n')
    const sandboxes = () => descendantsOf(process.pid).filter(isSandbox).length
    const before = sandboxes()
    const count = () => sandboxes() - before
    const first = openShell({ idleLimits: { timeoutMs: 600_000, maxPools: 2 } })
    await first.text('export NAME=first')
    const each = count()
    expect(each).toBeGreaterThan(0)
    for (let more = 0; more < 5; more++) {
      await openShell({ home: first.home, sandbox: first.sandbox }).text('true')
    }
    await expect.poll(count, PATIENCE).toBe(2 * each)
    expect(await first.text('echo $NAME')).toBe(ok('first'))
  })
})
