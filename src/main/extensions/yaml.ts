import type { z } from 'zod'
import { ConfigError } from './config-files.ts'

/**
 * Parses YAML, or JSON, against a schema, and names the line of the first mistake.
 * With `failsafe`, every scalar is the text that was typed: `007` and `no` stay as they are.
 */
export async function parseYaml<Value>(
  text: string,
  schema: z.ZodType<Value>,
  scalars: 'failsafe' | 'core' = 'failsafe',
): Promise<Value> {
  const { isNode, LineCounter, parseDocument } = await import('yaml')
  const lineCounter = new LineCounter()
  const document = parseDocument(text, { lineCounter, prettyErrors: false, schema: scalars })
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line
  const [error] = document.errors
  if (error) throw new ConfigError(lineAt(error.pos[0]), error.message)

  const parsed = schema.safeParse(document.toJS())
  if (parsed.success) return parsed.data
  const [issue] = parsed.error.issues
  const path = [
    ...(issue?.path ?? []),
    ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : []),
  ]
  const ancestors = path.map((_, depth) => document.getIn(path.slice(0, depth + 1), true))
  const where = path.length > 0 ? `${path.join('.')}: ` : ''
  throw new ConfigError(lineAt(ancestors.findLast(isNode)?.range?.[0]), `${where}${issue?.message}`)
}
