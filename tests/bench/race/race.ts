import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { ScriptedModel, type SeenRequest, type Turn } from '../../support/scripted-model.ts'
import { folderOf } from '../folders.ts'
import { family, inNewHome, peakMemoryMb, Table, times } from '../measure.ts'
import { bareWindow, type Contestant, countersign } from './contestant.ts'
import { PEERS } from './peers.ts'
import { type Trial, type Workload, WORKLOADS } from './workloads.ts'

/** The model's thinking time, which no figure counts. */
const PAUSE_MS = 50
/** The turns that only make the history long pass without it. */
const PAUSED_TURNS = 60
const WITH_BARE_WINDOW = /^(launch|flood|(small|step 300): (read|write|edit|eight reads))$/
const PATIENCE_MS = 180_000

function promptBytesOf({
  system,
  instructions,
  tools,
  messages,
  input,
}: SeenRequest['body']): number {
  const inHistory = (messages ?? input).filter(
    ({ role }) => role === 'system' || role === 'developer',
  )
  return Buffer.byteLength(JSON.stringify([system, instructions, inHistory, tools]))
}

async function runTrial(
  contestant: Contestant,
  { files, turns }: Workload,
  home: string,
): Promise<Trial> {
  const folder = folderOf(files)
  const model = await ScriptedModel.start()
  const requests: SeenRequest[] = []
  const ended = Promise.withResolvers<number>()

  async function nextTurn({ tools }: SeenRequest['body']): Promise<Turn> {
    if (!tools?.length) return { text: 'A title' }
    const turn = requests.push(model.requests.at(-1)) - 1
    const results = model.toolResults()
    for (const [index, step] of (turns[turn - 1] ?? []).entries()) {
      const text = results.find(({ id }) => id === `step_${turn - 1}_${index}`)?.text ?? ''
      if (!step.isDone(text, folder))
        ended.reject(new Error(`wrong ${step.tool}: ${text.slice(0, 300)}`))
    }
    if (turn === turns.length) ended.resolve(peakMemoryMb(child.pid))
    if (turns.length - turn <= PAUSED_TURNS) await sleep(PAUSE_MS)
    const calls = (turns[turn] ?? []).map((step, index) => {
      const [name, input] = contestant.calls[step.tool](step, join(folder, step.path ?? ''))
      return { id: `step_${turn}_${index}`, name, input }
    })
    return calls.length > 0 ? { calls } : { text: 'Done.' }
  }
  model.will(...times(turns.length * 2 + 10, () => nextTurn))

  const {
    command: [program, ...args],
    env,
  } = contestant.prepare({ url: model.url, folder, home })
  const launchedAt = performance.now()
  const basics = { PATH: process.env.PATH, HOME: home, SHELL: '/bin/bash', LANG: 'C.UTF-8' }
  const child = spawn(program, args, { cwd: folder, env: { ...basics, ...env }, stdio: 'ignore' })
  const exited = once(child, 'exit')
  void exited.then(() => ended.reject(new Error(`it ended early ${model.faults[0] ?? ''}`)))
  const timer = setTimeout(
    () => ended.reject(new Error(`stuck at turn ${requests.length} ${model.faults[0] ?? ''}`)),
    PATIENCE_MS,
  )
  try {
    const memoryMb = await ended.promise
    await Promise.race([exited, sleep(500)])
    return {
      stepMs: requests.slice(1).map(({ arrivedAt }, turn) => arrivedAt - requests[turn].answeredAt),
      launchMs: requests[0].arrivedAt - launchedAt,
      promptBytes: promptBytesOf(requests[0].body),
      memoryMb,
    }
  } finally {
    clearTimeout(timer)
    await once(
      spawn('kill', ['-KILL', ...family(child.pid).map(String)], { stdio: 'ignore' }),
      'exit',
    )
    await model.close()
  }
}

async function figuresOf(
  contestant: Contestant,
  workload: Workload,
): Promise<Record<string, number>> {
  const failed = { stepMs: [NaN], launchMs: NaN, memoryMb: NaN, promptBytes: NaN }
  const trial = await inNewHome(async (home) => {
    if (workload.isRepeated) await runTrial(contestant, workload, home)
    return runTrial(contestant, workload, home)
  }).catch((error) => {
    console.error(error.message)
    process.exitCode = 1
    return failed
  })
  return workload.figures(trial)
}

/** Takes the app and the named peers through the same steps, checking every result. */
export async function race(peers: string[], only: RegExp, runs: number): Promise<Table> {
  const table = new Table()
  for (let run = 1; run <= runs; run++) {
    for (const [name, workload] of Object.entries(WORKLOADS).filter(([title]) =>
      only.test(title),
    )) {
      const field = {
        Countersign: countersign,
        ...Object.fromEntries(peers.map((peer) => [peer, PEERS[peer]])),
        ...(WITH_BARE_WINDOW.test(name) && { 'bare window': bareWindow }),
      }
      for (const [column, contestant] of Object.entries(field)) {
        const figures = await figuresOf(contestant, workload)
        console.error(`run ${run}, ${column}:`, JSON.stringify(figures))
        table.add(column, figures)
      }
    }
  }
  return table
}
