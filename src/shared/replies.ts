import type { Entry } from './log.ts'
import type { LiveReply } from './conversation.ts'
import type { Block } from './models.ts'

/** What a reply says, without its thinking and its calls. */
export const textIn = (blocks: readonly Block[]): string =>
  blocks.map((block) => (block.type === 'text' ? block.text : '')).join('')

/** A live reply with more of it added. */
export const extendReply = (
  reply: LiveReply | null | undefined,
  more: Partial<LiveReply>,
): LiveReply => ({
  thinking: (reply?.thinking ?? '') + (more.thinking ?? ''),
  text: (reply?.text ?? '') + (more.text ?? ''),
  calls: [...(reply?.calls ?? []), ...(more.calls ?? [])],
})

/** Whether the replaced reply `seq` can come back: only other replies have followed it. */
export const canRestore = (branch: readonly Entry[], seq: number): boolean =>
  branch
    .slice(branch.findLastIndex((entry) => entry.seq <= seq) + 1)
    .every(({ type }) => type !== 'user' && type !== 'result' && type !== 'compaction')
