import { nameOf, parentPath } from '../../../shared/files.ts'
import { isDirectory, type Rows } from './rows.ts'

/** `moveTo` may lie beyond the ends. */
type KeyEffect = { moveTo: number } | 'activate' | null

/** The keys of the WAI-ARIA tree pattern, apart from typing a name. */
export function effectOfKey(
  key: string,
  { rows, at, isExpanded, page }: { rows: Rows; at: number; isExpanded: boolean; page: number },
): KeyEffect {
  const row = rows.at(at)
  if (!row) return null
  switch (key) {
    case 'ArrowDown':
      return { moveTo: at + 1 }
    case 'ArrowUp':
      return { moveTo: at - 1 }
    case 'PageDown':
      return { moveTo: at + page }
    case 'PageUp':
      return { moveTo: at - page }
    case 'Home':
      return { moveTo: 0 }
    case 'End':
      return { moveTo: rows.length }
    case 'ArrowRight':
      if (isDirectory(row) && !isExpanded) return 'activate'
      return { moveTo: (rows.at(at + 1)?.level ?? 0) > row.level ? at + 1 : at }
    case 'ArrowLeft': {
      if (isDirectory(row) && isExpanded) return 'activate'
      const parent = rows.indexOf(parentPath(row.path))
      return { moveTo: parent === -1 ? at : parent }
    }
    case 'Enter':
    case ' ':
      return 'activate'
    default:
      return null
  }
}

/** The next row whose name begins with what was typed. A longer prefix may keep the present row. */
export function rowByPrefix(rows: Rows, at: number, prefix: string): number {
  const from = prefix.length > 1 ? at : at + 1
  for (let step = 0; step < rows.length; step++) {
    const index = (from + step) % rows.length
    if (
      nameOf(rows.at(index)?.path ?? '')
        .toLowerCase()
        .startsWith(prefix)
    )
      return index
  }
  return -1
}
