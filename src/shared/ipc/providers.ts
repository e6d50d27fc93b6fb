export const providersRequests = {}

export interface ProvidersEvents {}
