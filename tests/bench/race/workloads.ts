import { spawnSync } from 'node:child_process'
import { rgPath } from '@vscode/ripgrep'
import { folderOf, LARGE, SEARCHES, SMALL } from '../folders.ts'
import { times } from '../measure.ts'
import { jobFolder, jobSteps } from './job.ts'
import * as steps from './steps.ts'
import type { Step } from './steps.ts'

/** The model's thinking time before each turn that counts. */
const PAUSE_MS = 500
/** Each search needs a marker of its own, and one goes to the warm-up. */
export const MOST_STEPS = SEARCHES - 1

/** One reply of the model. */
export interface Round {
  steps: Step[]
  pauseMs: number
  /** The row whose median its time goes into. */
  row?: string
  /** The row for the memory in use once it is over. */
  memoryRow?: string
}

export interface Trial {
  launchMs: number
  /** From the launch to the request that follows the last round. */
  totalMs: number
  pausedMs: number
  promptBytes: number
}

/** What one launch goes through. */
export interface Workload {
  /** Makes the folder, or puts it back as it was made. */
  folder(): string
  rounds: Round[]
  /** Played in an earlier launch with the same home. */
  earlier?: Round[]
  /** Who takes part besides the app and the peers. */
  beside?: 'bare window' | 'bare ripgrep' | 'guarded peers'
  figures?(trial: Trial): Record<string, number>
}

const uncounted = (step: Step, pauseMs = 0): Round => ({ steps: [step], pauseMs })
const counted = (row: string, count: number, make: (n: number) => Step | Step[]): Round[] =>
  times(count, (n) => ({ steps: [make(n)].flat(), pauseMs: PAUSE_MS, row: `${row} (ms)` }))

export const STEP_ROW = /^(small|large|step 300): (echo|read|write|edit|eight reads) \(ms\)$/

function stepRounds(place: string, count: number): Round[] {
  const { echo, read, write, edit } = steps
  return [
    // The first use of a tool loads its code.
    ...[echo, read, write, edit].map((step) => uncounted(step(count))),
    ...counted(`${place}: echo`, count, echo),
    ...counted(`${place}: read`, count, read),
    ...counted(`${place}: write`, count, write),
    // Some agents edit only what they have read.
    ...counted(`${place}: edit`, count, edit),
    ...counted(`${place}: eight reads`, count, (turn) => times(8, (n) => read(20 + turn * 8 + n))),
  ]
}

const smallFolder = () => folderOf(SMALL)

/** With its files in the system's cache, so that nobody's turn pays for the disk. */
function largeFolder(): string {
  const folder = folderOf(LARGE)
  spawnSync(rgPath, ['--quiet', 'absent', folder])
  return folder
}

/** `count` is the number of steps in a row. */
export const workloadsOf = (count: number): Record<string, Workload> => ({
  small: {
    folder: smallFolder,
    rounds: [uncounted(steps.echo(100), PAUSE_MS), ...stepRounds('small', count)],
  },
  large: {
    folder: largeFolder,
    beside: 'bare ripgrep',
    rounds: [
      ...counted('large: first command in a new folder', 1, () => steps.echo(100)),
      ...counted('large: then the first that writes', 1, steps.touch),
      ...stepRounds('large', count),
      // Time for whoever builds an index at the first search.
      uncounted(steps.grep(count)),
      uncounted(steps.glob(count), 3000),
      ...counted('large: glob', count, steps.glob),
      ...counted('large: warm grep', count, steps.grep),
      ...counted('large: grep without a literal', count, steps.grepWithoutLiteral),
      ...counted('large: grep that finds nothing', count, steps.grepInVain),
    ],
  },
  'cold grep': {
    folder: largeFolder,
    beside: 'bare ripgrep',
    rounds: counted('large: cold grep', 1, steps.grep),
  },
  'step 300': {
    folder: smallFolder,
    rounds: [
      ...times(300, (n) => uncounted(steps.echo(100 + n))),
      ...stepRounds('step 300', count),
    ],
  },
  launch: {
    folder: smallFolder,
    beside: 'bare window',
    earlier: [uncounted(steps.echo(0), 2 * PAUSE_MS)],
    rounds: [
      ...times(29, (n) => uncounted(steps.echo(n))),
      { ...uncounted(steps.echo(29), 2 * PAUSE_MS), memoryRow: 'memory after 30 commands (MB)' },
      ...counted('50 MB of output', 1, steps.flood).map((round) => ({
        ...round,
        memoryRow: 'memory after 50 MB of output (MB)',
      })),
    ],
    figures: ({ launchMs, promptBytes }) => ({
      'launch to first request (ms)': launchMs,
      'system prompt and tools (bytes)': promptBytes,
    }),
  },
  job: {
    folder: jobFolder,
    beside: 'guarded peers',
    rounds: jobSteps().map((reply) => ({ steps: reply, pauseMs: PAUSE_MS })),
    figures: ({ totalMs, pausedMs }) => ({
      'real job, launch to end (ms)': totalMs,
      'real job, without the pauses (ms)': totalMs - pausedMs,
    }),
  },
})
