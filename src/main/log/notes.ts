// What the app itself tells the model between the person's messages.
import type { EntryOf, PersonMessage } from '../../shared/log.ts'
import { clip } from '../../shared/text.ts'

const QUOTED_REQUEST_LENGTH = 4000

export const note = (text: string): string => `<countersign>\n${text}\n</countersign>`

export const OUTCOME_UNKNOWN =
  'Interrupted: the app closed during this call, so its outcome is unknown. Check before repeating it.'
export const NEVER_STARTED = 'Interrupted: the app closed before this call ran. It did nothing.'
export const CALL_CUT_OFF =
  'Not run: your reply was cut off before it was complete. Send the call again, in smaller pieces if it was long.'

export const RESULT_DROPPED = '(An old result, dropped to make room. Look again if you need it.)'

export const REPLY_CUT_OFF = note('Your reply was cut off at the output limit. Go on from there.')
export const callWithheld = (detail: string): string =>
  note(
    `Your tool call was not run, because the provider rejected it: ${detail}\nCorrect it and send it again.`,
  )
export const PLAN_MODE_ON = note(
  'Plan mode is on: nothing can be written. Investigate, then end with your plan as a numbered list. The user will edit or accept it.',
)

export const instructions = (path: string, text: string): string =>
  note(`Instructions from ${path}, in place of any earlier version:\n\n${text}`)

export const skill = (text: string): string => note(`The user invoked this skill:\n\n${text}`)

export const attachment = (name: string, text: string): string =>
  note(`Attached file ${name}:\n\n${text}`)

/** The files themselves follow in a note, once they are scanned for secrets. */
export function personMessage({ text, files = [] }: PersonMessage): string {
  const names = files.map(({ name }) => name).join(', ')
  return names ? `${note(`Attached: ${names}`)}\n\n${text}`.trimEnd() : text
}

/** For entries of version 1, which must read as they did. */
export function undone({ changes, conflicts }: EntryOf<'undo'>): string {
  const lines = changes.files.map(({ path, kind }) => `- ${path} (${kind} by the undo)`)
  if (changes.total > lines.length) lines.push(`- and ${changes.total - lines.length} more`)
  lines.push(...conflicts.map((path) => `- ${path} (not undone: the user's version was kept)`))
  return note(
    `The user undid earlier changes:\n${lines.join('\n')}\nRead these files again before relying on them, and do not redo the changes unasked.`,
  )
}

export const latestRequest = (text: string | undefined): string =>
  text
    ? `The user's latest request, to go on with if it is unfinished:\n\n${clip(text, QUOTED_REQUEST_LENGTH)}`
    : ''

export const summarised = (summary: string, carried: string): string =>
  note(`The conversation so far, summarised:\n\n${summary}\n\n${carried}`.trimEnd())
