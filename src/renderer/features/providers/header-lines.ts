import type { Connection } from '../../../shared/providers.ts'

/** Stands for a saved value, which the window never gets. */
const SAVED = '••••••'

export const savedHeaderLines = (names: string[]): string =>
  names.map((name) => `${name}: ${SAVED}`).join('\n')

/** A line that is no header gets an empty value, which the engine refuses by name. */
export function headersIn(lines: string): Connection['headers'] {
  const headers = lines
    .split('\n')
    .filter((line) => line.trim())
    .map((line): [string, string | null] => {
      const [, name = '', value = ''] = /^([^:：]*)[:：]?(.*)$/s.exec(line) ?? []
      return [name.trim(), value.trim() === SAVED ? null : value]
    })
  return Object.fromEntries(headers)
}
