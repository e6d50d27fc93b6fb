export const filesRequests = {}

export interface FilesEvents {}
