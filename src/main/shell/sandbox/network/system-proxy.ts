/** The system's proxies for an address, as a PAC script names them. Only the desktop can tell. */
export const systemProxy = { resolve: async (_url: string): Promise<string> => 'DIRECT' }
