// Even `git diff` writes under Git LFS, and downloads in a partial clone. A command that is held
// to reading may hide that git could not, with `2>/dev/null` or a pipe. Git's trace still tells.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { orUndefined } from '../../files/stat.ts'
import type { Environment } from '../environment.ts'
import { readSmallFile } from './git-settings.ts'
import type { Mount } from './planner.ts'

export const GIT_WAS_HELD = 'Git had to write or download, and this command could only read.'

const BLOCKED = /^error .*(filter|promisor|read-only file system|unable to access|not permitted)/im

export class GitTrace {
  readonly mount: Mount
  readonly variables: Environment

  constructor(folder: string) {
    const path = join(folder, 'git-trace')
    writeFileSync(path, '')
    this.mount = { path, access: 'write' }
    this.variables = { GIT_TRACE2: path, GIT_TRACE2_BRIEF: '1' }
  }

  /** For the model, about what has run since the last call. */
  takeNotes(): string[] {
    const trace = readSmallFile(this.mount.path)?.toString()
    if (trace !== '') orUndefined(() => writeFileSync(this.mount.path, ''))
    return BLOCKED.test(trace ?? '') ? [GIT_WAS_HELD] : []
  }
}
