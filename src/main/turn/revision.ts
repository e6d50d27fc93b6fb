import type { PreparedCall } from '../tools/tool.ts'
import { diffTexts } from '../files/text/diff.ts'

/** Tells the model exactly what the person made of its call. */
export async function describeRevision(
  { write }: PreparedCall,
  replacement: string,
): Promise<string> {
  if (!write) return `The user changed the command. What ran was:\n${replacement}`
  const { hunks } = await diffTexts(write.path.display, write.before ?? '', write.after)
  const lines = hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart} +${hunk.newStart} @@`,
    ...hunk.lines,
  ])
  return `The user changed your proposal. Only this was applied:\n${lines.join('\n') || '(no change)'}`
}
