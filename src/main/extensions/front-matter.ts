import { z } from 'zod'
import { ConfigError } from './config-files.ts'
import { parseYaml } from './yaml.ts'

const FIELD = /^([\w-]+)\s*:(.*)$/
const CONTINUES = /^(\s|-\s|[\]#]|$)/
/** Commas part the items, unless they are inside brackets or quotes. */
const ITEM = /(?:\{[^}]*\}|\([^)]*\)|"[^"]*"|[^,\n])+/g

const parsedValue = z.object({ value: z.union([z.string(), z.array(z.string())]) })

/** A Markdown file's head, read as other agents read it: what is not YAML counts as it stands. */
export interface FrontMatter {
  body: string
  has(key: string): boolean
  text(key: string): string | undefined
  list(key: string): string[] | undefined
  flag(key: string): boolean | undefined
}

function fieldsIn(lines: string[], firstLine: number): Map<string, string> {
  const fields = new Map<string, string>()
  let key: string | undefined
  for (const [index, line] of lines.entries()) {
    const [, name, value = ''] = FIELD.exec(line) ?? []
    if (name) fields.set((key = name), value)
    // A long description often runs on without an indent.
    else if (key && (key === 'description' || CONTINUES.test(line))) {
      if (!line.startsWith('#')) fields.set(key, `${fields.get(key)}\n${line}`)
    } else if (!/^\s*(#|$)/.test(line))
      throw new ConfigError(firstLine + index, 'Write this line as name: value')
  }
  return fields
}

async function valueOf(key: string, source: string): Promise<string | string[]> {
  const typed = source.trim()
  if (/^(["'|>[]|-\s)/.test(typed)) {
    const value = await parseYaml(`value: ${source}`)
      .then((read) => read(parsedValue).value)
      .catch(() => undefined)
    if (value !== undefined) return value
  }
  // `fixes #12` is no comment there.
  return key === 'description' ? typed : typed.replaceAll(/(^|\s)#.*/g, '')
}

const itemsIn = (text: string): string[] =>
  (text.replace(/^\[([^]*)\]$/, '$1').match(ITEM) ?? [])
    .map((item) => item.trim().replaceAll(/^-\s+|["']/g, ''))
    .filter(Boolean)

export async function parseFrontMatter(source: string): Promise<FrontMatter> {
  const lines = source.split('\n')
  const isFence = (line = '') => line.trimEnd() === '---'
  const start = lines.findIndex((line) => line.trim())
  const hasHead = isFence(lines[start])
  const end = hasHead ? lines.findIndex((line, at) => at > start && isFence(line)) : -1
  if (hasHead && end < 0) throw new ConfigError(start + 1, 'No second line of --- ends this head')
  const typed = fieldsIn(hasHead ? lines.slice(start + 1, end) : [], start + 2)
  const values = new Map<string, string | string[]>()
  for (const [key, value] of typed) values.set(key, await valueOf(key, value))

  const text = (key: string): string | undefined => {
    const value = values.get(key)
    return (Array.isArray(value) ? typed.get(key) : value)?.replaceAll(/\s+/g, ' ').trim()
  }
  return {
    body: lines
      .slice(end + 1)
      .join('\n')
      .trim(),
    has: (key) => values.has(key),
    text: (key) => text(key) || undefined,
    list(key) {
      const value = values.get(key)
      return Array.isArray(value) ? value : value ? itemsIn(value) : undefined
    },
    flag: (key) => z.stringbool().safeParse(text(key)).data,
  }
}
