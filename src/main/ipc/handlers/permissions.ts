import type { Handlers } from '../../../shared/ipc/channel.ts'
import type { permissionsRequests } from '../../../shared/ipc/permissions.ts'
import type { Services } from '../services.ts'

export const permissionsHandlers = (
  _services: Services,
): Handlers<typeof permissionsRequests> => ({})
