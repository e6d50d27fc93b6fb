// What the model is told of the servers' tools: all of it while that is little, and otherwise the
// names alone. The head of the request never changes for a definition that the model asks for.
import { z } from 'zod'
import { CALL_BY_NAME } from '../../../shared/call-by-name.ts'
import { defineTool, type Tool } from '../../tools/tool.ts'
import { fingerprintOf } from './config.ts'
import { shortened } from './output.ts'

const MAX_LISTED_TOOLS = 50
const MAX_LISTED_BYTES = 40_000
const NAMES_BYTES = 3800
const MAX_DEFINITIONS = 8
const MAX_NAMED_MATCHES = 300

export interface Offering {
  name: string
  instructions: string
  tools: readonly Tool[]
}

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value))
const aboutServer = ({ name, instructions }: Offering): string =>
  `The ${name} server says of its tools:\n${instructions}`

/** A server's instructions go with its first tool: they deserve no more trust than a description. */
function withInstructions(server: Offering): readonly Tool[] {
  const [first, ...others] = server.tools
  if (!first || !server.instructions) return server.tools
  const description = `${first.spec.description}\n\n${aboutServer(server)}`
  return [{ ...first, spec: { ...first.spec, description } }, ...others]
}

function namesOf({ name, tools }: Offering, bytes: number): string {
  const prefix = `mcp__${name}__`
  const names: string[] = []
  let left = bytes - bytesOf(`${prefix}: and 1000 more`)
  for (const { spec } of tools) {
    const short = spec.name.replace(prefix, '')
    left -= short.length + 1
    if (left < 0) break
    names.push(short)
  }
  const more = tools.length - names.length
  return `${prefix}: ${names.join(' ')}${more > 0 ? ` and ${more} more` : ''}`
}

/** What a server with few tools leaves of its share goes to the larger ones. */
function allNames(servers: readonly Offering[]): string {
  let left = NAMES_BYTES
  return servers
    .toSorted((one, other) => one.tools.length - other.tools.length)
    .flatMap((server, index) => {
      const line = namesOf(server, left / (servers.length - index))
      left -= bytesOf(line)
      return left < 0 ? [] : line
    })
    .join('\n')
}

/** The tools that the query names, or else those that have its words, the best first. */
function search(tools: readonly Tool[], query: string): { found: Tool[]; isExact: boolean } {
  const words = query
    .toLowerCase()
    .split(/[\s,;]+/)
    .filter(Boolean)
  const isNamed = ({ spec }: Tool, word: string) =>
    `__${spec.name.toLowerCase()}`.endsWith(`__${word}`)
  if (words.length > 0 && words.every((word) => tools.some((tool) => isNamed(tool, word)))) {
    return {
      found: tools.filter((tool) => words.some((word) => isNamed(tool, word))),
      isExact: true,
    }
  }
  const scoreOf = (tool: Tool): number =>
    words.reduce((sum, word) => {
      const has = (text: string) => Number(text.toLowerCase().includes(word))
      return (
        sum +
        10 * Number(isNamed(tool, word)) +
        3 * has(tool.spec.name) +
        has(tool.spec.description)
      )
    }, 0)
  const found = tools
    .map((tool) => ({ tool, score: scoreOf(tool) }))
    .filter(({ score }) => score > 0 || words.length === 0)
    .sort((one, other) => other.score - one.score)
  return { found: found.map(({ tool }) => tool), isExact: false }
}

function definitions(servers: readonly Offering[], query: string): string {
  const { found, isExact } = search(
    servers.flatMap(({ tools }) => tools),
    query,
  )
  if (found.length === 0) return "No tool matches. Try other words, or a server's name."
  const shown = isExact ? found : found.slice(0, MAX_DEFINITIONS)
  const others = found.slice(shown.length, MAX_NAMED_MATCHES).map(({ spec }) => spec.name)
  return [
    ...servers
      .filter(
        ({ instructions, tools }) => instructions && shown.some((tool) => tools.includes(tool)),
      )
      .map(aboutServer),
    ...shown.map(({ spec }) => JSON.stringify(spec)),
    ...(others.length > 0 ? [`Also matching: ${others.join(' ')}`] : []),
  ].join('\n\n')
}

function onDemand(servers: readonly Offering[]): Tool[] {
  const find = defineTool({
    name: 'mcp_find',
    description: `Get the definitions of MCP tools, by their names or by keywords. Do so before you call one with ${CALL_BY_NAME}. The tools, after their prefix:\n${allNames(servers)}`,
    input: z.object({ query: z.string() }),
    isConcurrent: true,
    prepare: ({ query }, { shell }) => ({
      effects: [],
      run: async () => ({ text: await shortened(definitions(servers, query), shell) }),
    }),
  })
  const call: Tool = {
    spec: {
      name: CALL_BY_NAME,
      description: 'Call an MCP tool by its full name.',
      parameters: {
        type: 'object',
        properties: {
          name: { type: 'string' },
          arguments: { type: 'object', additionalProperties: true },
        },
        required: ['name', 'arguments'],
      },
    },
    // The gate has turned every well-formed call into one of the tool that it names.
    prepare: () =>
      Promise.reject(
        new Error(
          "Give the tool's full name, which begins with mcp__, and its arguments as an object.",
        ),
      ),
  }
  const source = `on demand ${fingerprintOf(servers.map(({ tools }) => tools[0]?.source))}`
  return [find, call].map((tool) => ({ ...tool, source }))
}

const unlisted = (tool: Tool): Tool => ({ ...tool, isUnlisted: true })

export function offer(all: readonly Offering[]): Tool[] {
  const servers = all.filter(({ tools }) => tools.length > 0)
  if (servers.length === 0) return []
  const specs = servers.flatMap(({ tools }) => tools.map(({ spec }) => spec))
  // Either way both kinds can be called, since an older conversation may have been told of the other.
  const tools =
    specs.length <= MAX_LISTED_TOOLS && bytesOf(specs) <= MAX_LISTED_BYTES
      ? [...servers.flatMap(withInstructions), ...onDemand(servers).map(unlisted)]
      : [...onDemand(servers), ...servers.flatMap((server) => server.tools.map(unlisted))]
  // A provider refuses a whole request in which two tools share a name.
  return [...new Map(tools.map((tool) => [tool.spec.name, tool])).values()]
}

/** Whoever may use one of the servers' tools keeps the two through which it is found and called. */
export function usableOf(tools: readonly Tool[], mayUse: (tool: Tool) => boolean): Tool[] {
  const isServers = ({ spec }: Tool): boolean => spec.name.startsWith('mcp__')
  const usable = new Set(tools.filter((tool) => isServers(tool) && mayUse(tool)))
  return usable.size > 0 ? tools.filter((tool) => usable.has(tool) || !isServers(tool)) : []
}
