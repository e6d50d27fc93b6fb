import { UNDO_LIMITS } from '../../../shared/changes.ts'
import { i18next } from '../../i18n.ts'
import { formatBytes } from '../../../shared/bytes.ts'

export const formatCount = (count: number): string => count.toLocaleString(i18next.language)

/** The limits, as the texts that name them take them. */
export const limitsInWords = () => ({
  fileLimit: formatBytes(UNDO_LIMITS.fileBytes),
  copyLimit: formatBytes(UNDO_LIMITS.quotaBytes / 2),
  entryLimit: formatCount(UNDO_LIMITS.entries),
})
