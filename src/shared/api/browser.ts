import { z } from 'zod'
import {
  type PageElement,
  type PageFrame,
  pageInput,
  pagePoint,
  type PageState,
  pageWidth,
} from '../browser.ts'
import type { Image } from '../models.ts'
import { takes } from './channel.ts'

const conversation = z.strictObject({ conversationId: z.uuid() })

export const browserRequests = {
  /** Null while the conversation has not used the browser. */
  'browser:state': takes(conversation).returns<PageState | null>(),
  'browser:go': takes(conversation.extend({ address: z.string().max(8192) })).returns(),
  'browser:back': takes(conversation).returns(),
  'browser:width': takes(conversation.extend({ width: pageWidth })).returns(),
  /** Throws the page away, with its cookies and the hosts that were allowed for it. */
  'browser:discard': takes(conversation).returns(),
  /** Waits for a picture newer than `after`. Null if none comes within a second. */
  'browser:frame': takes(conversation.extend({ after: z.number() })).returns<PageFrame | null>(),
  'browser:input': takes(conversation.extend({ input: pageInput })).returns(),
  'browser:element': takes(conversation.extend({ at: pagePoint })).returns<PageElement | null>(),
  'browser:pick': takes(conversation.extend({ at: pagePoint })).returns<
    (PageElement & { image: Image }) | null
  >(),
}

export interface BrowserEvents {
  'browser:changed': { conversationId: string; state: PageState }
}
