import { ConfigError } from './config-files.ts'
import type { Reader } from './yaml.ts'

/** Parses TOML. A mistake in a value is put at the line of the table that holds it. */
export async function parseToml(text: string): Promise<Reader> {
  const { parse, TomlError } = await import('smol-toml')
  let whole: unknown
  try {
    whole = parse(text)
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    throw new ConfigError(error.line, error.message.split('\n')[0] ?? '')
  }
  return (schema, start = []) => {
    const parsed = schema.safeParse(start.reduce((part, key) => Object(part)[key], whole))
    if (parsed.success) return parsed.data
    const [issue] = parsed.error.issues
    const header = `[${start.join('.')}]`
    const index = text
      .split('\n')
      .findIndex((line) => line.replaceAll(/["'\s]/g, '').startsWith(header))
    const where = [...start, ...(issue?.path ?? [])].join('.')
    throw new ConfigError(Math.max(index + 1, 1), `${where}: ${issue?.message}`)
  }
}
