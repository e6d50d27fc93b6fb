export const permissionsRequests = {}

export interface PermissionsEvents {}
