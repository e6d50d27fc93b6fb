import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { userInfo } from 'node:os'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { describe, expect, test } from 'vitest'
import { Settings } from '../../../src/main/desktop/settings.ts'
import { folderDataDir, Identities } from '../../../src/main/session/identity.ts'
import { SavedShells } from '../../../src/main/session/saved-shells.ts'
import { ServerTokens } from '../../../src/main/session/server-tokens.ts'
import { Worktree } from '../../../src/main/session/worktrees/worktree.ts'
import { LeakRecord } from '../../../src/main/shell/sandbox/leak-record.ts'
import { Providers } from '../../../src/main/model/providers.ts'
import { changeIdsIn } from '../../../src/shared/change-ids.ts'
import { phraseOf } from '../../../src/shared/phrase.ts'
import { Session } from '../../support/engine.ts'
import { can, needs } from '../../support/limits.ts'
import {
  NO_KEYRING,
  openSample,
  PASSWORD,
  PIXEL,
  SAMPLES,
  SERVER,
  writeSample,
} from '../../support/sample-data.ts'
import { filesUnder } from '../../support/sample-places.ts'
import { gitIn, TITLE } from '../../support/sample-repository.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'

const releases = readdirSync(SAMPLES).toSorted((a, b) =>
  a.localeCompare(b, 'en', { numeric: true }),
)
const providersIn = (dataDir) => new Providers({ dataDir, env: {}, keyring: NO_KEYRING })

async function expectWhole(session) {
  const { engine, conversation, dataDir, root, model } = session
  const { undo, extensions, secrets } = conversation.project
  expect(engine.store.problems).toEqual([])
  const listed = engine.list().filter(({ folder }) => folder === root)
  expect(listed.map(({ title }) => title)).toEqual(['把问候语改成中文'])
  expect(conversation.snapshot().draft).toBe('An unsent draft')
  const [message, ...later] = session.entries('user')
  expect(later).toEqual([])
  expect(conversation.transcript.files.loadImage(message.images[0]).base64).toBe(PIXEL)
  const { childId } = session.entries('result').find(({ details }) => details?.childId).details
  expect(engine.conversation(childId).branch().at(-1).blocks[0].text).toBe('Written.')
  expect(await engine.ledger(root)).toHaveLength(6)

  expect(new Settings(dataDir, expect.unreachable).value).toMatchObject({
    preferences: { theme: 'dark', language: 'zh-CN' },
    shown: { id: conversation.id, folder: root },
  })
  expect(providersIn(dataDir).list().providers).toMatchObject([{ name: 'Sample' }])
  expect(engine.rules.applicable(root, conversation.id).at(-1).decision).toBe('deny')
  expect(secrets.answers.answerFor(PASSWORD)).toBe('mask')
  expect((await extensions.view()).servers).toMatchObject([
    { name: 'tracker', state: 'stopped' },
    { name: 'notes', state: 'stopped' },
  ])

  await session.turn('Go on')
  expect(session.lastRequest.raw).toMatch(/The greeting is in Chinese now.*Go on/)
  expect(model.requests.map(({ raw }) => raw.includes('taken back'))).toEqual([false])

  // The sample's file has a mode from Linux, so on Windows it counts as changed since.
  const choice = { overwrite: can('modes') ? [] : ['notes.txt'] }
  const { conflicts } = await undo.undo(conversation.id, changeIdsIn(conversation.branch()), choice)
  expect(conflicts).toEqual([])
  expect(session.read('greeting.txt')).toBe('hello\n')
  expect(existsSync(join(root, 'notes.txt'))).toBe(false)
}

/** The formats that 0.1.0 did not have. */
async function expectLaterFormats({ engine, dataDir, repository, library }) {
  expect(engine.services.spendingLimit.perTurn).toBe(5)
  expect(new ServerTokens(dataDir, NO_KEYRING).read(SERVER)).toContain('made-up')
  expect(new LeakRecord(dataDir).guards).toEqual(['network'])
  expect(engine.services.defaultModeOf(repository)).toBe('plan')

  const [name] = readdirSync(join(dataDir, 'worktrees'))
  const folder = join(dataDir, 'worktrees', name, 'checkout')
  expect(new Worktree(dataDir, { folder, worktreeOf: repository }).copied).toEqual(['.env'])

  // Before the project opens, which would write its place anew.
  const moved = `${repository}-moved`
  renameSync(repository, moved)
  const former = new Identities(dataDir).formerPlaceOf(moved)
  renameSync(moved, repository)
  expect(former?.root).toBe(repository)

  const { id, title } = await engine.start(repository, {})
  expect(title).toBe(TITLE)
  const conversation = engine.conversation(id)
  const branch = conversation.branch()
  const shell = new SavedShells(conversation.transcript.files).at(branch)
  expect(shell.variables).toMatchObject({ STAGE: 'sample' })

  const { conflicts } = await conversation.project.undo.undo(id, changeIdsIn(branch))
  expect(conflicts).toEqual([])
  expect(gitIn(repository, 'branch')).toBe('* main')
  expect(readFileSync(join(library, 'version.txt'), 'utf8')).toBe('one\n')
}

