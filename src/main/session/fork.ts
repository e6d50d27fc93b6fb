import type { Entry } from '../../shared/log.ts'
import type { ConversationFiles } from '../log/conversation-files.ts'
import { readLog, writeLog } from '../log/log-file.ts'
import { SavedShells } from './saved-shells.ts'
import type { ConversationStore } from './store.ts'
import type { Transcript } from '../log/transcript.ts'

function copy(source: ConversationFiles, entries: Entry[], target: ConversationFiles): void {
  source.copyImagesTo(target)
  writeLog(target.logPath, entries)
}

/** `Fix it`, then `Fix it (2)`, `Fix it (3)`. */
function nextTitle(title: string, store: ConversationStore): string {
  const taken = new Set(store.all().map(({ about }) => about.title))
  const stem = title.replace(/ \(\d+\)$/, '')
  let number = 2
  while (taken.has(`${stem} (${number})`)) number++
  return title && `${stem} (${number})`
}

/** A new conversation with all that came before the person's message, and that as its draft. */
export function forkBefore(
  messageSeq: number,
  source: Transcript,
  store: ConversationStore,
): ConversationFiles {
  const { files, log } = source
  const message = source.personEntry(messageSeq)
  const fork = store.create({ ...files.about, title: nextTitle(files.about.title, store) })
  const children = store.childrenOf(files.id)

  /** Sub-agents' conversations go with their parent, so a fork needs its own. */
  function withOwnChild(entry: Entry): Entry {
    if (entry.type !== 'result') return entry
    const child = children.find(({ id }) => id === entry.details?.childId)
    if (!child) return entry
    const parent = { conversationId: fork.id, callId: entry.callId }
    const twin = store.create({ ...child.about, parent })
    copy(child, readLog(child.logPath).entries, twin)
    return { ...entry, details: { ...entry.details, childId: twin.id } }
  }

  // Entries keep their numbers: a missing parent stands for the entry before it.
  const isEarlier = ({ seq }: Entry) => seq < message.seq
  const earlier = log.branch.filter((entry) => isEarlier(entry) && entry.type !== 'queued')
  copy(files, earlier.map(withOwnChild), fork)
  new SavedShells(fork).save(earlier, new SavedShells(files).at(log.branch.filter(isEarlier)))
  fork.draft = message.text
  return fork
}
