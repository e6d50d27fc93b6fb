import { z } from 'zod'
import { mode, type Mode } from '../effects.ts'
import { takes } from './channel.ts'

export interface ProjectStatus {
  defaultMode: Mode
  /** Set when the folder is gone. `foundAt` is the same folder under a new name. */
  missing?: { folder: string; foundAt?: string }
}

const folder = z.string()

export const projectRequests = {
  'project:status': takes(z.strictObject({ folder })).returns<ProjectStatus>(),
  'project:default-mode': takes(z.strictObject({ folder, mode })).returns(),
  /** Tells where a missing folder now lies. Its conversations, rules and undo data follow it. */
  'project:locate': takes(z.strictObject({ folder, target: folder })).returns<string>(),
}
