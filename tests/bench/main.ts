// npm run bench -- [race|window|features|browser|builds|prompts]... [--checkouts DIR]  [--peers pi,claude,opencode,codex] [--only REGEX] [--runs N] [--steps N] [--tenfold]
import { spawnSync } from 'node:child_process'
import { networkInterfaces } from 'node:os'
import { parseArgs } from 'node:util'
import { captureWorkbook } from './capture.ts'
import { featureWorkbook } from './features.ts'
import { Table, type Workbook } from './measure.ts'
import { installJob } from './race/job.ts'
import { installPeers, PEERS } from './race/peers.ts'
import { race } from './race/race.ts'
import { MOST_STEPS } from './race/workloads.ts'
import { reviewWorkbook } from './review.ts'
import { stopWorkbook } from './stop.ts'
import { windowWorkbook } from './window.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    peers: { type: 'string', default: '' },
    checkouts: { type: 'string' },
    only: { type: 'string', default: '' },
    runs: { type: 'string', default: '3' },
    steps: { type: 'string', default: '3' },
    tenfold: { type: 'boolean', default: false },
  },
})
const peers = values.peers.split(',').filter(Boolean)
const only = new RegExp(values.only)
const runs = Number(values.runs)
const steps = Number(values.steps)

async function workThrough(workbook: Workbook): Promise<Table> {
  const table = new Table()
  const sizes = { 'usual size': 1, ...(values.tenfold && { 'ten times': 10 }) }
  for (const [name, measure] of Object.entries(workbook).filter(([title]) => only.test(title))) {
    for (const [column, scale] of Object.entries(sizes)) {
      for (let run = 1; run <= runs; run++) {
        const figures = await measure(scale)
        console.error(`run ${run}, ${name}, ${column}:`, JSON.stringify(figures))
        table.add(column, figures)
      }
    }
  }
  return table
}

const suites = {
  race: () => race({ peers, only, runs, steps }),
  window: () => workThrough({ ...windowWorkbook, ...stopWorkbook, ...reviewWorkbook }),
  features: () => workThrough({ ...captureWorkbook, ...featureWorkbook }),
  browser: async () => (await import('./browser.ts')).browserRace(runs),
  builds: async () => (await import('./builds.ts')).builds(only, runs),
  prompts: async () => (await import('./prompts.ts')).promptCounts(values.checkouts, only),
}

/** Other people's programs run only where they can reach nothing but the scripted model. */
function rerunWithoutNetwork(): never {
  const asUser = process.getuid() === 0 ? [] : ['--map-current-user', '--keep-caps']
  const command = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...process.argv]
  process.exit(
    spawnSync('unshare', ['--net', ...asUser, ...command], { stdio: 'inherit' }).status ?? 1,
  )
}

const unknown = [
  ...peers.filter((name) => !PEERS[name]),
  ...positionals.filter((name) => !suites[name]),
]
if (unknown.length > 0) throw new Error(`Unknown: ${unknown.join(', ')}`)
if (process.platform !== 'linux') throw new Error('The benchmark runs on Linux only.')
if (!(steps >= 1 && steps <= MOST_STEPS)) throw new Error(`--steps is from 1 to ${MOST_STEPS}.`)
const chosen = positionals.length > 0 ? positionals : ['race', 'window', 'features']
if (chosen.includes('race') && only.test('job')) installJob()
if (peers.length > 0 && Object.keys(networkInterfaces()).join() !== 'lo') {
  installPeers()
  rerunWithoutNetwork()
}
for (const name of chosen) {
  console.log(`\n${await suites[name]()}`)
}
