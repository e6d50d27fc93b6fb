import type { Phrase } from './phrase.ts'

/** In the order in which they run. The label of each is `check:parts.NAME`. */
export const CHECK_PARTS = [
  'shell',
  'stop',
  'sandbox',
  'watcher',
  'write',
  'search',
  'undo',
  'keyring',
] as const
export type CheckPart = (typeof CHECK_PARTS)[number]

export interface PartResult {
  part: CheckPart
  /** `absent` is what this system does not offer. The app works without it, so it is no failure. */
  outcome: 'passed' | 'failed' | 'absent'
  ms: number
  /** What went wrong, and then what to do. */
  words: Phrase[]
}

export interface MachineCheck {
  results: PartResult[]
  /** In English, without secrets, names or personal paths. */
  report: string
}

export const countFailed = (results: PartResult[]): number =>
  results.filter(({ outcome }) => outcome === 'failed').length
