import type { PersonMessage } from '../../shared/log.ts'
import { shorten } from '../../shared/text.ts'

const TITLE_LENGTH = 60

export function titleFrom({ text, files }: PersonMessage): string {
  const line = (text.trim() || (files?.[0]?.name ?? '')).split(/\r?\n/, 1)[0] ?? ''
  return shorten(line, TITLE_LENGTH)
}
