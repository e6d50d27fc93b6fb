import type { permissions as english } from '../en/permissions.ts'

export const permissions: typeof english = {}
