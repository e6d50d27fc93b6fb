import { existsSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { foundBy, LARGE, pathOf, SMALL, sourceLine, sourceOf } from '../folders.ts'
import { median, times } from '../measure.ts'

/** One action, in no agent's words, and the proof that it was done. */
export interface Step {
  tool: 'bash' | 'read' | 'write' | 'edit' | 'glob' | 'grep'
  command?: string
  path?: string
  content?: string
  from?: string
  to?: string
  pattern?: string
  isDone(result: string, folder: string): boolean
}

export interface Trial {
  /** From the model's last byte to the next request, for each turn. */
  stepMs: number[]
  launchMs: number
  memoryMb: number
  promptBytes: number
}

export interface Workload {
  files: number
  turns: Step[][]
  /** Runs twice with one home, and counts the second. */
  isRepeated?: boolean
  figures(trial: Trial): Record<string, number>
}

const leaves = (path: string, content: string) => (_: string, folder: string) =>
  existsSync(join(folder, path)) && readFileSync(join(folder, path), 'utf8') === content
const lists = (search: number) => (result: string) =>
  foundBy(search).every((path) => result.includes(basename(path)))

// The quotes keep the answer out of the command's own text.
const echo = (n: number): Step => ({
  tool: 'bash',
  command: `echo said"-"${n}.`,
  isDone: (result) => result.includes(`said-${n}.`),
})
const glob = (n: number): Step => ({ tool: 'glob', pattern: `**/*.sort${n}.ts`, isDone: lists(n) })
const grep = (n: number): Step => ({ tool: 'grep', pattern: `marker_${n}`, isDone: lists(n) })
const read = (n: number): Step => ({
  tool: 'read',
  path: pathOf(n),
  isDone: (result) => [0, 250, 499].every((line) => result.includes(sourceLine(n, line))),
})

function write(n: number): Step {
  const [path, content] = [`src/added${n}.ts`, sourceOf(`added${n}`, 100)]
  return { tool: 'write', path, content, isDone: leaves(path, content) }
}

function edit(n: number): Step {
  const from = sourceLine(n, 250)
  const to = from.replace('lookup', 'edited')
  return {
    tool: 'edit',
    path: pathOf(n),
    from,
    to,
    isDone: leaves(pathOf(n), sourceOf(n).replace(from, to)),
  }
}

const flood = (n: number): Step => ({
  tool: 'bash',
  command: `yes ${'x'.repeat(99)} | head -c 50000000 && echo over > flood${n}`,
  isDone: leaves(`flood${n}`, 'over\n'),
})

const singly = (count: number, step: (n: number) => Step): Step[][] =>
  times(count, (n) => [step(n)])

const STEPS = {
  'bash echo': singly(30, echo),
  read: singly(30, read),
  write: singly(30, write),
  // Some agents edit only what they have read.
  edit: [...singly(30, read), ...singly(30, edit)],
  'eight reads': times(5, (turn) => times(8, (n) => read(turn * 8 + n))),
}

function stepWorkloads(place: string, files: number, lead: Step[][] = []): [string, Workload][] {
  return Object.entries(STEPS).map(([name, turns]) => {
    const counted = Math.min(30, turns.length)
    const figures = ({ stepMs }: Trial) => ({
      [`${place}: ${name} (ms)`]: median(stepMs.slice(-counted)),
    })
    return [`${place}: ${name}`, { files, turns: [...lead, ...turns], figures }]
  })
}

export const WORKLOADS: Record<string, Workload> = {
  ...Object.fromEntries([
    ...stepWorkloads('small', SMALL),
    ...stepWorkloads('large', LARGE),
    ...stepWorkloads(
      'step 300',
      SMALL,
      singly(300, (n) => echo(1000 + n)),
    ),
  ]),
  'large: glob': {
    files: LARGE,
    turns: singly(10, glob),
    figures: ({ stepMs }) => ({ 'large: glob (ms)': median(stepMs) }),
  },
  'large: grep': {
    files: LARGE,
    turns: singly(10, grep),
    figures: ({ stepMs }) => ({ 'large: grep (ms)': median(stepMs) }),
  },
  'large: first command': {
    files: LARGE,
    turns: singly(1, echo),
    figures: ({ stepMs }) => ({ 'large: first command in a new folder (ms)': stepMs[0] }),
  },
  flood: {
    files: SMALL,
    turns: singly(3, flood),
    figures: ({ stepMs, memoryMb }) => ({
      '50 MB of output (ms)': median(stepMs),
      'memory after 50 MB of output (MB)': memoryMb,
    }),
  },
  launch: {
    files: SMALL,
    turns: singly(30, echo),
    isRepeated: true,
    figures: ({ launchMs, memoryMb, promptBytes }) => ({
      'launch to first request (ms)': launchMs,
      'memory (MB)': memoryMb,
      'system prompt and tools (bytes)': promptBytes,
    }),
  },
}
