import { z } from 'zod'
import { codeOf } from '../../shared/phrase.ts'
import type { PageRequest } from '../files/read/line-page.ts'
import { errorText } from './english.ts'
import { pageOfText, showDocument } from './show-document.ts'
import { defineTool, RESULT_CAP, type ToolContext, type ToolOutput } from './tool.ts'
import { hostOf, portOf } from './browser/address.ts'
import { type WebAccess, webAddress } from './web/access.ts'
import type { Fetched } from './web/fetched.ts'

const ROOM_FOR_NOTES = 1000
const ROOM_FOR_ERROR_PAGE = 3000
const MAX_KEPT = 3
const KEPT_MS = 10 * 60_000

function keep({ recent }: WebAccess, url: string, fetched: Fetched): void {
  recent.delete(url)
  recent.set(url, fetched)
  for (const old of [...recent.keys()].slice(0, -MAX_KEPT)) recent.delete(old)
  setTimeout(forget, KEPT_MS, recent, url, new WeakRef(fetched)).unref()
}

function forget(recent: WebAccess['recent'], url: string, fetched: WeakRef<Fetched>): void {
  if (recent.get(url) === fetched.deref()) recent.delete(url)
}

async function fetchAnew(url: URL, isAllowed: boolean, web: WebAccess, signal: AbortSignal) {
  const [{ download }, { fetchedFrom }] = await Promise.all([
    import('./web/download.ts'),
    import('./web/fetched.ts'),
  ])
  try {
    const fetched = await fetchedFrom(await download(url, isAllowed, web, signal), signal)
    if (fetched.status < 300) keep(web, url.href, fetched)
    return fetched
  } catch (error) {
    const cause = errorText(error).replace(/\.$/, '') || codeOf(error)
    throw new Error(`Cannot fetch ${url.href}: ${cause}.`, { cause: error })
  }
}

async function show(
  { content }: Fetched,
  request: PageRequest,
  context: ToolContext,
  signal: AbortSignal,
): Promise<ToolOutput> {
  if ('text' in content)
    return { text: content.text ? pageOfText(content.text, request) : '(It is empty.)' }
  if ('document' in content) return showDocument(content.document, request, context, signal)
  if (!context.fitImage) throw new Error('That is an image, and this model takes no images.')
  return { text: 'An image.', images: [await context.fitImage(content.image)] }
}

const count = z.int().optional()

export const webFetch = defineTool({
  name: 'web_fetch',
  description: 'Read a web page as Markdown, paged like read_file.',
  input: z.object({ url: z.string(), offset: count, limit: count, column: count }),

  async prepare(input, context) {
    const { web } = context
    const url = webAddress(input.url.trim())
    const [offset, column] = [Math.max(input.offset ?? 1, 1), Math.max(input.column ?? 1, 1)]
    const limit = Math.max(input.limit ?? Infinity, 1)
    const kept = offset > 1 || column > 1 ? web.recent.get(url.href) : undefined
    const [host, port] = [hostOf(url), portOf(url)]
    const isFree = kept !== undefined || (await web.isOwnServer(host, port))
    return {
      effects: isFree ? [] : [{ kind: 'network', host, port, url: url.href }],
      async run({ signal }) {
        const fetched = kept ?? (await fetchAnew(url, !isFree, web, signal))
        const isError = fetched.status >= 300
        const heading = `${fetched.url}${isError ? ` answered with status ${fetched.status}.` : ''}\n`
        const request = isError
          ? { offset: 1, column: 1, limit, room: ROOM_FOR_ERROR_PAGE }
          : { offset, column, limit, room: RESULT_CAP - ROOM_FOR_NOTES - heading.length }
        const output = await show(fetched, request, context, signal)
        return { ...output, isError, text: heading + output.text }
      },
    }
  },
})
