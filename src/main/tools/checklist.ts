import { z } from 'zod'
import { defineTool } from './tool.ts'

export const checklist = defineTool({
  name: 'checklist',
  description: 'Show the user your progress on a long task. Send the whole list each time.',
  input: z.object({
    items: z.array(z.object({ text: z.string(), status: z.enum(['todo', 'doing', 'done']) })),
  }),
  prepare: ({ items }) => ({
    effects: [],
    // The window reads the list from the call itself.
    async run() {
      const done = items.filter((item) => item.status === 'done').length
      return { text: `${done} of ${items.length} done.` }
    },
  }),
})
