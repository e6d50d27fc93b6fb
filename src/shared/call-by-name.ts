import { z } from 'zod'
import type { ToolCall } from './models.ts'

/** The tool through which the model calls an MCP tool that the request does not define. */
export const CALL_BY_NAME = 'mcp_call'

const byName = z.object({
  name: z.string().startsWith('mcp__'),
  // Some models send the arguments as JSON text.
  arguments: z.union([z.string(), z.record(z.string(), z.unknown())]).nullish(),
})

/** The call that is meant, so that rules, hooks and the person all see the real tool. */
export function meantCall<Call extends ToolCall>(call: Call): Call {
  if (call.name !== CALL_BY_NAME) return call
  try {
    const { name, arguments: input } = byName.strict().parse(JSON.parse(call.arguments))
    return {
      ...call,
      name,
      arguments: typeof input === 'string' ? input : JSON.stringify(input ?? {}),
    }
  } catch {
    return call
  }
}
