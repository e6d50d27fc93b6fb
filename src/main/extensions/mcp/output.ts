import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { type Image, imageType } from '../../../shared/models.ts'
import { messageOf } from '../../../shared/phrase.ts'
import { orUndefined } from '../../files/stat.ts'
import type { AgentShell } from '../../shell/agent-shell.ts'
import { OutputFolder } from '../../shell/output-folder.ts'
import { Output } from '../../shell/output.ts'
import { RESULT_CAP, type ToolContext, type ToolOutput } from '../../tools/tool.ts'

const MAX_IMAGES = 5
/** Leaves room for the masks of secrets and the notes on pictures. */
const MAX_TEXT = RESULT_CAP - 2000

const text = z.string().optional().catch(undefined)
const resource = z.object({ uri: text, mimeType: text, text, blob: text })
/** Looser than the protocol, so that one damaged part does not cost the others. */
export const contentPart = z
  .object({ type: text, text, data: text, mimeType: text, uri: text, resource: resource.nullish() })
  .catch({})
type Part = z.infer<typeof contentPart>

export const callResult = z.object({
  content: z.array(contentPart).catch([]),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().optional().catch(undefined),
})
export type CallResult = z.infer<typeof callResult>

export const resourceResult = z
  .object({ contents: z.array(resource) })
  .transform(({ contents }): CallResult => ({
    content: contents.map((one) => ({ type: 'resource', resource: one })),
  }))

export function textOf({ type, text, uri, mimeType, resource }: Part): string {
  if (type === 'text') return text ?? ''
  if (type === 'resource_link') return `[link: ${uri}]`
  if (!resource) return `[${mimeType ?? type ?? 'an unreadable part'}]`
  return resource.text ?? `[binary resource: ${resource.uri}]`
}

function imageIn({ type, data, mimeType, resource }: Part): Image[] {
  const mediaType = imageType.safeParse(resource?.mimeType ?? mimeType).data
  const base64 = type === 'image' ? data : resource?.blob
  // Decoded and encoded anew, since a provider refuses line breaks and stray characters.
  const bytes = Buffer.from(base64?.replace(/^data:[^,]*,/, '') ?? '', 'base64')
  return mediaType && bytes.length > 0 ? [{ mediaType, base64: bytes.toString('base64') }] : []
}

/** Most servers send the same thing twice, as JSON in the text or as the text in one field. */
function repeats(structured: unknown, texts: string[]): boolean {
  const fields = Object.values(Object(structured))
  return texts.some((one) => {
    const parsed = orUndefined(() => JSON.parse(one))
    const isOnlyField =
      fields.length === 1 && (fields[0] === one || isDeepStrictEqual(fields[0], parsed))
    return isOnlyField || isDeepStrictEqual(parsed, structured)
  })
}

function wholeText({ content, structuredContent }: CallResult): string {
  const texts = content.map(textOf)
  if ((structuredContent ?? null) === null || repeats(structuredContent, texts))
    return texts.join('\n')
  const json = JSON.stringify(structuredContent)
  // What goes into a file is paged by lines.
  const data = json.length > MAX_TEXT ? JSON.stringify(structuredContent, null, 1) : json
  return [...texts, data].join('\n')
}

const folders = new WeakMap<AgentShell, OutputFolder>()

/** The beginning and the end of a long text, and the file that holds all of it. */
export async function shortened(whole: string, shell: AgentShell): Promise<string> {
  if (whole.length <= MAX_TEXT) return whole
  const folder = folders.get(shell) ?? new OutputFolder(join(shell.outputDir, 'mcp'))
  folders.set(shell, folder)
  orUndefined(() => mkdirSync(folder.path, { recursive: true, mode: 0o700 }))
  const output = new Output(folder)
  output.push(Buffer.from(whole))
  return output.read(MAX_TEXT, true)
}

export async function outputOf(
  result: CallResult,
  { fitImage, shell }: ToolContext,
): Promise<ToolOutput> {
  const lines = [await shortened(wholeText(result), shell)]
  const given = result.content.flatMap(imageIn)
  const images: Image[] = []
  for (const image of fitImage ? given.slice(0, MAX_IMAGES) : []) {
    await fitImage?.(image).then(
      (fitted) => images.push(fitted),
      (error) => lines.push(`[A picture was left out: ${messageOf(error)}]`),
    )
  }
  if (given.length > MAX_IMAGES) lines.push(`[Only the first ${MAX_IMAGES} pictures are shown.]`)
  return {
    text: lines.join('\n'),
    isError: result.isError,
    images: images.length > 0 ? images : undefined,
  }
}
