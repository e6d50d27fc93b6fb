import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { rgPath } from '@vscode/ripgrep'
import { ScriptedModel, type SeenRequest, type Turn } from '../../support/scripted-model.ts'
import { family, inNewHome, median, peakMemoryMb, timed, times } from '../measure.ts'
import type { Contestant } from './contestant.ts'
import type { Round, Trial, Workload } from './workloads.ts'

export type Figures = Record<string, number>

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

function mediansOf(rounds: Round[], stepMs: number[]): Figures {
  const counted = rounds
    .map(({ row }, index) => ({ row, ms: stepMs[index] }))
    .filter(({ row }) => row)
  return Object.fromEntries(
    [...Map.groupBy(counted, ({ row }) => row)].map(([row, all]) => [
      row,
      median(all.map(({ ms }) => ms)),
    ]),
  )
}

/** One launch. It fails at the first wrong result. */
async function play(contestant: Contestant, rounds: Round[], folder: string, home: string) {
  const model = await ScriptedModel.start()
  const requests: SeenRequest[] = []
  const memory: Figures = {}
  const ended = Promise.withResolvers<void>()
  let pausedMs = 0

  function check(turn: number): void {
    const results = model.toolResults()
    for (const [index, step] of rounds[turn].steps.entries()) {
      const result = results.find(({ id }) => id === `step_${turn}_${index}`)
      if (!result || result.isError || !step.isDone(result.text, folder)) {
        ended.reject(new Error(`wrong ${step.tool} in turn ${turn}: ${result?.text.slice(0, 500)}`))
      }
    }
    if (rounds[turn].memoryRow) memory[rounds[turn].memoryRow] = peakMemoryMb(child.pid)
  }

  async function nextTurn({ tools }: SeenRequest['body']): Promise<Turn> {
    if (!tools?.length) return { text: 'A title' }
    const turn = requests.push(model.requests.at(-1)) - 1
    if (turn > 0) check(turn - 1)
    const round = rounds[turn]
    if (!round) {
      ended.resolve()
      return { text: 'Done.' }
    }
    if (round.pauseMs > 0) pausedMs += await timed(() => sleep(round.pauseMs))
    const calls = round.steps.map((step, index) => {
      const [name, input] = contestant.calls[step.tool](step, join(folder, step.path ?? ''))
      return { id: `step_${turn}_${index}`, name, input }
    })
    return { calls }
  }
  model.will(...times(rounds.length * 2 + 10, () => nextTurn))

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
    await ended.promise
    await Promise.race([exited, sleep(500)])
    const stepMs = rounds.map((_, turn) => requests[turn + 1].arrivedAt - requests[turn].answeredAt)
    const trial: Trial = {
      launchMs: requests[0].arrivedAt - launchedAt,
      totalMs: requests[rounds.length].arrivedAt - launchedAt,
      pausedMs,
      promptBytes: promptBytesOf(requests[0].body),
    }
    return { trial, figures: { ...mediansOf(rounds, stepMs), ...memory } }
  } finally {
    clearTimeout(timer)
    await once(
      spawn('kill', ['-KILL', ...family(child.pid).map(String)], { stdio: 'ignore' }),
      'exit',
    )
    await model.close()
  }
}

/** After a failure, every figure of the workload is NaN. */
export async function figuresOf(contestant: Contestant, workload: Workload): Promise<Figures> {
  const { rounds, earlier } = workload
  const folder = workload.folder()
  // What the last contestant wrote must not reach the disk during this one's steps.
  execFileSync('sync', ['--file-system', folder])
  try {
    const { trial, figures } = await inNewHome(async (home) => {
      if (earlier) await play(contestant, earlier, folder, home)
      return play(contestant, rounds, folder, home)
    })
    return { ...figures, ...workload.figures?.(trial) }
  } catch (error) {
    console.error(error.message)
    process.exitCode = 1
    const rows = rounds.flatMap(({ row, memoryRow }) => [row, memoryRow]).filter(Boolean)
    rows.push(...Object.keys(workload.figures?.({} as Trial) ?? {}))
    return Object.fromEntries(rows.map((row) => [row, NaN]))
  }
}

/** The workload's greps, by the ripgrep that the app ships and with nothing around it. */
export async function ripgrepFiguresOf(workload: Workload): Promise<Figures> {
  const folder = workload.folder()
  const rounds = workload.rounds.filter(({ row, steps }) => row && steps[0].tool === 'grep')
  const stepMs = []
  for (const {
    steps: [step],
    pauseMs,
  } of rounds) {
    await sleep(pauseMs)
    const args = ['--line-number', '--hidden', '--glob=!.git', step.pattern, '.']
    const start = performance.now()
    const { stdout } = spawnSync(rgPath, args, { cwd: folder, encoding: 'utf8' })
    stepMs.push(performance.now() - start)
    if (!step.isDone(stdout, folder)) throw new Error(`wrong grep by ripgrep: ${stdout}`)
  }
  return mediansOf(rounds, stepMs)
}
