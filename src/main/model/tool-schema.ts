// MCP servers write any JSON Schema, and each provider takes a part of it. One tool outside that
// part fails the whole request.
import type { ToolSpec } from '../../shared/models.ts'

type Schema = Record<string, unknown>

const UNIONS = ['anyOf', 'oneOf']
const NOT_AT_ROOT = [...UNIONS, 'allOf', '$ref', 'enum', 'const', 'not', 'if', 'then', 'else']
const HOLDS_SCHEMAS = [...UNIONS, 'allOf', 'items', 'prefixItems', 'additionalProperties', 'not']
const HOLDS_NAMED_SCHEMAS = ['properties', 'patternProperties', '$defs', 'definitions']
/** What describes a value whichever of its types it has. */
const ANNOTATIONS = ['title', 'description', 'default']

const isSchema = (value: unknown): value is Schema =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])
const entriesOf = (value: unknown) => Object.entries(isSchema(value) ? value : {})
const keeping = (schema: Schema, isKept: (key: string) => boolean): Schema =>
  Object.fromEntries(Object.entries(schema).filter(([key]) => isKept(key)))

/** Gemini takes no list of types, Moonshot no type beside a union, and OpenAI no array without items. */
function fitPart(part: unknown): unknown {
  if (Array.isArray(part)) return part.map(fitPart)
  if (!isSchema(part)) return part
  const union = UNIONS.find((key) => Array.isArray(part[key]))
  if (union && part.type !== undefined) {
    const { type, ...rest } = part
    const { items } = part
    const typed = listOf(part[union]).map((one) => (isSchema(one) ? { type, items, ...one } : one))
    return fitPart({ ...rest, [union]: typed })
  }
  if (Array.isArray(part.type)) {
    const rules = keeping(part, (key) => !ANNOTATIONS.includes(key))
    const anyOf = part.type.map((type) => (type === 'null' ? { type } : { ...rules, type }))
    return fitPart({ ...keeping(part, (key) => ANNOTATIONS.includes(key)), anyOf })
  }
  const fitted = { ...part }
  for (const key of HOLDS_SCHEMAS) if (key in part) fitted[key] = fitPart(part[key])
  for (const key of HOLDS_NAMED_SCHEMAS.filter((name) => name in part)) {
    const named = entriesOf(part[key]).map(([name, one]) => [name, fitPart(one)])
    fitted[key] = Object.fromEntries(named)
  }
  if (Array.isArray(fitted.items)) fitted.items = { anyOf: fitted.items }
  if (part.type === 'array') fitted.items ??= {}
  // Draft 3 marked a property itself as required, and draft 4 a bound as exclusive.
  for (const key of ['required', 'exclusiveMinimum', 'exclusiveMaximum']) {
    if (typeof fitted[key] === 'boolean' || fitted[key] === null) delete fitted[key]
  }
  return fitted
}

/** The arguments that an object may have, each with its possible schemas, and those that it must. */
interface Shape {
  properties: [string, unknown][]
  required: string[]
  /** For each union, what each of its forms requires. */
  choices: string[][][]
}

function shapeOf(part: unknown, root: Schema, followed: Set<string>): Shape {
  if (!isSchema(part)) return { properties: [], required: [], choices: [] }
  const parts = [...listOf(part.allOf)]
  const { $ref: pointer } = part
  if (typeof pointer === 'string' && !followed.has(pointer)) {
    followed.add(pointer)
    const path = pointer.split('/').slice(1)
    parts.push(path.reduce<unknown>((at, key) => (isSchema(at) ? at[key] : undefined), root))
  }
  const shapesOf = (list: unknown[]) => list.map((one) => shapeOf(one, root, followed))
  const all = shapesOf(parts)
  const unions = UNIONS.map((key) => shapesOf(listOf(part[key])))
  const inEvery = (forms: Shape[]) =>
    forms[0]?.required.filter((name) => forms.every(({ required }) => required.includes(name)))
  return {
    properties: [
      ...entriesOf(part.properties),
      ...[...all, ...unions.flat()].flatMap(({ properties }) => properties),
    ],
    required: [
      ...listOf(part.required).map(String),
      ...all.flatMap(({ required }) => required),
      ...unions.flatMap((forms) => inEvery(forms) ?? []),
    ],
    choices: [
      ...all.flatMap(({ choices }) => choices),
      ...unions.map((forms) => forms.map(({ required }) => required)),
    ],
  }
}

/** Every provider wants one plain object at the root. What that cannot say is said in words. */
function flattened(root: Schema): Schema {
  const { properties, required, choices } = shapeOf(root, root, new Set())
  const forms = new Map<string, Map<string, unknown>>()
  for (const [name, one] of properties) {
    const known = forms.get(name) ?? new Map<string, unknown>()
    // An empty schema only mentions the name.
    if (entriesOf(one).length > 0) known.set(JSON.stringify(one), one)
    forms.set(name, known)
  }
  const merged = [...forms].map(([name, known]) => {
    const anyOf = [...known.values()]
    return [name, anyOf.length > 1 ? { anyOf } : (anyOf[0] ?? {})]
  })
  const advice = choices
    .filter((sets) => sets.length > 1 && sets.every((names) => names.length > 0))
    .map((sets) => `Give ${sets.map((names) => `(${names.join(', ')})`).join(' or ')}.`)
  const own = typeof root.description === 'string' ? root.description : ''
  const description = [own, ...advice].join(' ').trim()
  return {
    ...keeping(root, (key) => !NOT_AT_ROOT.includes(key)),
    ...(description && { description }),
    properties: Object.fromEntries(merged),
    required: [...new Set(required)].filter((name) => forms.has(name)),
  }
}

/** The schema in the part of JSON Schema that all providers share. The server still checks the call. */
export function fitSchema(schema: ToolSpec['parameters']): ToolSpec['parameters'] {
  const root = NOT_AT_ROOT.some((key) => key in schema) ? flattened(schema) : schema
  return fitPart({ ...root, type: 'object', properties: root.properties ?? {} }) as Schema
}
