import type { Handlers } from '../../../shared/ipc/channel.ts'
import type { filesRequests } from '../../../shared/ipc/files.ts'
import type { Services } from '../services.ts'

export const filesHandlers = (_services: Services): Handlers<typeof filesRequests> => ({})
