import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Args, Reply, RequestName } from '../../src/shared/api/contract.ts'
import { type App, expect, launchApp } from '../support/app.ts'
import { ScriptedModel, type Turn } from '../support/scripted-model.ts'
import { inNewHome } from './measure.ts'

export const PATIENCE = { timeout: 300_000, intervals: [5] }

/** The real app, with what a benchmark needs to drive it. */
export class BenchApp {
  app: App
  model: ScriptedModel
  home: string
  conversationId = ''

  get dataDir(): string {
    return join(this.home, 'data')
  }

  async launch(folder: string | null, args: string[] = []): Promise<void> {
    await this.app?.quit()
    const { home, dataDir, model } = this
    this.app = await launchApp({ home, dataDir, model, folder, args })

    if (!folder) return
    await this.app.composer.waitFor()
    this.conversationId = (await this.request('conversations:list', undefined))[0].id
  }

  /** Asks the main process as the window does. */
  async request<Name extends RequestName>(name: Name, args: Args<Name>): Promise<Reply<Name>> {
    const settled = await this.app.page.evaluate(
      (sent) => window.countersign.request(...sent),
      [name, args],
    )
    if ('problem' in settled) throw new Error(JSON.stringify(settled.problem))
    return settled.value
  }

  /** How long the window waits for the answer. */
  requestMs<Name extends RequestName>(name: Name, args: Args<Name>): Promise<number> {
    return this.app.page.evaluate(
      async (sent) => {
        const start = performance.now()
        const settled = await window.countersign.request(...sent)
        if ('problem' in settled) throw new Error(JSON.stringify(settled.problem))
        return performance.now() - start
      },
      [name, args],
    )
  }

  async untilActivity(activity: string): Promise<void> {
    const current = async () =>
      (await this.request('conversations:list', undefined)).find(
        ({ id }) => id === this.conversationId,
      ).activity
    await expect.poll(current, { ...PATIENCE, intervals: [100] }).toBe(activity)
  }

  /** Plays these replies as one turn, and gives the time of each step. */
  async stepsMs(turns: Turn[]): Promise<number[]> {
    const first = this.model.requests.length
    const over = new Promise((resolve) =>
      this.model.will(...turns, () => (resolve(null), { text: 'Done.' })),
    )
    await this.request('turn:send', { conversationId: this.conversationId, text: 'Go' })
    const isStuck = await Promise.race([over, sleep(PATIENCE.timeout, true, { ref: false })])
    if (isStuck) throw new Error('The turn did not end. It may be waiting for an approval.')
    await this.untilActivity('idle')
    const failed = this.model
      .toolResults()
      .slice(-turns.length)
      .find(({ isError }) => isError)
    if (failed) throw new Error(failed.text)
    const requests = this.model.requests.slice(first)
    return requests.slice(1).map(({ arrivedAt }, step) => arrivedAt - requests[step].answeredAt)
  }

  async stepMs(name: string, input: object): Promise<number> {
    return (await this.stepsMs([{ calls: [{ name, input }] }]))[0]
  }
}

export function withApp<T>(work: (bench: BenchApp) => Promise<T>): Promise<T> {
  return inNewHome(async (home) => {
    const bench = Object.assign(new BenchApp(), { home, model: await ScriptedModel.start() })
    try {
      return await work(bench)
    } finally {
      await bench.app?.quit()
      await bench.model.close()
    }
  })
}
