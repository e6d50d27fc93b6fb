import type { z } from 'zod'
import { ConfigError } from './config-files.ts'

/** Checks the part of a document at `path`, and names the line of its first mistake. */
export type Reader = <Value>(schema: z.ZodType<Value>, path?: string[]) => Value

/**
 * Parses YAML, or JSON.
 * With `failsafe`, every scalar is the text that was typed: `007` and `no` stay as they are.
 */
export async function parseYaml(
  text: string,
  scalars: 'failsafe' | 'core' = 'failsafe',
): Promise<Reader> {
  const { isNode, LineCounter, parseDocument } = await import('yaml')
  const lineCounter = new LineCounter()
  const document = parseDocument(text, { lineCounter, prettyErrors: false, schema: scalars })
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line
  const [error] = document.errors
  if (error) throw new ConfigError(lineAt(error.pos[0]), error.message)
  const whole = document.toJS() ?? {}

  return (schema, start = []) => {
    const parsed = schema.safeParse(start.reduce((part, key) => part[key], whole))
    if (parsed.success) return parsed.data
    const [issue] = parsed.error.issues
    const path = [
      ...start,
      ...(issue?.path ?? []),
      ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : []),
    ]
    const ancestors = path.map((_, depth) => document.getIn(path.slice(0, depth + 1), true))
    const line = lineAt(ancestors.findLast(isNode)?.range?.[0])
    const where = path.length > 0 ? `${path.join('.')}: ` : ''
    throw new ConfigError(line, `${where}${issue?.message}`)
  }
}
