// Runs before each file of unit tests. It carries out `needs` of limits.ts.
import { beforeEach } from 'vitest'

beforeEach(({ task, skip }) => {
  if (task.meta.cannotRun) skip(task.meta.cannotRun)
})
