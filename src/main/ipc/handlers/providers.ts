import type { Handlers } from '../../../shared/ipc/channel.ts'
import type { providersRequests } from '../../../shared/ipc/providers.ts'
import type { Services } from '../services.ts'

export const providersHandlers = (_services: Services): Handlers<typeof providersRequests> => ({})
