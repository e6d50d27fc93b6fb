// Apple's libraries ignore TMPDIR, and so do mktemp, Java, Swift and clang. They ask the system for
// the person's temporary and cache folders, and one variable makes it answer with a subfolder.
import { execFileSync } from 'node:child_process'
import { basename, dirname, join } from 'node:path'
import { realOrSame } from '../../../files/stat.ts'
import type { Environment } from '../../environment.ts'

let personal: string | undefined

/** A socket's path has at most 103 bytes, so the name is short. */
export function macTemporaryFolder(id: string): string {
  personal ??= realOrSame(
    execFileSync('/usr/bin/getconf', ['DARWIN_USER_TEMP_DIR'], { env: {} }).toString().trim(),
  )
  return join(personal, `cs${id}`)
}

/** The temporary folder, and the cache folder that macOS pairs with it. */
export function withPairedCache(temporary: string): string[] {
  const [parent, name] = [dirname(temporary), basename(temporary)]
  return basename(parent) === 'T' ? [temporary, join(parent, '../C', name)] : [temporary]
}

export function temporaryVariables(temporary: string): Environment {
  const short = temporary.replace(/^\/private(?=\/var\/)/, '')
  return {
    TMPDIR: short,
    TMP: short,
    TEMP: short,
    DIRHELPER_USER_DIR_SUFFIX: basename(temporary),
    // Where zsh keeps here-documents, and where Apple's git, make and cc note which Xcode they use.
    TMPPREFIX: join(short, 'zsh'),
    xcrun_db: join(short, 'xcrun_db'),
  }
}
