import type { undo as english } from '../en/undo.ts'

export const undo: typeof english = {}
