import type { ChangedFile } from './changes.ts'
import type { FileDiff } from './diff.ts'
import type { Phrase } from './phrase.ts'

/** What a sandbox must prevent: two kinds of write, a read and a connection. */
export type Guard = 'outside' | 'protected' | 'hidden' | 'network'

export type SandboxStatus =
  | { isAvailable: true; canPreview: boolean }
  /** `advice` says why there is none, and how to get one. */
  | { isAvailable: false; advice: Phrase }

/** What a command did to a throwaway overlay of the folder. */
export interface CommandPreview {
  /** The first files; `total` counts all of them. */
  files: (ChangedFile & { diff?: FileDiff })[]
  total: number
  output: string
  /** Null if it was ended for taking too long. */
  exitCode: number | null
}
