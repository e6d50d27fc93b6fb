import type { Dialect } from '../../../shared/models.ts'
import * as chat from './chat-request.ts'
import { ChatReader } from './chat-stream.ts'
import type { DialectAdapter } from './dialect.ts'
import * as messages from './messages-request.ts'
import { MessagesReader } from './messages-stream.ts'
import * as responses from './responses-request.ts'
import { ResponsesReader } from './responses-stream.ts'

export const ADAPTERS: Record<Dialect, DialectAdapter> = {
  messages: { ...messages, reader: (draft, target) => new MessagesReader(draft, target) },
  chat: { ...chat, reader: (draft) => new ChatReader(draft) },
  responses: { ...responses, reader: (draft) => new ResponsesReader(draft) },
}
