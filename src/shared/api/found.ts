import { z } from 'zod'
import type { Findings } from '../found.ts'
import { takes } from './channel.ts'

const id = z.string()
/** With a folder, the servers that are meant for it alone count too. */
const folder = z.string().optional()

/** What other agents' personal settings hold and ours do not. Looking changes nothing. */
export const foundRequests = {
  'found:providers': takes(z.void()).returns<Findings>(),
  'found:servers': takes(z.strictObject({ folder })).returns<Findings>(),
  'found:import-provider': takes(
    z.strictObject({
      id,
      key: z.string().trim(),
      model: z.string().trim(),
      allowsPlainText: z.boolean(),
    }),
  ).returns(),
  'found:import-server': takes(z.strictObject({ id, folder })).returns(),
}
