import { z } from 'zod'
import { defineTool, RESULT_CAP } from './tool.ts'

export const backgroundProcess = defineTool({
  name: 'process',
  description: "Read a background command's new output, or stop it.",
  input: z.object({ id: z.string(), stop: z.boolean().optional() }),
  // The command itself was approved, and neither reading nor ending it does anything more.
  prepare: ({ id, stop }, { shell }) => ({
    effects: [],
    async run() {
      const { text, exitCode } = await shell.readProcess(id, { stop, limit: RESULT_CAP })
      return { text, details: { exitCode } }
    },
  }),
})
