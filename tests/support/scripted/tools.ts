const partsOf = (schema) => {
  if (typeof schema !== 'object' || !schema) return []
  const { properties, $defs, items, anyOf, oneOf, allOf } = schema
  const named = Object.values({ ...properties, ...$defs })
  return [schema, ...[named, items, anyOf, oneOf, allOf].flat().flatMap(partsOf)]
}

function schemaFault(schema) {
  if (schema.type !== 'object' || !schema.properties) return 'it must be an object with properties'
  const atRoot = ['oneOf', 'anyOf', 'allOf', 'enum', 'not'].find((key) => key in schema)
  if (atRoot) return `${atRoot} is not supported at the top level`
  for (const part of partsOf(schema)) {
    if (part.type === 'array' && !part.items) return 'array schema missing items'
    if (Array.isArray(part.type)) return 'type is not repeating, cannot start list'
    if (part.type && part.anyOf) return 'when using anyOf, type should be defined in anyOf items'
  }
}

/** All that Claude, OpenAI, Gemini or Moonshot is known to refuse in tools and their results. */
export function toolFault({ tools = [], messages = [] }) {
  for (const [index, tool] of tools.entries()) {
    const { name, input_schema, parameters = input_schema } = tool.function ?? tool
    const fault = /^[\w-]{1,64}$/.test(name) ? parameters && schemaFault(parameters) : 'a bad name'
    if (fault) return `tools.${index}.custom.input_schema: ${fault}`
  }
  const failed = messages.flatMap(({ content }) => content ?? []).filter((block) => block.is_error)
  if (failed.some(({ content }) => content?.some?.(({ type }) => type !== 'text')))
    return 'all content must be type `text` if `is_error` is true'
}
