import { chmodSync, cpSync } from 'node:fs'
import { join } from 'node:path'
import { Settings } from '../../src/main/desktop/settings.ts'
import { entryFrom } from '../../src/main/extensions/mcp/config.ts'
import { Providers } from '../../src/main/model/providers.ts'
import { ServerTokens } from '../../src/main/session/server-tokens.ts'
import { LeakRecord } from '../../src/main/shell/sandbox/leak-record.ts'
import { SpendingLimit } from '../../src/main/turn/spending.ts'
import { Session } from './engine.ts'
import { placesOf, relocate, STAND_INS } from './sample-places.ts'
import { makeFolders, workInRepository } from './sample-repository.ts'
import { tempFolder } from './temp-folder.ts'

export const SAMPLES = join(import.meta.dirname, '../fixtures/data')
export const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
export const PASSWORD = 'sample-4f9Qx7-not-real'

/** The sample's project before the agent's work, and after it. */
export const BEFORE = {
  'greeting.txt': 'hello\n',
  '.env': `DB_PASSWORD=${PASSWORD}\n`,
  '.mcp.json': '{ "mcpServers": { "tracker": { "command": "./no-tracker" } } }\n',
}
export const AFTER = { ...BEFORE, 'greeting.txt': '你好\n', 'notes.txt': 'from a sub-agent\n' }

export const SERVER = 'https://tracker.invalid/mcp'
export const NO_KEYRING = { isAvailable: () => false }

const placesIn = ({ root, model }, folders) =>
  placesOf({ url: model.url, project: root, ...folders })

/** Undo compares modes too, which the umask would otherwise decide. */
function withUsualModes(session, files) {
  for (const name of Object.keys(files)) chmodSync(join(session.root, name), 0o644)
}

/** A session on a copy of the sample in `source`. `change` may alter the copy first. */
export async function openSample(source, change?) {
  // Made first, so that it is removed last: Windows deletes no open store.
  const dataDir = tempFolder()
  const folders = makeFolders({ isAfter: true })
  const session = Object.assign(await Session.start({ files: AFTER }), folders)
  withUsualModes(session, AFTER)
  await session.restart({
    meanwhile() {
      session.dataDir = dataDir
      cpSync(source, session.dataDir, { recursive: true })
      relocate(session.dataDir, STAND_INS, placesIn(session, folders))
      change?.(session)
    },
  })
  return session
}

function saveSettings({ dataDir, root, model }, conversation) {
  const shown = { id: conversation.id, folder: root }
  const preferences = { theme: 'dark', language: 'zh-CN' }
  new Settings(dataDir, console.error).update({ preferences, recentFolders: [root], shown })
  new Providers({ dataDir, env: {}, keyring: NO_KEYRING }).save({
    presetId: 'custom',
    name: 'Sample',
    dialect: 'messages',
    baseUrl: model.url,
    key: 'sample-key',
    headers: { 'X-Team': 'sample' },
    allowsPlainText: true,
    model: { id: 'sample-model', takesImages: true },
  })
  new SpendingLimit(dataDir).perTurn = 5
  new ServerTokens(dataDir, NO_KEYRING).save(SERVER, '{"tokens":{"access_token":"made-up"}}', true)
  new LeakRecord(dataDir).add(['network'])
}

async function converse(session) {
  const { model, conversation } = session
  model.willCall('read_file', { path: 'greeting.txt' })
  model.willCall('edit_file', { path: 'greeting.txt', old_text: 'hello', new_text: '你好' })
  model.willCall('task', { title: 'Take notes', prompt: 'Write notes.txt' })
  model.willCall('write_file', { path: 'notes.txt', content: AFTER['notes.txt'] })
  model.willSay('Written.').willCall('bash', { command: 'cat .env' }).willSay('All done.')
  const images = [{ mediaType: 'image/png', base64: PIXEL }]
  await conversation.send({ text: '把问候语改成中文', images })
  for (const _ of ['servers', 'edit', 'write']) await session.approve()
  await session.answer(({ suggestions }) => ({
    action: 'approve',
    rules: suggestions.map((match) => ({ decision: 'allow', scope: 'folder', match })),
  }))
  await session.approve()
  await session.finished()

  model.willSay('The greeting is in Chinese now.')
  conversation.compact()
  await session.finished()
  await session.turn('A message that is taken back')
  await conversation.rewind(session.entries('user').at(-1).seq)
  conversation.transcript.files.draft = 'An unsent draft'
}

/** Uses every stored format through the real engine, and copies the result to `target`. */
export async function writeSample(target) {
  const session = await Session.start({ files: BEFORE })
  withUsualModes(session, BEFORE)
  await converse(session)
  const { engine, root, dataDir, conversation } = session
  const match = { kind: 'host', host: 'example.com' }
  engine.rules.add([{ decision: 'deny', scope: 'folder', match }], root)
  await engine
    .project(root)
    .extensions.servers.setPersonal('notes', entryFrom('./no-notes', '', false))
  const folders = makeFolders({ isAfter: false })
  const checkout = await workInRepository(session, folders)
  await engine.dispose()
  saveSettings(session, conversation)

  const scratch = [checkout, join(dataDir, 'shell'), join(dataDir, 'caches')]
  const filter = (path) =>
    !scratch.includes(path) && !/[\\/](cookies|writes|git-objects)$/.test(path)
  cpSync(dataDir, target, { recursive: true, filter })
  relocate(target, placesIn(session, folders), STAND_INS)
}
