import type { EntryOf } from '../../../shared/log.ts'
import { isPicture, LocalImage } from '../../ui/LocalImage.tsx'
import { SavedImage } from './PersonMessage.tsx'

const MAX_EACH = 4

/** The latest images that these calls read, and those that they made. */
export function Pictures({ results }: { results: EntryOf<'result'>[] }) {
  const read = results.flatMap(({ images }) => images ?? []).slice(-MAX_EACH)
  const made = new Map<string, number>()
  for (const { changes = [], seq } of results) {
    for (const { path, kind } of changes.flatMap(({ files }) => files)) {
      if (kind === 'deleted') made.delete(path)
      else if (isPicture(path)) made.set(path, seq)
    }
  }
  return (
    <div className="chat-pictures">
      {read.map((image, index) => (
        <SavedImage key={index} image={image} />
      ))}
      {[...made].slice(-MAX_EACH).map(([path, seq]) => (
        <LocalImage key={`${seq} ${path}`} path={path} alt={path} />
      ))}
    </div>
  )
}
