import type { Client, RequestOptions } from '@modelcontextprotocol/client'
import { z } from 'zod'
import type { Tool } from '../../tools/tool.ts'
import { confinementOf, fingerprintOf, type ServerEntry } from './config.ts'
import { type ListedTool, type Listing, resourcesOf } from './listing.ts'
import { type CallResult, callResult, outputOf, resourceResult } from './output.ts'

const MAX_NAME_LENGTH = 64
const MAX_DESCRIPTION_LENGTH = 4000
const MAX_INSTRUCTIONS_LENGTH = 2000

export type Ask<Answer> = (client: Client, limits: RequestOptions) => Promise<Answer>

interface Server {
  name: string
  entry: ServerEntry
  ask<Answer>(ask: Ask<Answer>, signal: AbortSignal): Promise<Answer>
}

/** A name that every provider takes. One that had to change ends in a hash, so that it stays unique. */
export function wireName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`
  if (/^[\w-]+$/.test(name) && name.length <= MAX_NAME_LENGTH) return name
  return `${name.replaceAll(/[^\w-]/g, '_').slice(0, MAX_NAME_LENGTH - 9)}_${fingerprintOf(name).slice(0, 8)}`
}

/** Whatever the server claims of a tool, such as that it only reads, its effects count as unknown. */
function toolFrom(
  { name, description, inputSchema }: ListedTool,
  server: Server,
  askWith: (input: Record<string, unknown>) => Ask<CallResult>,
): Tool {
  const { $schema: _, ...schema } = inputSchema
  const spec = {
    name: wireName(server.name, name),
    description: description.slice(0, MAX_DESCRIPTION_LENGTH),
    // Saved rules hold a hash of this, so its keys keep their order.
    parameters: {
      type: 'object',
      ...('properties' in schema && { properties: {} }),
      ...('required' in schema && { required: [] }),
      ...schema,
      ...(!schema.properties && { properties: {} }),
    },
  }
  const fingerprint = fingerprintOf([server.entry, spec])
  return {
    spec,
    source: `${server.name} ${fingerprintOf(server.entry)}`,
    async prepare(raw, context) {
      const input = z.record(z.string(), z.unknown()).safeParse(raw).data
      if (!input) throw new Error('The arguments must be a JSON object.')
      const confinement = confinementOf(server.entry)
      return {
        effects: [
          {
            kind: 'unknown',
            name: spec.name,
            fingerprint,
            server: server.name,
            input,
            confinement,
          },
        ],
        run: async ({ signal }) => {
          const result = await server
            .ask(askWith(input), signal)
            .finally(() => context.folder.index.doubt())
          return outputOf(result, context)
        },
      }
    },
  }
}

const RESOURCE_TOOL: ListedTool = {
  name: 'resources',
  description: "Read one of this server's resources. Without uri, list them.",
  inputSchema: { properties: { uri: { type: 'string' } } },
}

const readResource =
  ({ uri }: Record<string, unknown>): Ask<CallResult> =>
  async (client, limits) =>
    uri
      ? client.request({ method: 'resources/read', params: { uri } }, resourceResult, limits)
      : { content: [{ type: 'text', text: await resourcesOf(client, limits) }] }

export const instructionsOf = ({ instructions }: Listing): string =>
  instructions.slice(0, MAX_INSTRUCTIONS_LENGTH)

export function toolsOf(listing: Listing, server: Server): Tool[] {
  const { enabledTools, disabledTools } = server.entry
  const isWanted = ({ name }: ListedTool): boolean =>
    (enabledTools?.includes(name) ?? true) && !disabledTools?.includes(name)
  const tools = listing.tools.filter(isWanted).map((listed) =>
    toolFrom(listed, server, (input) => (client, limits) => {
      const params = { name: listed.name, arguments: input }
      return client.request({ method: 'tools/call', params }, callResult, limits)
    }),
  )
  const isTaken = listing.tools.some(({ name }) => name === RESOURCE_TOOL.name)
  const forResources = { ...RESOURCE_TOOL, ...(isTaken && { name: 'mcp_resources' }) }
  if (listing.hasResources && isWanted(forResources))
    tools.push(toolFrom(forResources, server, readResource))
  return tools
}
