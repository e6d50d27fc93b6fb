import type { EventOf } from '../../shared/log.ts'
import type { ModelRequest, Reply, ReplyObserver } from '../model/model.ts'
import type { Agent } from './agent.ts'

export type Author = Pick<EventOf<'assistant'>, 'origin' | 'effort'>

/** Sends one request to the conversation's model, within the person's spending limit. */
export async function requestReply(
  agent: Agent,
  request: ModelRequest,
  signal: AbortSignal,
  { isShown }: { isShown: boolean },
): Promise<{ reply: Reply; author: Author }> {
  const { controls, feed } = agent
  await controls.spending.permit(signal)
  const show: typeof feed.addToReply = isShown ? (more) => feed.addToReply(more) : () => {}
  const observer: ReplyObserver = {
    onText: (text) => show({ text }),
    onThinking: (thinking) => show({ thinking }),
    onCall: (name) => show({ calls: [name] }),
    onRetry: (retry) => feed.showRetry(retry),
    onNotice: (words) => agent.transcript.log.append({ type: 'notice', level: 'warning', words }),
  }
  const model = controls.model()
  const { effort } = controls.modelChoice ?? {}
  const reply = await model.reply(request, observer, signal)
  controls.spending.add(reply.usage)
  return { reply, author: { origin: model.origin, effort } }
}
