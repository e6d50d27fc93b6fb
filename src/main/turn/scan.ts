import type { Entry, EventOf } from '../../shared/log.ts'
import type { ToolCall } from '../../shared/models.ts'
import { clip } from '../../shared/text.ts'
import type { Source } from '../secrets/secrets.ts'
import { errorText } from '../tools/english.ts'
import { RESULT_CAP } from '../tools/tool.ts'
import type { Agent } from './agent.ts'

/** Far more than is sent, because a secret that the cap cuts in two would not be recognised. */
const MAX_SCANNED = 20 * RESULT_CAP
const WITHHELD =
  'This was withheld because it holds a secret that the user does not want sent. Go on without it, and do not try to read the secret another way.'

type Output = Omit<EventOf<'result'>, 'type' | 'callId'>

/** What of `text` may leave for the provider, if any. The person is asked about each new secret. */
function screen(
  agent: Agent,
  text: string,
  { name, ...source }: Source & { name: string },
  signal: AbortSignal,
): Promise<string | null> {
  const origin = source.isMessage ? 'message' : source.fileName ? 'file' : undefined
  return agent.project.secrets.screen(
    text,
    async (secrets) => {
      const question = { kind: 'secret', source: name, origin, secrets } as const
      const reply = await agent
        .ask({ question, cautions: [], suggestions: [] }, signal)
        .catch(() => null)
      if (!reply) return null
      const answer = reply.action !== 'approve' ? 'withhold' : reply.unmasked ? 'reveal' : 'mask'
      const labels = secrets.map(({ label }) => label)
      agent.transcript.log.append({ type: 'secret', source: name, labels, answer })
      return answer
    },
    source,
  )
}

/** The text of a file as the model gets it. */
export async function scan(
  agent: Agent,
  text: string,
  name: string,
  signal: AbortSignal,
): Promise<string> {
  return (await screen(agent, text, { name, fileName: name }, signal)) ?? WITHHELD
}

/** All that was logged after the model's last reply, none of which it has been sent. */
function sinceReply({ transcript: { log } }: Agent): readonly Entry[] {
  return log.branch.slice(log.branch.findLastIndex(({ type }) => type === 'assistant') + 1)
}

/** A tool's output as the model gets it: scanned, capped and never empty. */
export async function scanResult(
  agent: Agent,
  call: ToolCall,
  output: Output,
  signal: AbortSignal,
): Promise<Output> {
  const effects = sinceReply(agent).flatMap((entry) =>
    entry.type === 'decision' && entry.callId === call.id && entry.isAllowed ? entry.effects : [],
  )
  let why = WITHHELD
  const source = { name: call.name, effects }
  const text = await screen(agent, clip(output.text, MAX_SCANNED), source, signal).catch(
    (error) => {
      why = `The result was withheld, because it could not be scanned for secrets: ${errorText(error)}`
      return null
    },
  )
  if (text !== null) return { ...output, text: clip(text, RESULT_CAP).trimEnd() || '(no output)' }
  return { ...output, text: why, images: undefined }
}
