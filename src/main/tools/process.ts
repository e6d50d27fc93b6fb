import { z } from 'zod'
import { defineTool, RESULT_CAP } from './tool.ts'

const DEFAULT_WAIT_SECONDS = 120
const MAX_WAIT_SECONDS = 24 * 60 * 60

export const backgroundProcess = defineTool({
  name: 'process',
  description: "Read a background command's new output, or stop it.",
  input: z.object({
    id: z.string(),
    stop: z.boolean().optional(),
    wait: z.number().optional().describe('Seconds to wait for its exit'),
    until: z.string().optional().describe('Or for this plain text'),
  }),
  aliases: { timeout: 'wait' },
  // The command itself was approved, and neither reading nor ending it does anything more.
  prepare: ({ id, stop, until, wait = until ? DEFAULT_WAIT_SECONDS : 0 }, { shell }) => ({
    effects: [],
    async run({ signal }) {
      const seconds = Math.min(wait, MAX_WAIT_SECONDS)
      const options = { stop, seconds, until, signal, limit: RESULT_CAP }
      const { text, exitCode } = await shell.readProcess(id, options)
      return { text, details: { exitCode } }
    },
  }),
})
