import { loadForWrite, type PendingWrite } from '../../files/write/pending-write.ts'
import { type SeenFiles, versionOf } from '../../files/write/seen-files.ts'
import { hunksBetween } from '../../files/text/diff.ts'

const MAX_DIFF_LENGTH = 8000

/** Tells the model how hooks changed a file that it just wrote, so that its next edit fits. */
export async function describeRewrite(
  { path, result, isSeen }: PendingWrite,
  seenFiles: SeenFiles,
): Promise<string | undefined> {
  const now = await loadForWrite(path).catch(() => null)
  if (!now || now.bytes.equals(result.bytes)) return undefined
  const diff = (await hunksBetween(result.text, now.text, 1))
    .flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines])
    .join('\n')
  const isShown = diff.length <= MAX_DIFF_LENGTH
  if (isShown && isSeen) seenFiles.note(path.real, versionOf(path.real, now.bytes))
  return isShown
    ? `A hook then changed ${path.display}:\n${diff}`
    : `A hook then changed much of ${path.display}. Read it before you edit it again.`
}
