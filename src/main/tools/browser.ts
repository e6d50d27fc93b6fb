import { z } from 'zod'
import { pageWidth } from '../../shared/browser.ts'
import { pageAction } from '../../shared/effects.ts'
import { defineTool } from './tool.ts'

const input = z.object({
  action: pageAction,
  url: z.string().optional(),
  target: z.string().optional(),
  text: z.string().optional(),
  width: pageWidth.optional(),
  offset: z.int().nonnegative().optional(),
})
export type BrowserInput = z.infer<typeof input>

export const browser = defineTool({
  name: 'browser',
  description:
    'Use a web page or project HTML file. Results show changes, console errors, failed requests. target: a ref from read or a visible name. text: to type, a key, or up/down.',
  input,
  aliases: { ref: 'target', key: 'text', direction: 'text', path: 'url' },
  async prepare(given, context) {
    const lent = context.browser
    if (!lent) throw new Error('There is no browser here.')
    const { prepareBrowserCall } = await import('./browser/calls.ts')
    return prepareBrowserCall({ tab: await lent.tab(), input: given, context, lent })
  },
})
