// Other spellings that a path has on Windows. Elsewhere these change nothing.
import { tmpdir } from 'node:os'
import { posix } from 'node:path'

const isWindows = process.platform === 'win32'

/** What Git Bash calls /tmp. It prefers TMP to TEMP, and Node does the opposite. */
export const gitBashTemporary = (): string => (process.env.TMP ?? tmpdir()).replaceAll('\\', '/')

/** Git Bash has its own names for the drives and for the temporary folder. */
export function fromGitBash(text: string): string {
  if (!isWindows || !/^\/(?![\\/])/.test(text)) return text
  // It takes out `..` first, so `/tmp/../c` is a drive.
  return posix
    .normalize(text)
    .replace(/^\/([a-z])(\/|$)/i, '$1:/')
    .replace(/^\/tmp(?=\/|$)/, gitBashTemporary)
}

/** Most programs open `a.txt` for `a.txt.`, `a.txt ` and `a.txt::$DATA`. Node finds no such file. */
export function asProgramsOpen(text: string): string {
  if (!isWindows) return text
  return text
    .replace(/(?<=[^\\/]):(\$I30)?:\$(DATA|INDEX_ALLOCATION)(?=[\\/]|$)/gi, '')
    .replace(/(?<=[^\\/:?. ])[. ]+(?=[\\/]|$)/g, '')
}
