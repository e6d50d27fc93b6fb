import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { z } from 'zod'
import { mode } from '../../shared/effects.ts'
import { UserError } from '../../shared/phrase.ts'

/** What a launch asks for. A second launch hands this to the first. */
export const launchRequest = z.object({
  /** Absolute. */
  folder: z.string().optional(),
  prompt: z.string().optional(),
  mode: mode.optional(),
})
export type LaunchRequest = z.infer<typeof launchRequest>

export type CommandLine =
  | { print: 'help' | 'version' }
  | { check: true; dataDir?: string }
  | { launch: LaunchRequest; dataDir?: string }

const options = {
  prompt: { type: 'string' },
  mode: { type: 'string' },
  'user-data-dir': { type: 'string' },
  check: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean' },
} as const

/**
 * `args` follow the program's name. Under `electron .` the first that is no switch names the app.
 * Switches that are not ours are Chromium's, which only ever take a value after `=`.
 */
export function parseCommandLine(args: string[], cwd: string, namesApp: boolean): CommandLine {
  const { values, positionals } = parseArgs({ args, options, strict: false })
  if (values.help) return { print: 'help' }
  if (values.version) return { print: 'version' }

  const [prompt, modeName, dataDir] = (['prompt', 'mode', 'user-data-dir'] as const).map((name) => {
    const value = values[name]
    if (value === undefined || (typeof value === 'string' && value.trim())) return value
    throw new UserError('desktop:cli.needsValue', { option: `--${name}` })
  })
  const chosen = mode.optional().safeParse(modeName)
  if (!chosen.success) throw new UserError('desktop:cli.badMode', { mode: String(modeName) })

  const folders = positionals.slice(namesApp ? 1 : 0)
  if (folders.includes('')) throw new UserError('desktop:cli.emptyFolder')
  if (folders.length > 1) {
    throw new UserError('desktop:cli.manyFolders', { folders: folders.join(', ') })
  }
  if (values.check) {
    if (folders.length > 0 || prompt || modeName) throw new UserError('desktop:cli.checkAlone')
    return { check: true, dataDir: dataDir && resolve(cwd, dataDir) }
  }
  // A prompt never goes to whichever folder happened to be open last.
  const folder = folders[0] ?? (prompt && '.')
  return {
    launch: { folder: folder && resolve(cwd, folder), prompt, mode: chosen.data },
    dataDir: dataDir && resolve(cwd, dataDir),
  }
}
