export const desktopRequests = {}

export interface DesktopEvents {}
