import { readFile, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, resolve, sep } from 'node:path'
import { parseEnv } from 'node:util'
import { messageOf, UserError } from '../../../shared/phrase.ts'
import { decodeText } from '../../files/text/text.ts'
import { loginEnvironment } from '../../shell/login-environment.ts'

const MAX_ENV_FILE_BYTES = 256 * 1024

export type Expand = (text: string) => string

/** Fills in `${NAME}`, `${env:NAME}`, `${NAME:-default}` and the editors' own, such as `${workspaceFolder}`. */
export async function variablesIn(root: string): Promise<Expand> {
  const values: NodeJS.ProcessEnv = {
    ...(await loginEnvironment()),
    workspaceFolder: root,
    workspaceRoot: root,
    CLAUDE_PROJECT_DIR: root,
    workspaceFolderBasename: basename(root),
    userHome: homedir(),
    pathSeparator: sep,
    '/': sep,
  }
  // Windows does not tell Path from PATH.
  const spelled = (name: string): string =>
    (process.platform === 'win32' &&
      Object.keys(values).find((key) => key.toLowerCase() === name.toLowerCase())) ||
    name
  return (text) =>
    text.replaceAll(
      /\$\{(?:env:)?(\w+|\/)(?::-([^}]*))?\}/g,
      (_, name: string, fallback?: string) => {
        const given = values[spelled(name)]
        const value = given || (fallback ?? given)
        if (value === undefined) throw new UserError('extensions:variableMissing', { name })
        return value
      },
    )
}

export const expandAll = (record: Record<string, string>, expand: Expand): Record<string, string> =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, expand(value)]))

export const pathFrom = (root: string, written: string): string =>
  resolve(
    root,
    written.replace(/^~(?=$|[\\/])/, () => homedir()),
  )

export async function readEnvFile(path: string): Promise<Record<string, string>> {
  try {
    const stats = await stat(path)
    const isFit = stats.isFile() && stats.size <= MAX_ENV_FILE_BYTES
    const decoded = isFit && (await decodeText(await readFile(path)))
    if (!decoded) throw new Error('Not a text file of up to 256 KB')
    return parseEnv(decoded.text.replaceAll(/\r\n?/g, '\n')) as Record<string, string>
  } catch (error) {
    throw new UserError('extensions:badEnvFile', { path, detail: messageOf(error) })
  }
}
