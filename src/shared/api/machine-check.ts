import { z } from 'zod'
import type { MachineCheck, PartResult } from '../machine-check.ts'
import type { SandboxStatus } from '../sandbox.ts'
import { takes } from './channel.ts'

export const machineCheckRequests = {
  /** Takes a minute at most. While one is under way, this joins it. */
  'machine:check': takes(z.void()).returns<MachineCheck>(),
}

export interface MachineCheckEvents {
  /** The results so far. */
  'machine:progress': PartResult[]
  /** A check has failed the sandbox, or passed it again. */
  'sandbox:changed': SandboxStatus
}
