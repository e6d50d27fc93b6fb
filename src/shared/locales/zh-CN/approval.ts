import type { approval as english } from '../en/approval.ts'

export const approval: typeof english = {}
