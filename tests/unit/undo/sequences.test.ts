// UNDO_SEQUENCES=1000 runs the long version; UNDO_SEED picks other sequences.
import { readFileSync, utimesSync, watch } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { Inventory } from '../../../src/main/folder/inventory.ts'
import { Subscription } from '../../../src/main/folder/subscription.ts'
import { FolderWatcher } from '../../../src/main/folder/watcher.ts'
import { UndoService } from '../../../src/main/undo/service.ts'
import { AgentShell } from '../../../src/main/shell/agent-shell.ts'
import { Sandbox } from '../../../src/main/shell/sandbox.ts'
import { UNDO_LIMITS } from '../../../src/shared/changes.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { bash, FLIP_THROUGH_MMAP, treeOf } from './harness.ts'

const numRuns = Number(process.env.UNDO_SEQUENCES ?? 15)
const seed = Number(process.env.UNDO_SEED ?? 1)
const isLinux = process.platform === 'linux'

const SET_UP = `mkdir -p d/e 空 noise; touch noise/0 noise/1
  for f in a b d/a d/b d/e/a; do echo "$f" >$f; done; chmod 755 b; ln -s d/a c; ln d/b 空/b`
const TEAR_DOWN = 'chmod -R u+rwx .; rm -rf ./*'

const name = fc.constantFrom('a', 'b', 'c', 'd', 'e', '空', isLinux ? `$'\\xff'` : 'f')
const path = fc.oneof(
  fc.constantFrom('a', 'b', 'c', 'd', 'd/a', 'd/b', 'd/e', 'd/e/a', '空', '空/b'),
  fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/')),
)
const OPERATIONS = [
  (p, _, n) => `echo ${n} >${p}`,
  (p, _, n) => `echo ${n} >>${p}`,
  (p) => `: >${p}`,
  (p) => `rm -rf ${p}`,
  (p) => `mkdir -p ${p}`,
  (p, q) => `mv -f ${p} ${q}`,
  (p, q) => `cp -RP ${p} ${q}`,
  (p, q) => `ln -sfn ${q} ${p}`,
  (p, q) => `ln -f ${p} ${q}`,
  (p, _, n) => `chmod ${['700', '755', '555', '750'][n % 4]} ${p}`,
  (p, q, n) => `rm -rf ${p}; mkdir -p ${p}/${q}; echo ${n} >${p}/a`,
  (p, _, n) => `rm -rf ${p}; echo ${n} >${p}`,
  (p, q) => `mv ${p} swap && { mv ${q} ${p}; mv swap ${q}; }`,
  (p, _, n) => `ln ${p} fleeting && echo ${n} >>fleeting; rm -f fleeting`,
  (p) => `[ -f ${p} ] && ${FLIP_THROUGH_MMAP} ${p}`,
]
const operation = fc
  .tuple(fc.constantFrom(...OPERATIONS), path, path, fc.nat(99))
  .map(([make, ...values]) => make(...values))
const call = fc.record({
  script: fc.array(operation, { minLength: 1, maxLength: 5 }).map((lines) => lines.join('\n')),
  overflows: fc.nat(isLinux ? 11 : 0).map((n) => n === 7),
})

/** Fills inotify's queue. Until this thread's loop runs again, every further event is lost. */
function overflow(root) {
  const capacity = Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'))
  for (let n = 0; n <= capacity; n++) utimesSync(join(root, `noise/${n % 2}`), n, n)
}

test(
  'random commands are undone, and redone, to the very tree',
  { ...needs('links', 'modes', 'anyName'), timeout: 60_000 + numRuns * 2000 },
  async () => {
    const [root, appData] = [tempFolder(), tempFolder()]
    const dataDir = join(appData, 'folders', 'hash')
    const watcher = new FolderWatcher(root, dataDir)
    const inventory = new Inventory(root, watcher)
    const sandbox = new Sandbox({
      dataDir: appData,
      inventoryOf: () => inventory,
    })
    const askHost = async () => false
    const shell = new AgentShell({ root, sandbox, askHost, onProcessesChange() {} })
    const confinement = await shell.confinement('auto', false)
    // In this thread rather than in its worker, so that the test can keep it from reading events.
    const options = { root, dataDir, limits: UNDO_LIMITS }
    const service = new UndoService(options, new Subscription(watcher))
    onTestFinished(async () => {
      await Promise.all([service.close(), shell.dispose()])
      watcher.dispose()
      bash(root, TEAR_DOWN)
    })
    await service.start(() => {})

    async function run({ script, overflows }) {
      const id = await service.begin('one', 'call')
      if (overflows) {
        overflow(root)
        bash(root, `exec 2>/dev/null\n${script}\ntrue`)
      } else {
        const effect = { kind: 'command', command: script, cwd: root, syntax: 'bash', confinement }
        const { signal } = new AbortController()
        const limits = { timeoutSeconds: 30, limit: 1000 }
        await shell.run({ effect, ...limits, signal, showOutput() {} })
      }
      return service.end(id, [])
    }
    async function undo(summaries) {
      const ids = summaries.flatMap((summary) => summary?.id ?? [])
      const { changes, conflicts, problem } = await service.undo('one', ids, {})
      expect([conflicts, problem]).toEqual([[], undefined])
      return changes
    }

    let changing = 0
    const property = fc.asyncProperty(
      fc.array(call, { minLength: 1, maxLength: 4 }),
      async (calls) => {
        bash(root, `${TEAR_DOWN}; ${SET_UP}`)
        const before = treeOf(root)
        const turn = []
        for (const each of calls) turn.push(await run(each))
        turn.push(await service.endTurn('one'))
        const after = treeOf(root)
        const undone = await undo(turn)
        expect(treeOf(root)).toEqual(before)
        await undo([undone])
        expect(treeOf(root)).toEqual(after)
        if (undone) changing++
      },
    )
    await fc.assert(property, { seed, numRuns })
    expect(changing).toBeGreaterThan(numRuns / 2)
    if (process.env.UNDO_EXPECT_NO_WATCHES) expect(() => watch(appData)).toThrow('ENOSPC')
  },
)
