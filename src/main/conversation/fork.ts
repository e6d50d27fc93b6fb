import type { Entry, EntryOf } from '../../shared/log.ts'
import type { ConversationFiles } from './conversation-files.ts'
import { writeLog } from './log-file.ts'
import type { Transcript } from './transcript.ts'

/** Gives `target` all that came before `message`, and that message as its draft. */
export function copyBefore(
  message: EntryOf<'user'>,
  source: Transcript,
  target: ConversationFiles,
): void {
  const isCopied = ({ seq, type }: Entry): boolean => seq < message.seq && type !== 'queued'
  source.files.copyImagesTo(target)
  // Entries keep their numbers: a missing parent stands for the entry before it.
  writeLog(target.logPath, source.log.branch.filter(isCopied))
  target.draft = message.text
}
