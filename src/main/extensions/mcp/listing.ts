import type { Client, RequestOptions } from '@modelcontextprotocol/client'
import { z } from 'zod'

const MAX_PAGES = 64

const description = z.string().catch('')
/** Looser than the protocol: the client's own check refuses a whole list for one odd schema. */
const listedTool = z.object({
  name: z.string().min(1),
  description,
  inputSchema: z.record(z.string(), z.unknown()).catch({}),
})
export type ListedTool = z.infer<typeof listedTool>

const listedPrompt = z.object({
  name: z.string().min(1),
  description,
  arguments: z.array(z.object({ name: z.string(), required: z.boolean().catch(false) })).catch([]),
})
export type ListedPrompt = z.infer<typeof listedPrompt>

const listedResource = z.object({
  uri: z.string().optional(),
  uriTemplate: z.string().optional(),
  name: description,
  description,
})

const LISTS = {
  tools: 'tools/list',
  prompts: 'prompts/list',
  resources: 'resources/list',
  resourceTemplates: 'resources/templates/list',
}

async function listAll<Item>(
  client: Client,
  key: keyof typeof LISTS,
  item: z.ZodType<Item>,
  limits: RequestOptions,
): Promise<Item[]> {
  const page = z.looseObject({ nextCursor: z.string().nullish() })
  const items: unknown[] = []
  let params: { cursor: string } | undefined
  for (let count = 0; count < MAX_PAGES; count++) {
    const answer = await client.request({ method: LISTS[key], params }, page, limits)
    items.push(...z.array(z.unknown()).parse(answer[key]))
    if (!answer.nextCursor || answer.nextCursor === params?.cursor) break
    params = { cursor: answer.nextCursor }
  }
  return items.flatMap((one) => item.safeParse(one).data ?? [])
}

/** What a server has. */
export interface Listing {
  instructions: string
  tools: ListedTool[]
  prompts: ListedPrompt[]
  hasResources: boolean
}

export async function listingOf(client: Client, limits: RequestOptions): Promise<Listing> {
  const has = client.getServerCapabilities() ?? {}
  const [tools, prompts] = await Promise.all([
    has.tools ? listAll(client, 'tools', listedTool, limits) : [],
    // Some servers claim prompts and do not answer for them.
    has.prompts
      ? listAll(client, 'prompts', listedPrompt, { ...limits, timeout: 3000 }).catch(() => [])
      : [],
  ])
  const instructions = client.getInstructions()?.trim() ?? ''
  return { instructions, tools, prompts, hasResources: has.resources !== undefined }
}

/** One line for each resource and each template. */
export async function resourcesOf(client: Client, limits: RequestOptions): Promise<string> {
  const resources = await listAll(client, 'resources', listedResource, limits)
  const templates = await listAll(client, 'resourceTemplates', listedResource, limits).catch(
    () => [],
  )
  const lines = [...resources, ...templates].map(({ uri, uriTemplate, name, description }) =>
    [uri ?? uriTemplate, name, description].filter(Boolean).join(' — '),
  )
  return lines.join('\n') || 'The server has no resources.'
}
