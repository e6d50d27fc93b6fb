// A variable such as NODE_OPTIONS decides what a server runs, so an approval covers its envFile.
import { UserError } from '../../../shared/phrase.ts'
import { isWithin } from '../../files/paths.ts'
import { realOrSame } from '../../files/stat.ts'
import { fingerprintOf, type ServerEntry, type ServerList } from './config.ts'
import { type Expand, pathFrom, readEnvFile, variablesIn } from './variables.ts'

type Entries = ServerList['mcpServers']

/** Gives each entry what its file holds now. With `onlyInside`, only for a file in the project. */
export async function withEnvFiles(entries: Entries, root: string, onlyInside = false) {
  async function pinned(entry: ServerEntry): Promise<ServerEntry> {
    if (!entry.envFile || entry.url) return entry
    const expand = await variablesIn(root)
    let path: string
    try {
      path = pathFrom(root, expand(entry.envFile))
    } catch {
      return entry // the start fails, and names the missing variable
    }
    if (onlyInside && ![path, realOrSame(path)].some((each) => isWithin(root, each))) return entry
    const variables = await readEnvFile(path).catch(() => ({}))
    const seen = { path, names: Object.keys(variables), fingerprint: fingerprintOf(variables) }
    return { ...entry, envFileSeen: seen }
  }
  const all = Object.entries(entries).map(async ([name, entry]) => [name, await pinned(entry)])
  return Object.fromEntries(await Promise.all(all)) as Entries
}

/** A server that starts again in the middle of a turn gets what was approved, or does not start. */
export async function variablesFromFile(entry: ServerEntry, root: string, expand: Expand) {
  if (!entry.envFile) return {}
  const path = pathFrom(root, expand(entry.envFile))
  const variables = await readEnvFile(path)
  if (entry.envFileSeen && entry.envFileSeen.fingerprint !== fingerprintOf(variables))
    throw new UserError('extensions:envFileChanged', { path })
  return variables
}