test.each(releases)(
  'the data that release %s wrote opens whole, and its undo works',
  async (name) => {
    await expectWhole(await openSample(join(SAMPLES, name)))
  },
)

test.each(releases.slice(1))(
  'the settings, shell, git undo and added folder that release %s wrote work',
  needs({ windows: 'the samples are made with Linux’s paths and modes' }),
  async (name) => {
    await expectLaterFormats(await openSample(join(SAMPLES, name)))
  },
)

// With SAMPLE_RELEASE set, what this writes is kept as that release's sample.
test(
  'a new sample opens whole and names no place of this machine',
  needs({ windows: 'the samples are made with Linux’s paths and modes' }),
  async () => {
    const { SAMPLE_RELEASE } = process.env
    const places = ['countersign-test-', process.cwd(), `${userInfo().homedir}/`, '127.0.0.1']
    const target = SAMPLE_RELEASE ? join(SAMPLES, SAMPLE_RELEASE) : tempFolder()
    await writeSample(target)
    const texts = filesUnder(target).map((path) => readFileSync(path))
    expect(places.filter((place) => texts.some((text) => text.includes(place)))).toEqual([])
    await expectWhole(await openSample(target))
    await expectLaterFormats(await openSample(target))
  },
)

describe('data from a newer release is refused by name and left as it is', () => {
  const refusal = (path) => ({ key: 'common:newerFormat', params: { path } })
  const failureOf = (work) => Promise.try(work).then(() => undefined, phraseOf)

  function raiseVersion(path) {
    if (path.endsWith('.sqlite')) {
      const database = new DatabaseSync(path)
      database.exec('PRAGMA user_version = 99')
      return database.close()
    }
    writeFileSync(path, readFileSync(path, 'utf8').replace(/"v": ?\d+/, '"v":99'))
  }

  /** Each tries to change the file, and returns what the person is told. */
  const attempts = {
    'settings.json'({ dataDir }) {
      const told = []
      new Settings(dataDir, (error) => told.push(error.phrase)).update({ recentFolders: ['a'] })
      return told[0]
    },
    'providers.json': ({ dataDir }) => failureOf(() => providersIn(dataDir).remove('any')),
    'spending.json': ({ engine }) => failureOf(() => (engine.services.spendingLimit.perTurn = 1)),
    'mcp-tokens.json': ({ dataDir }) =>
      failureOf(() => new ServerTokens(dataDir, NO_KEYRING).forget(SERVER)),
    'rules.json': ({ engine }) => failureOf(() => engine.rules.remove('any')),
    'mcp.json': ({ conversation }) =>
      failureOf(() => conversation.project.extensions.servers.setPersonal('notes')),
    async 'folders/HASH/mcp-approval.json'(session) {
      await session.turn()
      return session.entries('notice').at(-1).words
    },
    'folders/HASH/secrets.json': ({ conversation }) =>
      failureOf(() => conversation.project.secrets.answers.forget('any')),
    'folders/HASH/undo/store.sqlite': ({ engine, conversation }) =>
      failureOf(() => engine.delete(conversation.id)),
    'conversations/ID/about.json': ({ engine }, id) => failureOf(() => engine.rename(id, 'New')),
    'conversations/ID/log.jsonl': ({ engine }, id) => failureOf(() => engine.conversation(id)),
    'conversations/ID/draft.json': ({ engine }, id) =>
      failureOf(() => (engine.store.get(id).draft = 'New')),
  }

  test.each(Object.keys(attempts))('%s', async (pattern) => {
    let id, path, bytes
    const session = await openSample(join(SAMPLES, releases.at(-1)), ({ dataDir, root }) => {
      id = JSON.parse(readFileSync(join(dataDir, 'settings.json'), 'utf8')).shown.id
      path = join(
        dataDir,
        pattern.replace('ID', id).replace('folders/HASH', () => folderDataDir('', root)),
      )
      raiseVersion(path)
      bytes = readFileSync(path)
    })
    expect(await attempts[pattern](session, id)).toEqual(refusal(path))
    await session.engine.dispose()
    expect(readFileSync(path).equals(bytes)).toBe(true)
  })

  test('the record of a write that a crash interrupted', async () => {
    const session = await Session.start()
    session.model.willCall('write_file', { path: 'a', content: 'a' })
    await session.send('Go')
    await session.approve()
    await session.finished()
    const own = folderDataDir(session.dataDir, session.root)
    const log = readFileSync(session.logPath, 'utf8')
    await session.restart({
      meanwhile() {
        writeFileSync(session.logPath, log.slice(0, log.indexOf('\n', log.indexOf('"decision"'))))
        writeFiles(own, { 'writes/record': '{"v":99}\n' })
      },
    })
    await session.conversation.settled()
    const path = join(own, 'writes', 'record')
    expect(session.entries('notice').map(({ words }) => words)).toEqual([refusal(path)])
    expect(readFileSync(path, 'utf8')).toBe('{"v":99}\n')
  })
})
