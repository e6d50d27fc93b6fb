export const extensionsRequests = {}

export interface ExtensionsEvents {}
