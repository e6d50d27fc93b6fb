import type { Handlers } from '../../../shared/ipc/channel.ts'
import type { desktopRequests } from '../../../shared/ipc/desktop.ts'
import type { Services } from '../services.ts'

export const desktopHandlers = (_services: Services): Handlers<typeof desktopRequests> => ({})
