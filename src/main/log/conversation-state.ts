import type { Mode } from '../../shared/effects.ts'
import type { Entry, PersonMessage } from '../../shared/log.ts'
import type { ModelChoice, Usage } from '../../shared/models.ts'

export function sumUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    output: a.output + b.output,
    cost: a.cost === null || b.cost === null ? null : a.cost + b.cost,
  }
}

export const personMessageOf = ({ id, text, images, files }: PersonMessage): PersonMessage => ({
  id,
  text,
  images,
  files,
})

/** The part of a conversation that a rewind does not take back: settings, spending, the inbox. */
export class ConversationState {
  mode: Mode = 'ask'
  /** The mode that the person last chose for this conversation, in whichever run of the app. */
  chosenMode: Mode | undefined
  /** The person's own choice. */
  model: ModelChoice | undefined
  lastUsed: ModelChoice | undefined
  usage: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, cost: 0 }
  queued: PersonMessage[] = []

  constructor(entries: readonly Entry[]) {
    for (const entry of entries) this.add(entry)
    // Work runs unasked only because the person chose so in this run of the app.
    if (this.mode === 'auto') this.mode = 'ask'
  }

  add(entry: Entry): void {
    if ('usage' in entry && entry.usage) this.usage = sumUsage(this.usage, entry.usage)
    if (entry.type === 'settings') {
      this.mode = entry.mode ?? this.mode
      this.chosenMode = entry.mode ?? this.chosenMode
      this.model = entry.model ?? this.model
    } else if (entry.type === 'assistant') {
      const { origin, effort } = entry
      this.lastUsed = {
        providerId: origin.providerId,
        model: origin.model,
        ...(effort && { effort }),
      }
    } else if (entry.type === 'queued') {
      this.queued = [...this.queued, personMessageOf(entry)]
    } else if (entry.type === 'user' || entry.type === 'withdrawn') {
      this.queued = this.queued.filter(({ id }) => id !== entry.id)
    }
  }
}
