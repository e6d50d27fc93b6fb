import { z } from 'zod'
import { mode } from './effects.ts'

/**
 * What the person has chosen for one project and its worktrees. All of it counts as granted, so it
 * lies in the app's data, and no copy or clone has it. Every field is optional.
 */
export const projectSettings = z.object({
  /** The mode in which conversations start, also after a restart. */
  defaultMode: mode.optional(),
  /** A prompt has offered auto mode, which it does only once. */
  wasAutoOffered: z.boolean().optional(),
  /** The fingerprints of the hooks that may run. */
  approvedHooks: z.array(z.string()).optional(),
  /** Stands for each unused part of the set-up that the chat has told of. */
  toldUnused: z.array(z.string()).optional(),
})
export type ProjectSettings = z.infer<typeof projectSettings>
