// UNDO_SEQUENCES=1000 runs the long version; UNDO_SEED picks other sequences.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { WorkerClient } from '../../../src/main/files/worker.ts'
import { Inventory } from '../../../src/main/folder/inventory.ts'
import { Subscription } from '../../../src/main/folder/subscription.ts'
import { FolderWatcher } from '../../../src/main/folder/watcher.ts'
import { recoverWrites } from '../../../src/main/files/write/write-journal.ts'
import workerPath from '../../../src/main/undo/undo.worker.ts?modulePath'
import { isSafe, UNDO_LIMITS } from '../../../src/shared/changes.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { bash, COMMIT, treeOf } from './harness.ts'

const numRuns = Number(process.env.UNDO_SEQUENCES ?? 20)
const seed = Number(process.env.UNDO_SEED ?? 1)
const limits = { ...UNDO_LIMITS, fileBytes: 2000, buildEntries: 0 }

const COVERED = ['a', 'b', 'd/c', 'd/e']
const UNCOVERED = ['node_modules/p/m', 'dist/o', 'big']
const TEMPLATE = `git init -q --template=; printf 'dist\\nnode_modules\\nbig*\\n' >.gitignore
  mkdir -p d dist node_modules/p; n=0
  for f in ${[...COVERED, ...UNCOVERED].join(' ')}; do printf "old$n-\\nold$((n+10))-\\n" >$f; n=$((n+1)); done
  head -c 3000 /dev/zero >>big; git add .; ${COMMIT} first; git branch other; echo old20- >u`

const covered = fc.constantFrom(...COVERED, 'u', 'n', 'a.z', 'd/n')
const anywhere = fc.oneof(covered, fc.constantFrom(...UNCOVERED, 'big.z', 'dist/n'))
const drawn = (makers, ...values) =>
  fc.tuple(fc.constantFrom(...makers), ...values).map(([make, ...rest]) => make(...rest))
/** Upper case stands for any encoding: the bytes differ, and the content is still there. */
const convert = (from, to) =>
  `[ -f ${from} -a ${from} != ${to} ] && tr a-z A-Z <${from} >${to} && rm ${from}`
const operation = fc.oneof(
  drawn([(p, q) => `mv -f ${p} ${q}`, convert, (p) => convert(p, `${p}.z`)], anywhere, anywhere),
  drawn([(p) => `rm -f ${p}`, (p) => `mv ${p} n && echo agent >>n`], anywhere),
  drawn(
    [(p) => `echo agent >${p}`, (p) => `echo agent >>${p}`, (p, q) => `cp ${p} t && mv t ${q}`],
    covered,
    covered,
  ),
  fc.constantFrom(
    `git add -A; ${COMMIT} agent`,
    'git -c user.name=t -c user.email=t@example.com stash -u',
    'git switch other',
    'git reset --hard',
    'git clean -fdx',
    'mv dist kept',
    'mv d dist/',
    'cat dist/* >all && rm -r dist',
  ),
)
const script = fc.array(operation, { minLength: 1, maxLength: 3 }).map((all) => all.join('\n'))
const edit = drawn(
  [
    (p) => `echo WORD >>${p}`,
    (p) => `{ echo WORD; cat ${p}; } >mine.tmp; mv mine.tmp ${p} || rm mine.tmp`,
    (p, q) => `[ -e ${q} ] || mv ${p} ${q}`,
  ],
  covered,
  covered,
)
const event = fc.oneof(
  { weight: 5, arbitrary: fc.record({ command: script }) },
  { weight: 3, arbitrary: fc.record({ edit }) },
  fc.record({ write: covered }),
  fc.record({ background: operation }),
  fc.record({
    crash: fc.constantFrom('unnoticed', 'noticed', 'while ending', 'between calls'),
    command: script,
    meanwhile: edit,
  }),
)
const sequence = fc.record({
  events: fc.array(event, { minLength: 1, maxLength: 6 }),
  afterwards: fc.array(edit, { maxLength: 2 }),
  undoDiesAfterMs: fc.oneof({ weight: 6, arbitrary: fc.constant(null) }, fc.nat(25)),
})

const filesOf = (root) =>
  Object.fromEntries(Object.entries(treeOf(root)).filter(([path]) => !/^\/\.git(\/|$)/.test(path)))
const wordsIn = (files) =>
  new Set(
    Object.values(files)
      .join()
      .toLowerCase()
      .match(/(old|mine)\d+-/g),
  )

/** The undo worker for a new folder, which can be ended at any moment, as a crash would end it. */
class App {
  root = tempFolder()
  dataDir = join(tempFolder(), 'folders', 'hash')
  ids = []
  #watcher = new FolderWatcher(this.root, this.dataDir)
  #inventory = new Inventory(this.root, this.#watcher)
  #worker
  #subscription
  #hasProcess = false

  run = (text) => bash(this.root, `exec >/dev/null 2>&1\n${text}\ntrue`)
  call = (name, ...values) => this.#worker.call(name, ...values)
  keep = (changes) => changes && this.ids.push(changes.id)

