import type { Invocation } from './command-line.ts'
import type { Activity } from './programs.ts'

const RUNS_UNREAD_CODE = new Set<Activity>(['installs', 'runsProject', 'unknown'])

/** Whether it may touch files that its words do not name, as any script may. */
export const runsUnreadCode = ({ behaviour }: Invocation): boolean =>
  behaviour.activities.some((name) => RUNS_UNREAD_CODE.has(name))
