import { z } from 'zod'
import type { DirectoryListing, FileView, GitMark, StorageUse } from '../files.ts'
import { takes } from './channel.ts'

const inFolder = <Shape extends z.ZodRawShape>(shape: Shape) =>
  takes(z.strictObject({ folder: z.string(), ...shape }))

const path = z.string()

export const filesRequests = {
  /** Fuzzy; the best first. */
  'files:find': inFolder({ query: z.string() }).returns<string[]>(),
  'files:list': inFolder({ path }).returns<DirectoryListing>(),
  'files:read': inFolder({ path }).returns<FileView>(),
  'files:git-status': inFolder({}).returns<[string, GitMark][]>(),
  /** Of these paths and those that git marks. `at` is in epoch milliseconds. */
  'files:modified-since': inFolder({ at: z.number(), paths: z.array(path) }).returns<string[]>(),
  /** Replaces the directories that this part of the window wants `files:changed` for. */
  'files:watch': inFolder({
    part: z.enum(['tree', 'viewer']),
    directories: z.array(path),
  }).returns(),
  'storage:use': takes(z.void()).returns<StorageUse>(),
}

export interface FilesEvents {
  /** Batched. Null paths: anything may have changed. */
  'files:changed': { folder: string; paths: string[] | null }
}
