import type { providers as english } from '../en/providers.ts'

export const providers: typeof english = {}
