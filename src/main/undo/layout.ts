import { join } from 'node:path'

export const storeDirOf = (workspaceDataDir: string): string => join(workspaceDataDir, 'undo')

export const databasePathOf = (workspaceDataDir: string): string =>
  join(storeDirOf(workspaceDataDir), 'store.sqlite')
