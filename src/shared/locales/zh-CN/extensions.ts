import type { extensions as english } from '../en/extensions.ts'

export const extensions: typeof english = {}
