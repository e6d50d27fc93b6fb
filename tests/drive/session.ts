import { mkdirSync, realpathSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { type App, launchApp } from '../support/app.ts'
import { ScriptedModel, type SeenRequest, type Turn } from '../support/scripted-model.ts'
import type { JobStep } from './job.ts'
import { RequestPrinter } from './requests.ts'

/** How long the window must show no turn before that is believed. */
const QUIET_MS = 400
const GIT_CONFIG = '[user]\n\tname = Tester\n\temail = tester@example.invalid\n'

interface Waiting {
  number: number
  request: SeenRequest
  answer(turn: Turn): void
}

/** The app on one folder, and a model that waits to be told what to say. */
export class Session {
  settings
  place
  folder: string
  /** Removed when the session ends. */
  scratch: string
  home: string
  dataDir: string
  model: ScriptedModel
  printer: RequestPrinter
  steps: JobStep[] = []
  /** The heading of every prompt so far. */
  prompts: string[] = []
  /** What went wrong in the page since the last report. */
  pageErrors: string[] = []

  #app?: App
  #waiting: Waiting[] = []

  static async start(settings, place) {
    const scratch = join(realpathSync(place.folder), 'scratch')
    const session = Object.assign(new Session(), {
      settings,
      place,
      scratch,
      folder: realpathSync(settings.folder),
      home: resolve(settings.cwd, settings.home ?? join(scratch, 'home')),
      dataDir: resolve(settings.cwd, settings.data ?? join(scratch, 'data')),
      model: await ScriptedModel.start(),
      printer: new RequestPrinter(place.folder),
    })
    mkdirSync(session.home, { recursive: true })
    if (!settings.home) writeFileSync(join(session.home, '.gitconfig'), GIT_CONFIG)
    session.#holdNextRequest()
    await session.launch()
    return session
  }

  get app(): App {
    if (!this.#app) throw new Error('The app is not running. Use: restart')
    return this.#app
  }

  /** Oldest first, without those that the app has given up. */
  get waiting(): Waiting[] {
    return (this.#waiting = this.#waiting.filter(({ request }) => !request.isClosed))
  }

  async launch() {
    const { mode, dialect, lang, env = [] } = this.settings
    const { home, dataDir, model, folder } = this
    const app = await launchApp({
      home,
      dataDir,
      model,
      folder,
      dialect,
      args: mode ? ['--mode', mode] : [],
      env: {
        ...(lang === 'zh-CN' && { LANG: 'zh_CN.UTF-8' }),
        ...Object.fromEntries(env.map((pair) => pair.split(/=(.*)/s, 2))),
      },
    })
    this.#app = app
    app.electron.on('close', () => (this.#app = undefined))
    app.electron.process().stderr.pipe(process.stderr)
    app.page.on('pageerror', (error) => this.pageErrors.push(error.message))
    await app.page.getByRole('button').first().waitFor()
    app.page.setDefaultTimeout(10_000)
  }

  async quit() {
    await this.#app?.quit()
  }

  reply(turn: Turn, to?: string) {
    const waiting = this.waiting.find(({ number }) => !to || number === Number(to))
    if (!waiting) throw new Error(`No request ${to ? `${to} ` : ''}is waiting for a reply.`)
    this.#waiting = this.#waiting.filter((other) => other !== waiting)
    waiting.answer(turn)
  }

  /** Whether a prompt is open. Each one is counted the first time that it is seen. */
  async hasPrompt(): Promise<boolean> {
    if (!this.#app) return false
    const open = await this.app.approval.evaluateAll((dialogs) =>
      dialogs.map((dialog) => {
        const isNew = !dialog.isCounted
        dialog.isCounted = true
        return { isNew, heading: dialog.querySelector('h2')?.textContent }
      }),
    )
    this.prompts.push(...open.filter(({ isNew }) => isNew).map(({ heading }) => heading))
    return open.length > 0
  }

  /** Waits until it is the person's or the model's move. */
  async settle(seconds: number): Promise<'prompt' | 'request' | 'idle' | 'working' | 'closed'> {
    const deadline = Date.now() + seconds * 1000
    for (let busyAt = Date.now(); ; await sleep(40)) {
      if (!this.#app) return 'closed'
      if (await this.hasPrompt()) return 'prompt'
      if (this.waiting.length > 0) return 'request'
      const stop = this.app.page.getByRole('button', { name: /^(Stop|停止)$/, includeHidden: true })
      if ((await stop.count()) > 0) {
        busyAt = Date.now()
        if (busyAt > deadline) return 'working'
      } else if (Date.now() - busyAt > QUIET_MS) return 'idle'
    }
  }

  #holdNextRequest() {
    this.model.will(() => {
      this.#holdNextRequest()
      const { requests } = this.model
      return new Promise((answer) =>
        this.#waiting.push({ number: requests.length, request: requests.at(-1), answer }),
      )
    })
  }
}
