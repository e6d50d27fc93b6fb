// The log keeps the person's messages as typed. What is passed on holds no more than the provider got.
import type { Entry, EntryOf } from '../../shared/log.ts'
import { attachment } from './notes.ts'

const PLACE = '\0'

/** An attached file as the note after its message gave it, masked or withheld. */
function sentText({ name, text }: { name: string; text: string }, told: string): string {
  if (told.includes(attachment(name, text))) return text
  const [opening = '', closing = ''] = attachment(name, PLACE).split(PLACE)
  return told.split(opening)[1]?.split(closing)[0] ?? ''
}

function messageAsSent(message: EntryOf<'user'>, later: readonly Entry[]): Entry[] {
  const screened = later.find((entry) => entry.type === 'screened' && entry.id === message.id)
  const text = screened?.type === 'screened' ? screened.text : message.text
  if (text === null) return []
  const note = later.find((entry) => entry.type === 'note' && entry.about === 'message')
  const told = note?.type === 'note' ? note.text : ''
  const files = message.files?.map((file) => ({ ...file, text: sentText(file, told) }))
  return [{ ...message, text, files }]
}

export const asSent = (branch: readonly Entry[]): Entry[] =>
  branch.flatMap((entry, at) =>
    entry.type === 'user' ? messageAsSent(entry, branch.slice(at + 1)) : entry,
  )
