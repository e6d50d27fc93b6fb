import { clip } from '../../shared/text.ts'
import { errorText } from '../tools/english.ts'
import { RESULT_CAP } from '../tools/tool.ts'
import type { Agent } from './agent.ts'

/** Far more than is sent, because a secret that the cap cuts in two would not be recognised. */
const MAX_SCANNED = 20 * RESULT_CAP

/** What of `text` may leave for the provider. The person is asked about each secret that is new. */
export function scan(
  agent: Agent,
  text: string,
  source: string,
  signal: AbortSignal,
): Promise<string> {
  return agent.project.secrets.screen(text, async (secrets) => {
    const question = { kind: 'secret' as const, source, secrets }
    const reply = await agent
      .ask({ question, cautions: [], suggestions: [] }, signal)
      .catch(() => null)
    if (!reply) return null
    const answer = reply.action !== 'approve' ? 'withhold' : reply.unmasked ? 'reveal' : 'mask'
    const labels = secrets.map(({ label }) => label)
    agent.transcript.log.append({ type: 'secret', source, labels, answer })
    return answer
  })
}

/** A tool's text as the model gets it: scanned, capped and never empty. */
export async function scanResult(
  agent: Agent,
  text: string,
  tool: string,
  signal: AbortSignal,
): Promise<string> {
  const scanned = await scan(agent, clip(text, MAX_SCANNED), tool, signal).catch(
    (error) =>
      `The result was withheld, because it could not be scanned for secrets: ${errorText(error)}`,
  )
  return clip(scanned, RESULT_CAP).trimEnd() || '(no output)'
}
