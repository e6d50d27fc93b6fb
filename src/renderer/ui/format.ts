import { i18next } from '../i18n.ts'

const BYTE_UNITS = ['B', 'KB', 'MB', 'GB', 'TB']

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BYTE_UNITS.length - 1)
  const amount = (bytes / 1024 ** power).toLocaleString(i18next.language, {
    maximumFractionDigits: 1,
  })
  return `${amount} ${BYTE_UNITS[power]}`
}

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
