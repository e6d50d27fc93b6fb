// Other agents' personal settings. Their sign-ins lie in other files, which nothing here opens.
import { statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { type Phrase, phrase } from '../../shared/phrase.ts'
import { orUndefined } from '../files/stat.ts'
import { decodeText } from '../files/text/text.ts'
import { type Loaded, problemIn } from './config-files.ts'
import { personalFolders } from './locations.ts'
import { parseSettings } from './mcp/project-file.ts'
import type { Reader } from './yaml.ts'

/** Claude Code keeps its history beside its servers. */
const MAX_BYTES = 64 * 1024 * 1024
/** The reader that knows lines is slow on more. */
const MAX_LINED_BYTES = 256 * 1024

export function personalFiles() {
  const { claude, codex, cursor, opencode } = personalFolders()
  return {
    claudeSettings: join(claude, 'settings.json'),
    claudeState: join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'),
    cursor: join(cursor, 'mcp.json'),
    codex: join(codex, 'config.toml'),
    opencode: ['opencode.json', 'opencode.jsonc'].map((name) => join(opencode, name)),
  }
}

async function readerOf(text: string, path: string): Promise<Reader> {
  if (text.length <= MAX_LINED_BYTES || path.endsWith('.toml')) return parseSettings(text, path)
  // The parser's own message would quote the file.
  const whole: unknown = orUndefined(() => JSON.parse(text))
  if (!whole) throw new Error('This is not valid JSON')
  return (schema, start = []) => schema.parse(start.reduce((part, key) => Object(part)[key], whole))
}

/** Picks from each file that exists. A bad one is a problem, and the others are still read. */
export async function pickFrom<Value>(
  paths: string[],
  pick: (read: Reader, path: string) => Loaded<Value>,
): Promise<Loaded<Value>> {
  const values: Value[] = []
  const problems: Phrase[] = []
  for (const path of paths) {
    const stats = orUndefined(() => statSync(path, { throwIfNoEntry: false }))
    if (!stats?.isFile()) continue
    try {
      const isTooLarge = stats.size > MAX_BYTES
      const decoded = isTooLarge ? undefined : await decodeText(await readFile(path))
      if (!decoded) {
        problems.push(
          phrase(`extensions:${isTooLarge ? 'tooLarge' : 'notText'}`, {
            path,
            limit: MAX_BYTES / 1024,
          }),
        )
        continue
      }
      const picked = pick(await readerOf(decoded.text.replaceAll(/\r\n?/g, '\n'), path), path)
      values.push(...picked.values)
      problems.push(...picked.problems)
    } catch (error) {
      problems.push(problemIn(path, error))
    }
  }
  return { values, problems }
}
