import type { ChangeSummary } from '../../shared/changes.ts'
import type { EditAction } from '../../shared/review.ts'
import { note } from './notes.ts'

/** Conflicts are told in a message of their own. */
type Told = Exclude<EditAction, 'marked-conflicts'>

const TITLES: Record<Told, string> = {
  'brought-back': "The user brought a git worktree's work into these files, without committing it",
  reverted:
    'While reviewing, the user reverted the changes to these files. Do not redo them unasked',
  'reverted-hunk':
    'While reviewing, the user reverted a part of the changes to this file. Do not redo it unasked',
  committed:
    "The user made a git commit. Any files listed here were changed by the repository's hooks",
  'ran-hooks': "The user's git commit failed, after the repository's hooks had changed these files",
}

/** What the model is told of a change that the person made through the app. */
export function editedNote(action: Told, { files, total }: ChangeSummary): string {
  const more = total > files.length ? [`and ${total - files.length} more`] : []
  const names = [...files.map(({ path }) => path), ...more].map((name) => `\n- ${name}`).join('')
  return note(`${TITLES[action]}.${names && `${names}\nRead them again before relying on them.`}`)
}