  async open() {
    await recoverWrites(this.dataDir)
    const { watch, unwatch, changes } = (this.#subscription = new Subscription(this.#watcher))
    const host = { watch, unwatch, changes, report() {}, fail: (why) => expect.fail(why.key) }
    const workerData = { root: this.root, dataDir: this.dataDir, limits }
    const execArgv = ['--disable-warning=ExperimentalWarning']
    this.#worker = new WorkerClient(workerPath, { workerData, host, execArgv })
  }

  async kill() {
    await this.#worker.stop()
    this.#subscription.dispose()
    this.#hasProcess = false
  }

  async beginCommand(callId) {
    await this.#watcher.sync()
    await this.#inventory.refresh()
    // Older than the call by more than the file clock's slack, as a real folder's files are.
    await sleep(25)
    return this.call('begin', 'one', callId)
  }

  async inBackground(text) {
    if (!this.#hasProcess) await this.call('cutBackground', 'one', 'one', true)
    this.#hasProcess = true
    await this.call('exposed')
    this.run(text)
    this.keep(await this.call('cutBackground', 'one', 'one', true))
  }

  async endProcess() {
    this.keep(await this.call('cutBackground', 'one', 'one', false))
  }

  async dispose() {
    await this.kill()
    this.#inventory.dispose()
    this.#watcher.dispose()
  }
}

test(
  'a default undo never leaves the person with less, and redo returns the very state',
  { ...needs('manyPrograms'), timeout: 60_000 + numRuns * 3000 },
  async () => {
    const template = tempFolder()
    bash(template, TEMPLATE)
    const seen = { undone: 0, whole: 0, doubts: new Set() }
    let app
    onTestFinished(() => app?.dispose())

    const property = fc.asyncProperty(sequence, async ({ events, afterwards, undoDiesAfterMs }) => {
      await app?.dispose()
      app = new App()
      app.run(`cp -R ${template}/. .`)
      await app.open()
      await app.call('exposed')
      const start = filesOf(app.root)
      /** What has to be back if nothing is held back. */
      const due = wordsIn(['u', ...COVERED].map((path) => start[`/${path}`]))
      let edits = 0
      function person(text, isDue = true) {
        const word = `mine${edits++}-`
        app.run(text.replace('WORD', word))
        const small = Object.values(filesOf(app.root)).filter(({ length }) => length < 2000)
        if (isDue && wordsIn(small).has(word)) due.add(word)
      }

      let isShared = false
      for (const [index, each] of events.entries()) {
        if (each.edit) person(each.edit, !isShared)
        else if (each.background) {
          isShared = true
          await app.inBackground(each.background)
        } else if (each.write) {
          const id = await app.call('begin', 'one', `${index}`, [each.write])
          app.run(`mkdir -p d; echo written >t.tmp; mv t.tmp ${each.write}`)
          app.keep(await app.call('end', id, []))
        } else {
          const id = await app.beginCommand(`${index}`)
          app.run(each.command)
          if (!each.crash || each.crash === 'between calls') app.keep(await app.call('end', id, []))
          if (each.crash === 'noticed') await sleep(5).then(() => app.call('noteChanges'))
          if (each.crash === 'while ending')
            await Promise.race([app.call('end', id, []).catch(() => {}), sleep(1)])
          if (!each.crash) continue
          await app.kill()
          await sleep(5)
          person(each.meanwhile)
          await app.open()
          app.keep(await app.call('recover', 'one', `${index}`))
        }
      }
      app.keep(await app.call('endTurn', 'one'))
      await app.endProcess()
      for (const text of afterwards) person(text)

      const before = filesOf(app.root)
      const { files, uncovered } = await app.call('plan', app.ids)
      for (const { doubt } of files) if (doubt) seen.doubts.add(doubt.reason)
      if (undoDiesAfterMs !== null) {
        await Promise.race([
          app.call('undo', 'one', app.ids, {}).catch(() => {}),
          sleep(undoDiesAfterMs),
        ])
        await app.kill()
        await app.open()
        await app.call('exposed')
      }
      const { changes, problem } = await app.call('undo', 'one', app.ids, {})
      expect(problem).toBeUndefined()
      const left = wordsIn(filesOf(app.root))
      expect([...wordsIn(before).difference(left)], JSON.stringify(files)).toEqual([])
      const isWhole = files.every((file) => isSafe(file) && file.outcome !== 'partial')
      if (isWhole && !uncovered.some(({ reason }) => reason === 'too-large')) {
        seen.whole++
        expect([...due.difference(left)], JSON.stringify(files)).toEqual([])
      }
      if (!changes || undoDiesAfterMs !== null) return
      seen.undone++
      expect((await app.call('undo', 'one', [changes.id], {})).conflicts).toEqual([])
      expect(filesOf(app.root)).toEqual(before)
    })
    await fc.assert(property, { seed, numRuns })
    // Undoing nothing would lose nothing either.
    expect(Math.min(seen.undone, seen.whole)).toBeGreaterThan(numRuns / 5)
    expect(seen.doubts.size).toBeGreaterThan(1)
  },
)
