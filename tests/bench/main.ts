// npm run bench -- [race|window|features]... [--peers pi,claude,opencode,codex] [--only REGEX] [--runs N] [--tenfold]
import { spawnSync } from 'node:child_process'
import { networkInterfaces } from 'node:os'
import { parseArgs } from 'node:util'
import { installPeers, PEERS } from './race/peers.ts'
import { race } from './race/race.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    peers: { type: 'string', default: '' },
    only: { type: 'string', default: '' },
    runs: { type: 'string', default: '3' },
    tenfold: { type: 'boolean', default: false },
  },
})
const peers = values.peers.split(',').filter(Boolean)
const only = new RegExp(values.only)
const runs = Number(values.runs)

const suites = {
  race: () => race(peers, only, runs),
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
if (peers.length > 0 && Object.keys(networkInterfaces()).join() !== 'lo') {
  installPeers()
  rerunWithoutNetwork()
}
for (const name of positionals.length > 0 ? positionals : Object.keys(suites)) {
  console.log(`\n${await suites[name]()}`)
}
