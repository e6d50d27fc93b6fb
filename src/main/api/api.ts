import { engineRequests } from '../../shared/api/contract.ts'
import type { Engine } from '../session/engine.ts'
import { browserHandlers } from './browser.ts'
import { conversationHandlers } from './conversation.ts'
import { type Dispatch, dispatcher } from './dispatch.ts'
import { extensionsHandlers } from './extensions.ts'
import { filesHandlers } from './files.ts'
import { foundHandlers } from './found.ts'
import { machineCheckHandlers } from './machine-check.ts'
import { permissionsHandlers } from './permissions.ts'
import { projectHandlers } from './project.ts'
import { providersHandlers } from './providers.ts'
import { questionHandlers } from './questions.ts'
import { reviewHandlers } from './review.ts'
import { setupHandlers } from './setup.ts'
import { terminalHandlers } from './terminals.ts'
import { undoHandlers } from './undo.ts'

/**
 * Everything that a window can ask of the engine. Requests, replies and the events that the engine
 * emits are plain JSON, so any transport can carry them.
 */
export function createApi(engine: Engine, onFault: (error: unknown) => void): Dispatch {
  const handlers = {
    ...browserHandlers(engine),
    ...conversationHandlers(engine),
    ...extensionsHandlers(engine),
    ...filesHandlers(engine),
    ...foundHandlers(engine),
    ...machineCheckHandlers(engine),
    ...permissionsHandlers(engine),
    ...projectHandlers(engine),
    ...providersHandlers(engine),
    ...questionHandlers(engine),
    ...reviewHandlers(engine),
    ...setupHandlers(engine),
    ...terminalHandlers(engine),
    ...undoHandlers(engine),
  }
  return dispatcher(engineRequests, handlers, onFault)
}
