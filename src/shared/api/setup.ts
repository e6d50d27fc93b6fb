import { z } from 'zod'
import type { SetupView } from '../setup.ts'
import { takes } from './channel.ts'

const inFolder = z.strictObject({ folder: z.string() })

export const setupRequests = {
  'setup:view': takes(inFolder).returns<SetupView>(),
  /** Withdraws every answer about hooks, so that the next message asks again. */
  'setup:forget-hooks': takes(inFolder).returns(),
}
