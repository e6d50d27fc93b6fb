import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'

/** Folders and peers are kept here between runs. */
export const CACHE = join(
  process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'),
  'countersign-bench',
)
export const PROJECT_ROOT = join(import.meta.dirname, '..', '..')

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index))

export function percentile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b)
  const place = (sorted.length - 1) * share
  return (sorted[Math.floor(place)] + sorted[Math.ceil(place)]) / 2
}

export const median = (values: number[]): number => percentile(values, 0.5)

/** Installs other people's programs, without their install scripts. */
export function installOnce(folder: string, names: string[]): void {
  if (existsSync(join(folder, 'package-lock.json'))) return
  mkdirSync(folder, { recursive: true })
  execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', ...names], {
    stdio: ['ignore', 2, 2],
  })
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now()
  await work()
  return performance.now() - start
}

export async function inNewHome<T>(work: (home: string) => Promise<T>): Promise<T> {
  mkdirSync(CACHE, { recursive: true })
  const home = mkdtempSync(join(CACHE, 'home-'))
  try {
    return await work(home)
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 10 })
  }
}

/** Named measurements. Each takes a multiple of its usual size. */
export type Workbook = Record<string, (scale: number) => Promise<Record<string, number>>>

/** Figures by row and column. Each cell shows the median of its runs. */
export class Table {
  readonly #rows = new Map<string, Map<string, number[]>>()

  add(column: string, figures: Record<string, number>): void {
    for (const [name, value] of Object.entries(figures)) {
      const row = this.#rows.get(name) ?? new Map()
      this.#rows.set(name, row.set(column, [...(row.get(column) ?? []), value]))
    }
  }

  get rows(): string[] {
    return [...this.#rows.keys()]
  }

  /** NaN if a run failed, or there was none. */
  median(row: string, column: string): number {
    const runs = this.#rows.get(row)?.get(column) ?? [NaN]
    return runs.some(Number.isNaN) ? NaN : median(runs)
  }

  toString(): string {
    const columns = [...new Set([...this.#rows.values()].flatMap((row) => [...row.keys()]))]
    function cell(runs?: number[]): string {
      if (!runs) return ''
      return runs.some(Number.isNaN)
        ? 'failed'
        : median(runs).toFixed(median(runs) < 1 ? 2 : median(runs) < 100 ? 1 : 0)
    }
    const body = [...this.#rows].map(([name, row]) => [
      name,
      ...columns.map((column) => cell(row.get(column))),
    ])
    const lines = [['', ...columns], ['---', ...columns.map(() => '---:')], ...body]
    return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')
  }
}

/** Empty if the process has ended meanwhile. */
function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8')
  } catch {
    return ''
  }
}

const statOf = (pid: number): string[] => procFile(pid, 'stat').split(') ').at(-1).split(' ')

/** A process and all below it. */
export function family(root: number): number[] {
  const pids = readdirSync('/proc').map(Number).filter(Number.isInteger)
  const children = Map.groupBy(pids, (pid) => Number(statOf(pid)[1]))
  const below = (pid: number): number[] => [pid, ...(children.get(pid) ?? []).flatMap(below)]
  return below(root)
}

/** The sum of each process's peak, which counts shared pages more than once. */
export const peakMemoryMb = (root: number): number =>
  family(root).reduce(
    (sum, pid) => sum + Number(/VmHWM:\s*(\d+)/.exec(procFile(pid, 'status'))?.[1] ?? 0),
    0,
  ) / 1024

const MS_PER_TICK = 10

export const cpuMs = (root: number): number =>
  family(root).reduce(
    (sum, pid) => sum + (Number(statOf(pid)[11]) + Number(statOf(pid)[12]) || 0),
    0,
  ) * MS_PER_TICK
