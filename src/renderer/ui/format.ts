import { i18next } from '../i18n.ts'

/** A moment in epoch milliseconds: the time of day, with the date unless it is today. */
export function formatTime(at: number): string {
  const date = new Date(at)
  const now = new Date()
  const isToday = date.toDateString() === now.toDateString()
  return date.toLocaleString(i18next.language, {
    hour: 'numeric',
    minute: '2-digit',
    ...(!isToday && { month: 'short', day: 'numeric' }),
    ...(date.getFullYear() !== now.getFullYear() && { year: 'numeric' }),
  })
}

/** The last part of a path of any platform. */
export const baseName = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? path
