import { expect, test } from 'vitest'
import { Session } from '../../support/engine.ts'
import { rule } from './support.ts'

test('a file that may not be read stays out of a search of its folder', async () => {
  const session = await Session.start({ files: { 'hr/pay.csv': 'Ada,9', 'team.md': 'Ada' } })
  const draft = { ...rule('deny', { kind: 'read', pattern: 'hr' }), scope: 'folder' }
  session.engine.rules.add([draft], session.root, session.conversation.id)
  session.model.willCall('grep', { pattern: 'Ada' })
  session.model.willSay('Done.')
  await session.turn()
  expect(session.model.lastToolResult()).toBe('team.md:1:Ada')
})
