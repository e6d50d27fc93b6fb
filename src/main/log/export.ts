import { fenced } from '../../shared/fenced.ts'
import type { Entry } from '../../shared/log.ts'
import type { Block } from '../../shared/models.ts'
import { type Phrase, phrase } from '../../shared/phrase.ts'
import { asSent } from './as-sent.ts'
import { History } from './history.ts'
import type { Transcript } from './transcript.ts'

type Translate = (words: Phrase) => string

function blockAsMarkdown(block: Block): string {
  if (block.type === 'call') return `**${block.name}**\n\n${fenced(block.arguments, 'json')}`
  return block.type === 'text' ? block.text : block.text.replaceAll(/^/gm, '> ')
}

function entryAsMarkdown(entry: Entry, translate: Translate): string[] {
  const heading = (key: string): string => `## ${translate(phrase(key))}`
  const marks = (images: unknown[] = []): string[] =>
    images.map(() => `*[${translate(phrase('chat:image'))}]*`)
  switch (entry.type) {
    case 'user': {
      const files = (entry.files ?? []).flatMap(({ name, text }) => [`**${name}**`, fenced(text)])
      const attached = [...marks(entry.images), ...files]
      return [heading('conversation:exportPerson'), entry.text, ...attached, '## Countersign']
    }
    case 'assistant':
      return entry.blocks
        .filter((block) => block.type === 'call' || block.text.trim())
        .map(blockAsMarkdown)
    case 'result':
      return [fenced(entry.text), ...marks(entry.images)]
    case 'notice':
      return [`*${translate(entry.words)}*`]
    case 'compaction':
      return [heading('conversation:exportSummary'), entry.summary]
    default:
      return []
  }
}

export function asMarkdown({ files, log }: Transcript, translate: Translate): string {
  const passages = asSent(log.branch).flatMap((entry) => entryAsMarkdown(entry, translate))
  return `${[`# ${files.about.title}`, ...passages].join('\n\n')}\n`
}

/** The whole message history, what compaction replaced included. */
export function asJson({ files, log }: Transcript): string {
  const whole = log.branch.filter(({ type }) => type !== 'compaction' && type !== 'context')
  const { messages } = new History(whole, (image) => files.loadImage(image))
  const system = log.branch.find((entry) => entry.type === 'context')?.system
  const { title, folder } = files.about
  return `${JSON.stringify({ v: 1, title, folder, system, messages }, null, 2)}\n`
}
