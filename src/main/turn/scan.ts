import type { Entry, EventOf } from '../../shared/log.ts'
import type { ToolCall } from '../../shared/models.ts'
import { phrase } from '../../shared/phrase.ts'
import { clip } from '../../shared/text.ts'
import { noteId } from '../log/history.ts'
import * as notes from '../log/notes.ts'
import { titleFrom } from '../log/title.ts'
import type { Source } from '../secrets/secrets.ts'
import { errorText } from '../tools/english.ts'
import { RESULT_CAP } from '../tools/tool.ts'
import type { Agent } from './agent.ts'

/** Far more than is sent, because a secret that the cap cuts in two would not be recognised. */
const MAX_SCANNED = 20 * RESULT_CAP
const WITHHELD =
  'This was withheld because it holds a secret that the user does not want sent. Go on without it, and do not try to read the secret another way.'
const UNDONE = 'The user undid or rewound changes. Read files again before relying on them.'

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

/** A text that is neither a file nor a result, such as a tool's description. Null if it is withheld. */
export async function scanOther(
  agent: Agent,
  text: string,
  name: string,
  signal: AbortSignal,
): Promise<string | null> {
  const scanned = await screen(agent, text, { name }, signal)
  signal.throwIfAborted()
  return scanned
}

/** What of the person's own words may leave, or null if they take them back. */
export const scanTyped = (
  agent: Agent,
  text: string,
  signal: AbortSignal,
): Promise<string | null> => screen(agent, text, { name: 'message', isMessage: true }, signal)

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
  for (const effect of effects) if (effect.kind === 'read') agent.seenFiles.forget(effect.path)
  const outcome =
    output.outcome === 'done' || output.outcome === 'failed' ? 'withheld' : output.outcome
  return { ...output, outcome, text: why, images: undefined }
}

/** The notes on an undo or a rewind name branches and files, and are written when no turn can ask. */
export async function scanNotes(agent: Agent, signal: AbortSignal): Promise<void> {
  const recent = sinceReply(agent)
  for (const entry of recent) {
    const isRewind = entry.type === 'note' && entry.about === 'rewind'
    const told = isRewind ? entry.text : entry.type === 'undo' && entry.told
    const id = noteId(entry)
    if (!told || recent.some((other) => other.type === 'screened' && other.id === id)) continue
    const text = (await scanOther(agent, told, 'undo', signal)) ?? notes.note(UNDONE)
    if (text !== told) agent.transcript.log.commit({ type: 'screened', id, text })
  }
}

/**
 * Scans the person's messages that have not been sent yet, and logs what goes in their place.
 * False if the person took the last one back.
 */
export async function scanMessages(agent: Agent, signal: AbortSignal): Promise<boolean> {
  // A sub-agent's messages are written by the model.
  if (agent.isSubAgent) return true
  const { log, files } = agent.transcript
  const recent = sinceReply(agent)
  let isSent = true
  for (const entry of recent) {
    if (entry.type !== 'user') continue
    const { id } = entry
    if (recent.some((other) => other.type === 'screened' && other.id === id)) continue
    const text = await scanTyped(agent, entry.text, signal)
    signal.throwIfAborted()
    isSent = text !== null
    if (text === entry.text) continue
    log.commit({ type: 'screened', id, text })
    // A title shows in notifications, and names an export.
    if (files.about.title === titleFrom(entry)) {
      files.about = { ...files.about, title: text === null ? '' : titleFrom({ ...entry, text }) }
    }
    const words = phrase(isSent ? 'secrets:messageMasked' : 'secrets:messageWithheld')
    log.append({ type: 'notice', level: 'info', words })
  }
  return isSent
}
