import { Table } from '../measure.ts'
import { bareWindow, type Contestant, countersign } from './contestant.ts'
import { GUARDED_PEERS, PEERS } from './peers.ts'
import { type Figures, figuresOf, ripgrepFiguresOf } from './trial.ts'
import { STEP_ROW, type Workload, workloadsOf } from './workloads.ts'

const APP = 'Countersign'
const RIPGREP = 'bare ripgrep'
const TOGETHER = 'step rows together (ms)'

/** The most that the app may take, as a share of the quickest peer's time or of ripgrep's. */
const GOALS = [
  { row: TOGETHER, share: 0.5 },
  { row: 'large: glob (ms)', share: 0.1 },
  { row: 'large: warm grep (ms)', share: 0.1 },
  { row: 'large: cold grep (ms)', share: 1.1, of: RIPGREP },
  { row: 'large: grep without a literal (ms)', share: 1.1, of: RIPGREP },
  { row: 'large: grep that finds nothing (ms)', share: 1.1, of: RIPGREP },
]

function fieldOf({ beside }: Workload, peers: string[]): Record<string, Contestant> {
  const field = { [APP]: countersign }
  for (const peer of peers) {
    Object.assign(field, { [peer]: PEERS[peer] }, beside === 'guarded peers' && GUARDED_PEERS[peer])
  }
  return { ...field, ...(beside === 'bare window' && { [beside]: bareWindow }) }
}

function addStepsTogether(table: Table, columns: string[]): void {
  const rows = table.rows.filter((row) => STEP_ROW.test(row))
  if (rows.length === 0) return
  for (const column of columns) {
    table.add(column, { [TOGETHER]: rows.reduce((sum, row) => sum + table.median(row, column), 0) })
  }
}

function goalsOf(table: Table, peers: string[]): string {
  const lines = GOALS.filter(({ row }) => table.rows.includes(row)).flatMap(
    ({ row, share, of }) => {
      const [rival] = (of ? [of] : peers)
        .filter((column) => !Number.isNaN(table.median(row, column)))
        .toSorted((a, b) => table.median(row, a) - table.median(row, b))
      if (!rival) return []
      const measured = table.median(row, APP) / table.median(row, rival)
      const cells = [row, rival, measured.toFixed(2), share, measured <= share ? 'yes' : 'no']
      return `| ${cells.join(' | ')} |`
    },
  )
  return ['| | Beside | Share | Goal | Met |', '| --- | --- | ---: | ---: | --- |', ...lines].join(
    '\n',
  )
}

interface Options {
  peers: string[]
  only: RegExp
  runs: number
  steps: number
}

/** Takes the app and the named peers through the same steps, checking every result. */
export async function race({ peers, only, runs, steps }: Options): Promise<string> {
  const table = new Table()
  const workloads = Object.entries(workloadsOf(steps)).filter(([name]) => only.test(name))
  for (let run = 1; run <= runs; run++) {
    for (const [name, workload] of workloads) {
      const enter = async (column: string, measure: () => Promise<Figures>) => {
        const start = performance.now()
        const figures = await measure()
        const seconds = Math.round((performance.now() - start) / 1000)
        console.error(`run ${run}, ${name}, ${column}, ${seconds} s:`, JSON.stringify(figures))
        table.add(column, figures)
      }
      for (const [column, contestant] of Object.entries(fieldOf(workload, peers))) {
        await enter(column, () => figuresOf(contestant, workload))
      }
      if (workload.beside === RIPGREP) await enter(RIPGREP, () => ripgrepFiguresOf(workload))
    }
  }
  addStepsTogether(table, [APP, ...peers])
  return `${table.toString()}\n\n${goalsOf(table, peers)}`
}
