import type { Handlers } from '../../../shared/ipc/channel.ts'
import type { extensionsRequests } from '../../../shared/ipc/extensions.ts'
import type { Services } from '../services.ts'

export const extensionsHandlers = (_services: Services): Handlers<typeof extensionsRequests> => ({})
