import { chmodSync, cpSync, globSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Settings } from '../../src/main/desktop/settings.ts'
import { folderDataDir } from '../../src/main/session/identity.ts'
import { entryFrom } from '../../src/main/extensions/mcp/config.ts'
import { Providers } from '../../src/main/model/providers.ts'
import { Session } from './engine.ts'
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

/** What stands in a sample for the places of the machine that wrote it. */
const PLACEHOLDERS = { root: '/sample/project', url: 'http://sample.invalid', own: 'project' }

const placesOf = ({ root, model }) => ({ root, url: model.url, own: folderDataDir('', root) })

function relocate(dataDir, from, to) {
  const ownDir = ({ own }) => join(dataDir, 'folders', own.split(/[\\/]/).at(-1))
  const inJson = (text) => JSON.stringify(text).slice(1, -1)
  renameSync(ownDir(from), ownDir(to))
  for (const name of globSync('**/*.{json,jsonl}', { cwd: dataDir })) {
    const text = readFileSync(join(dataDir, name), 'utf8')
    const moved = text.replaceAll(inJson(from.root), inJson(to.root)).replaceAll(from.url, to.url)
    writeFileSync(join(dataDir, name), moved)
  }
}

/** Undo compares modes too, which the umask would otherwise decide. */
function withUsualModes(session, files) {
  for (const name of Object.keys(files)) chmodSync(join(session.root, name), 0o644)
}

/** A session on a copy of the sample in `source`. `change` may alter the copy first. */
export async function openSample(source, change?) {
  // Made first, so that it is removed last: Windows deletes no open store.
  const dataDir = tempFolder()
  const session = await Session.start({ files: AFTER })
  withUsualModes(session, AFTER)
  await session.restart({
    meanwhile() {
      session.dataDir = dataDir
      cpSync(source, session.dataDir, { recursive: true })
      relocate(session.dataDir, PLACEHOLDERS, placesOf(session))
      change?.(session)
    },
  })
  return session
}

function saveSettings({ dataDir, root, model, conversation }) {
  const shown = { id: conversation.id, folder: root }
  const preferences = { theme: 'dark', language: 'zh-CN' }
  new Settings(dataDir, console.error).update({ preferences, recentFolders: [root], shown })
  new Providers({ dataDir, env: {}, keyring: { isAvailable: () => false } }).save({
    presetId: 'custom',
    name: 'Sample',
    dialect: 'messages',
    baseUrl: model.url,
    key: 'sample-key',
    allowsPlainText: true,
    model: { id: 'sample-model', takesImages: true },
  })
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
  const { engine, root, dataDir } = session
  const match = { kind: 'host', host: 'example.com' }
  engine.rules.add([{ decision: 'deny', scope: 'folder', match }], root)
  await engine
    .project(root)
    .extensions.servers.setPersonal('notes', entryFrom('./no-notes', '', false))
  await engine.dispose()
  saveSettings(session)

  // place.json ties the grants to the very folder in which they were made.
  const filter = (path) => !/[\\/](caches|shell|cookies|writes|place\.json)$/.test(path)
  cpSync(dataDir, target, { recursive: true, filter })
  relocate(target, placesOf(session), PLACEHOLDERS)
}
