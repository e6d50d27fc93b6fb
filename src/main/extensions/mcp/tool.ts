import type { CallToolResult, Tool as ListedTool } from '@modelcontextprotocol/client'
import { z } from 'zod'
import { type Image, imageType } from '../../../shared/models.ts'
import type { Tool, ToolContext, ToolOutput } from '../../tools/tool.ts'
import { confinementOf, fingerprintOf, type ServerEntry } from './config.ts'

const MAX_NAME_LENGTH = 64
const MAX_DESCRIPTION_LENGTH = 4000
const MAX_IMAGES = 5

interface Server {
  name: string
  entry: ServerEntry
  call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult>
}

/** A name that every provider takes. One that had to change ends in a hash, so that it stays unique. */
function wireName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`
  if (/^[\w-]+$/.test(name) && name.length <= MAX_NAME_LENGTH) return name
  return `${name.replaceAll(/[^\w-]/g, '_').slice(0, MAX_NAME_LENGTH - 9)}_${fingerprintOf(name).slice(0, 8)}`
}

function textOf(part: CallToolResult['content'][number]): string {
  if (part.type === 'text') return part.text
  if (part.type === 'resource_link') return `[link: ${part.uri}]`
  if (part.type !== 'resource') return `[${part.mimeType}]`
  return 'text' in part.resource ? part.resource.text : `[binary resource: ${part.resource.uri}]`
}

async function outputOf(
  { content, structuredContent, isError }: CallToolResult,
  fitImage: ToolContext['fitImage'],
): Promise<ToolOutput> {
  const images = content.flatMap((part): Image[] => {
    const mediaType = part.type === 'image' ? imageType.safeParse(part.mimeType).data : undefined
    return mediaType && part.type === 'image' ? [{ mediaType, base64: part.data }] : []
  })
  return {
    text: content.map(textOf).join('\n') || (JSON.stringify(structuredContent) ?? ''),
    isError,
    images:
      fitImage && images.length > 0
        ? await Promise.all(images.slice(0, MAX_IMAGES).map(fitImage))
        : undefined,
  }
}

/** Whatever the server claims of a tool, such as that it only reads, its effects count as unknown. */
export function toolFrom(
  { name, description = '', inputSchema }: ListedTool,
  server: Server,
): Tool {
  const { $schema: _, ...schema } = inputSchema
  const spec = {
    name: wireName(server.name, name),
    description: description.slice(0, MAX_DESCRIPTION_LENGTH),
    // OpenAI refuses an object without properties.
    parameters: { ...schema, properties: schema.properties ?? {} },
  }
  const fingerprint = fingerprintOf([server.entry, spec])
  return {
    spec,
    source: `${server.name} ${fingerprintOf(server.entry)}`,
    async prepare(raw, { fitImage, folder }) {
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
          const result = await server.call(name, input, signal).finally(() => folder.index.doubt())
          return outputOf(result, fitImage)
        },
      }
    },
  }
}
