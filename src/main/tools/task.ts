import { z } from 'zod'
import { defineTool } from './tool.ts'

export const task = defineTool({
  name: 'task',
  description:
    'Hand a self-contained job to a sub-agent, which sees only your prompt, and get its report. Several run at once.',
  input: z.object({ title: z.string().trim().min(1), prompt: z.string().trim().min(1) }),
  isConcurrent: true,
  prepare(job, { delegate }) {
    if (!delegate) throw new Error('A sub-agent cannot start another. Do the work yourself.')
    // Each call that the sub-agent makes passes the gate on its own.
    return { effects: [], run: (context) => delegate(job, context) }
  },
})
