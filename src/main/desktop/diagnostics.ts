import { join } from 'node:path'
import { app } from 'electron'
import { codeOf } from '../../shared/phrase.ts'

export const logFolder = (): string => join(app.getPath('userData'), 'logs')

/** Where an error arose, but not its message, which may quote a key, a prompt or a file. */
function describe(problem: unknown): string {
  if (!(problem instanceof Error)) return `A thrown ${typeof problem}`
  const { name, message, stack = '' } = problem
  const frames = stack
    .replace(message, '')
    .split('\n')
    .filter((line) => /^\s+at /.test(line))
  return [`${name} ${codeOf(problem) ?? ''}`, ...frames].join('\n')
}

/** Takes words of the app's own. Most runs log nothing, so the logger loads on first use. */
export async function logEvent(text: string): Promise<void> {
  const { default: log } = await import('electron-log/node')
  log.transports.file.resolvePathFn = () => join(logFolder(), 'main.log')
  log.transports.console.level = false
  log.error(text)
}

export const logError = (problem: unknown): Promise<void> => logEvent(describe(problem))
