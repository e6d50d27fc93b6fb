import { join } from 'node:path'
import { serverEntry } from '../../src/main/extensions/mcp/config.ts'
import { Session } from './engine.ts'
import { tempFolder } from './temp-folder.ts'

export const cannedServer = (tools, instructions?) => ({
  command: 'node',
  args: [
    join(import.meta.dirname, 'canned-server.mjs'),
    join(tempFolder({ 'server.json': JSON.stringify({ tools, instructions }) }), 'server.json'),
  ],
})

export const serversOf = (session) => session.conversation.project.extensions.servers

/** A conversation with one server of the person's own, named `s`. */
export async function withServer(entry, dialect = 'messages') {
  const session = await Session.start()
  if (dialect !== 'messages') {
    const { providers } = session.engine.services
    const address = { presetId: 'custom', dialect, baseUrl: `${session.model.url}/v1`, key: 'key' }
    providers.save({ ...address, name: dialect, model: { id: 'scripted' }, allowsPlainText: false })
    await session.conversation.configure({ model: providers.defaultChoice() })
  }
  await serversOf(session).setPersonal('s', serverEntry.parse(entry))
  return session
}

/** A turn in which the model makes one call and the person approves it. Gives its result. */
export async function approvedCall(session, name, input = {}) {
  session.model.willCall(name, input)
  await session.send('Go')
  await session.approve()
  await session.finished()
  return session.model.lastToolResult()
}

export const toolsSent = (session) =>
  session.lastRequest.body.tools
    .map((tool) => tool.function ?? tool)
    .filter(({ name }) => name.startsWith('mcp_'))
