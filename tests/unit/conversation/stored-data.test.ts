import { existsSync, globSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { describe, expect, test } from 'vitest'
import { Settings } from '../../../src/main/desktop/settings.ts'
import { folderDataDir } from '../../../src/main/session/identity.ts'
import { Providers } from '../../../src/main/model/providers.ts'
import { changeIdsIn } from '../../../src/shared/change-ids.ts'
import { phraseOf } from '../../../src/shared/phrase.ts'
import { Session } from '../../support/engine.ts'
import { can, needs } from '../../support/limits.ts'
import { openSample, PASSWORD, PIXEL, SAMPLES, writeSample } from '../../support/sample-data.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'

const releases = readdirSync(SAMPLES)
const providersIn = (dataDir) =>
  new Providers({ dataDir, env: {}, keyring: { isAvailable: () => false } })

async function expectWhole(session) {
  const { engine, conversation, dataDir, root, model } = session
  const { undo, extensions, secrets } = conversation.project
  expect(engine.store.problems).toEqual([])
  expect(engine.list().map(({ title }) => title)).toEqual(['把问候语改成中文'])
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

test.each(releases)(
  'the data that release %s wrote opens whole, and its undo works',
  async (name) => {
    await expectWhole(await openSample(join(SAMPLES, name)))
  },
)

// With SAMPLE_RELEASE set, what this writes is kept as that release's sample.
test(
  'a new sample opens whole and names no place of this machine',
  needs({ windows: 'the samples are made with Linux’s paths and modes' }),
  async () => {
    const { SAMPLE_RELEASE } = process.env
    const places = ['countersign-test-', process.cwd(), '127.0.0.1']
    const target = SAMPLE_RELEASE ? join(SAMPLES, SAMPLE_RELEASE) : tempFolder()
    await writeSample(target)
    const files = globSync('**', { cwd: target }).map((name) => join(target, name))
    const texts = files.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path))
    expect(places.filter((place) => texts.some((text) => text.includes(place)))).toEqual([])
    await expectWhole(await openSample(target))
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
    'rules.json': ({ engine }) => failureOf(() => engine.rules.remove('any')),
    'mcp.json': ({ conversation }) =>
      failureOf(() => conversation.project.extensions.servers.setPersonal('notes')),
    async 'folders/*/mcp-approval.json'(session) {
      await session.turn()
      return session.entries('notice').at(-1).words
    },
    'folders/*/secrets.json': ({ conversation }) =>
      failureOf(() => conversation.project.secrets.answers.forget('any')),
    'folders/*/undo/store.sqlite': ({ engine, conversation }) =>
      failureOf(() => engine.delete(conversation.id)),
    'conversations/ID/about.json': ({ engine }, id) => failureOf(() => engine.rename(id, 'New')),
    'conversations/ID/log.jsonl': ({ engine }, id) => failureOf(() => engine.conversation(id)),
    'conversations/ID/draft.json': ({ engine }, id) =>
      failureOf(() => (engine.store.get(id).draft = 'New')),
  }

  test.each(Object.keys(attempts))('%s', async (pattern) => {
    let id, path, bytes
    const session = await openSample(join(SAMPLES, releases.at(-1)), ({ dataDir }) => {
      id = JSON.parse(readFileSync(join(dataDir, 'settings.json'), 'utf8')).shown.id
      path = join(dataDir, globSync(pattern.replace('ID', id), { cwd: dataDir })[0])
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
