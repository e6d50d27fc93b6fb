// What the engine needs of a browser. The desktop has one; without it the tool is not offered.
import type { PageFrame, PointerInput, Size } from '../../../shared/browser.ts'

/** The only way out of a page. */
export interface PageProxy {
  port: number
  username: string
  password: string
}

/** The proxy answers for this name by itself, so a browser can log in before any page loads. */
export const LOGIN_HOST = 'proxy-login.invalid'

export interface PageRequest {
  id: number
  /** Its method and address. */
  name: string
  /** `over` also stands for a stream that stays open by design. */
  stage: 'sent' | 'navigating' | 'answered' | 'over'
  /** A status or Chromium's error. */
  failure?: string
}

export interface PageWindowOptions {
  size: Size
  proxy: PageProxy
  /** An event of the DevTools protocol. */
  onEvent(method: string, params: unknown): void
  onRequest(request: PageRequest): void
  /** `state` has changed. */
  onChange(): void
  /** The page tried something that it may not do. In words for the model. */
  onRefusal(note: string): void
  onCrash(): void
}

/** One page in a session of its own, drawn off the screen. */
export interface PageWindow {
  readonly state: { url: string; title: string; isLoading: boolean; canGoBack: boolean }
  /** A command of the DevTools protocol. */
  send(method: string, params?: object): Promise<unknown>
  stop(): void
  goBack(): void
  resize(size: Size): void
  /** The person's pointer. */
  point(input: PointerInput): void
  /** The picture once it is newer than `after`. Null if none comes soon. */
  frame(after: number): Promise<PageFrame | null>
  close(): void
}

export type OpenPageWindow = (options: PageWindowOptions) => Promise<PageWindow>

/** What a page may reach, as the gate decides it. */
export interface PageAccess {
  readonly proxy: PageProxy
  /** Whether the person is being asked about a host. No time limit runs meanwhile. */
  readonly isAsking: boolean
  /** Forgets the hosts that were denied and, for another site, those that were allowed. */
  beginVisit(url: string): void
  /** What was denied or unreachable since the last time, in words for the model. */
  takeNotes(): string[]
  withdrawQuestions(): void
  close(): void
}
