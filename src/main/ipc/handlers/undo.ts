import type { Handlers } from '../../../shared/ipc/channel.ts'
import type { undoRequests } from '../../../shared/ipc/undo.ts'
import type { Services } from '../services.ts'

export const undoHandlers = (_services: Services): Handlers<typeof undoRequests> => ({})
